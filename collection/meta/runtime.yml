---
# Generated from the modules' Go declarations by `make generate`. Do not edit.
action_groups:
  all:
    - keystone_register
    - kubevirt_datavolume
    - kubevirt_pvc
    - nova_compute_drain
    - nova_compute_service
    - nova_service_wait
    - openstack_host_wait
    - rook_osd_info
    - rook_osd_restart
    - rook_osds
    - vcenter_folder
    - vmware_category
    - vmware_datastore_info
    - vmware_deploy_ovf
    - vmware_guest
    - vmware_guest_custom_attributes
    - vmware_guest_disk
    - vmware_guest_disk_info
    - vmware_guest_find
    - vmware_guest_info
    - vmware_guest_network
    - vmware_guest_powerstate
    - vmware_guest_snapshot
    - vmware_guest_snapshot_info
    - vmware_guest_tools_wait
    - vmware_tag
    - vmware_tag_manager
    - vmware_vm_info
    - vmware_vm_shell
    - vsphere_copy
  k8s:
    - kubevirt_datavolume
    - kubevirt_pvc
    - rook_osd_info
    - rook_osd_restart
    - rook_osds
  openstack:
    - keystone_register
    - nova_compute_drain
    - nova_compute_service
    - nova_service_wait
    - openstack_host_wait
  vmware:
    - vcenter_folder
    - vmware_category
    - vmware_datastore_info
    - vmware_deploy_ovf
    - vmware_guest
    - vmware_guest_custom_attributes
    - vmware_guest_disk
    - vmware_guest_disk_info
    - vmware_guest_find
    - vmware_guest_info
    - vmware_guest_network
    - vmware_guest_powerstate
    - vmware_guest_snapshot
    - vmware_guest_snapshot_info
    - vmware_guest_tools_wait
    - vmware_tag
    - vmware_tag_manager
    - vmware_vm_info
    - vmware_vm_shell
    - vsphere_copy
plugin_routing:
  modules:
    keystone_register:
      action_plugin: settle.infra.launcher
    kubevirt_datavolume:
      action_plugin: settle.infra.launcher
    kubevirt_pvc:
      action_plugin: settle.infra.launcher
    nova_compute_drain:
      action_plugin: settle.infra.launcher
    nova_compute_service:
      action_plugin: settle.infra.launcher
    nova_service_wait:
      action_plugin: settle.infra.launcher
    openstack_host_wait:
      action_plugin: settle.infra.launcher
    rook_osd_info:
      action_plugin: settle.infra.launcher
    rook_osd_restart:
      action_plugin: settle.infra.launcher
    rook_osds:
      action_plugin: settle.infra.launcher
    vcenter_folder:
      action_plugin: settle.infra.launcher
    vmware_category:
      action_plugin: settle.infra.launcher
    vmware_datastore_info:
      action_plugin: settle.infra.launcher
    vmware_deploy_ovf:
      action_plugin: settle.infra.launcher
    vmware_guest:
      action_plugin: settle.infra.launcher
    vmware_guest_custom_attributes:
      action_plugin: settle.infra.launcher
    vmware_guest_disk:
      action_plugin: settle.infra.launcher
    vmware_guest_disk_info:
      action_plugin: settle.infra.launcher
    vmware_guest_find:
      action_plugin: settle.infra.launcher
    vmware_guest_info:
      action_plugin: settle.infra.launcher
    vmware_guest_network:
      action_plugin: settle.infra.launcher
    vmware_guest_powerstate:
      action_plugin: settle.infra.launcher
    vmware_guest_snapshot:
      action_plugin: settle.infra.launcher
    vmware_guest_snapshot_info:
      action_plugin: settle.infra.launcher
    vmware_guest_tools_wait:
      action_plugin: settle.infra.launcher
    vmware_tag:
      action_plugin: settle.infra.launcher
    vmware_tag_manager:
      action_plugin: settle.infra.launcher
    vmware_vm_info:
      action_plugin: settle.infra.launcher
    vmware_vm_shell:
      action_plugin: settle.infra.launcher
    vsphere_copy:
      action_plugin: settle.infra.launcher
requires_ansible: '>=2.14.0'
