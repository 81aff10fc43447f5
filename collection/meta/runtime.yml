---
# Generated from the modules' Go declarations by `make generate`. Do not edit.
action_groups:
  all:
    - keystone_register
    - kubevirt_pvc
    - nova_service_wait
  k8s:
    - kubevirt_pvc
  openstack:
    - keystone_register
    - nova_service_wait
plugin_routing:
  modules:
    keystone_register:
      action_plugin: settle.infra.launcher
    kubevirt_pvc:
      action_plugin: settle.infra.launcher
    nova_service_wait:
      action_plugin: settle.infra.launcher
requires_ansible: '>=2.14.0'
