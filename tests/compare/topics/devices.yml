---
# UUID stands for that of /DC0/vm/web, LUN for the path of a LUN, and GUEST_PASSWORD for root's.
module: vmware_guest_disk
lacks:
  vmware_guest_network.datacenter default ha-datacenter: Left out, every datacenter is searched.
tasks:
  - name: read disks
    module: vmware_guest_disk_info
    args: {name: web}
  - name: grow a disk
    args: {name: web, disk: [{scsi_controller: 0, unit_number: 0, size: 2gb}]}
  - name: add disks
    args: &added
      name: web
      disk:
        - {scsi_controller: 0, unit_number: 1, size_mb: 8, type: thin, iolimit: {limit: 500, shares: {level: custom, level_value: 1300}}}
        - {scsi_controller: 0, unit_number: 2, size_kb: 4096, type: eagerzeroedthick, sharing: true, disk_mode: independent_persistent, shares: {level: high}}
        - {scsi_controller: 0, unit_number: 3, type: rdm, rdm_path: LUN, compatibility_mode: physicalMode}
  - name: add the same disks
    args: *added
  - name: shrink a disk
    args: {name: web, disk: [{scsi_controller: 0, unit_number: 0, size_mb: 8}]}
  - name: detach a disk and destroy another
    args:
      name: web
      disk:
        - {scsi_controller: 0, unit_number: 3, state: absent}
        - {scsi_controller: 0, unit_number: 2, state: absent, destroy: false}
  - name: attach a file on a new controller
    args:
      name: web
      disk: [{controller_type: sata, controller_number: 1, unit_number: 0, size_mb: 4, filename: "[LocalDS_0] web/web_2.vmdk"}]
  - name: destroy a disk under a snapshot
    args: {name: held, disk: [{scsi_controller: 0, unit_number: 0, state: absent}]}
    differs: [changed, failed, disk_changes, disk_data]

  - name: read NICs
    module: vmware_guest_network
    args: {name: web, gather_network_info: true}
  - name: add a NIC
    module: vmware_guest_network
    args: &nic {name: web, network_name: DC0_DVPG0, device_type: e1000e, start_connected: false}
  - name: add the same NIC
    module: vmware_guest_network
    args: *nic
  - name: move a NIC by its label
    module: vmware_guest_network
    args: {name: web, label: Network adapter 2, vlan_id: 30, switch: DVS0, start_connected: false}
  - name: add a NIC with an address
    module: vmware_guest_network
    args: {name: web, mac_address: "00:50:56:aa:bb:cc", network_name: backup, wake_onlan: true}
  - name: force a second NIC
    module: vmware_guest_network
    args: {name: web, network_name: backup, force: true}
  - name: remove a NIC in check mode
    module: vmware_guest_network
    check: true
    args: &removal {name: web, mac_address: "00:50:56:aa:bb:cc", state: absent}
  - name: remove a NIC
    module: vmware_guest_network
    args: *removal

  - name: start a program
    module: vmware_vm_shell
    args: {vm_id: web, vm_username: root, vm_password: GUEST_PASSWORD, vm_shell: /bin/true}
  - name: wait for a program
    module: vmware_vm_shell
    args: {vm_username: root, vm_password: GUEST_PASSWORD, vm_id: web.example.com, vm_id_type: dns_name, vm_shell: /bin/echo, vm_shell_args: hello, wait_for_process: true}
  - name: a program that fails
    module: vmware_vm_shell
    args: {vm_username: root, vm_password: GUEST_PASSWORD, vm_id: UUID, vm_id_type: uuid, vm_shell: /bin/false, wait_for_process: true}
    differs: [changed]

  # These come last, since they leave the two VMs different.
  - name: a NIC by its VLAN again
    module: vmware_guest_network
    args: {name: web, vlan_id: 30}
    differs: [changed, network_info, vm.nic]
  - name: move a NIC that does not start connected
    module: vmware_guest_network
    args: {name: web, label: Network adapter 2, network_name: DC0_DVPG0}
    differs: [network_info, vm.nic]
