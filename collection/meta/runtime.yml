---
# Generated from the modules' Go declarations by `make generate`. Do not edit.
action_groups:
  all:
    - kubevirt_pvc
  k8s:
    - kubevirt_pvc
plugin_routing:
  modules:
    kubevirt_pvc:
      action_plugin: settle.infra.launcher
requires_ansible: '>=2.14.0'
