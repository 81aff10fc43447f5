---
module: vmware_vm_info
tasks:
  - name: every VM
  - name: every VM, with attributes and sizes
    args: {show_attribute: true, show_allocated: true}
  - name: with nothing shown
    args:
      {show_cluster: false, show_datacenter: false, show_datastore: false, show_esxi_hostname: false, show_folder: false,
       show_mac_address: false, show_net: false, show_resource_pool: false}
  - name: the cluster without the host
    args: {show_esxi_hostname: false, vm_type: vm}
  - name: templates
    args: {vm_type: template}
  - name: a folder
    args: {folder: DC0/vm/prod}
  - name: one VM
    args: {vm_name: web}
  - name: a name that two VMs have
    differs: [virtual_machines.1]
    args: {vm_name: db}
  - name: a missing VM
    args: {vm_name: none}
  - name: a missing folder
    args: {folder: /DC0/vm/none}
  - {name: find by name, module: vmware_guest_find, args: {name: db}}
  - {name: find by UUID, module: vmware_guest_find, args: {uuid: UUID}}
  - {name: find nothing, module: vmware_guest_find, args: {name: none}}
  - {name: every datastore, module: vmware_datastore_info, args: {datacenter: null}}
  - {name: a cluster's datastores, module: vmware_datastore_info, args: {cluster: DC0_C0}}
  - {name: a missing datastore, module: vmware_datastore_info, args: {name: none}}
  - name: datastores with their volumes
    module: vmware_datastore_info
    args: {gather_nfs_mount_info: true, gather_vmfs_mount_info: true}
  - name: some properties of a datastore
    module: vmware_datastore_info
    args: {name: LocalDS_1, schema: vsphere, properties: [name, summary.capacity, overallStatus, capability, _moId]}
  - name: all properties of a datastore
    module: vmware_datastore_info
    # The peer's pyVmomi has this member, and the API's reference has not.
    differs: [datastores.0.info.lun]
    args: {name: LocalDS_0, schema: vsphere}
  - name: the datastores of a missing datacenter
    module: vmware_datastore_info
    differs: [failed]
    args: {datacenter: DC9}
