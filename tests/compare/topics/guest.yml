---
# UUID stands for that of /DC0/vm/old.
module: vmware_guest
lacks:
  vmware_guest.cdrom.type default client: Left out, iso_path means iso, and without that an existing drive stays as it is.
  vmware_guest.datacenter default ha-datacenter: Left out, every datacenter is searched.
  vmware_guest.is_template default false: Left out, a template stays one.
  vmware_guest.name_match default first: Left out, two VMs of one name are an error.
  vmware_guest_info.name_match default first: Left out, two VMs of one name are an error.
tasks:
  - name: create
    args:
      name: a
      folder: /DC0/vm/prod
      cluster: DC0_C0
      guest_id: debian11_64Guest
      datastore: LocalDS_0
      annotation: first
      hardware: {num_cpus: 4, num_cpu_cores_per_socket: 2, memory_mb: 1024, hotadd_cpu: true, hotadd_memory: true, boot_firmware: efi, version: 15, scsi: lsilogicsas}
      disk: [{size_gb: 1, type: thin}, {size: 64mb, type: eagerzeroedthick, disk_mode: independent_persistent}]
      cdrom: [{controller_number: 0, unit_number: 0, type: iso, iso_path: "[LocalDS_0] a.iso"}]
      networks: [{name: VM Network, mac: "00:50:56:aa:bb:01", device_type: e1000e}, {name: DC0_DVPG0, start_connected: false}]
      advanced_settings: [{key: disk.EnableUUID, value: true}]
      vapp_properties: [{id: role, value: db}]
  - name: no change
    args: {name: a, hardware: {num_cpus: 4, memory_mb: 1024}, disk: [{size_gb: 1}, {size_mb: 64}], annotation: first}
  - name: reconfigure
    args:
      name: a
      hardware: {num_cpus: 2, memory_mb: 2048, nested_virt: true, memory_reservation_lock: true}
      disk: [{size_gb: 2}, {size_mb: 64}, {size_mb: 8, type: thin}]
      cdrom: [{controller_number: 0, unit_number: 0, type: none}, {controller_type: sata, controller_number: 0, unit_number: 1}]
      networks: [{name: DC0_DVPG0}, {name: VM Network, start_connected: true}, {vlan: 30}]
      advanced_settings: [{key: disk.EnableUUID, value: ""}, {key: a.b, value: 5}]
      vapp_properties: [{id: role, value: web}, {id: tier, value: "1", label: Tier}]
  - name: disks by slot
    args:
      name: a
      disk: [{controller_type: sata, controller_number: 0, unit_number: 4, size_mb: 4}, {controller_type: paravirtual, controller_number: 1, unit_number: 8, size_mb: 5}]
  - name: shares and limits
    args:
      name: a
      hardware: {cpu_limit: 900, cpu_reservation: 10, cpu_shares: 77, mem_limit: 4096, mem_reservation: 2048, mem_shares: 88}
  - name: upgrade and move
    differs: [changes.configspec]
    args: {name: a, hardware: {version: 17}, resource_pool: gold}
  - name: power on in check mode
    differs: [instance]
    check: true
    args: {name: a, state: poweredon}
  - name: power on
    args: {name: a, state: poweredon}
  - name: hot add
    args: {name: a, hardware: {num_cpus: 4}}
  - name: restart
    args: {name: a, state: restarted}
  - name: remove a running VM
    args: {name: a, state: absent}
  - name: suspend
    args: {name: a, state: suspended}
  - name: leave suspension
    args: {name: a, state: powered-off, force: true}
  - name: mark as template
    args: {name: a, is_template: true}
  - name: mark as VM
    args: {name: a, is_template: false, esxi_hostname: DC0_C0_H0}
  - name: remove in check mode
    check: true
    args: {name: a, state: absent}
  - name: remove
    args: {name: a, state: absent}
  - name: clone in check mode
    check: true
    args: {name: b, folder: prod, template: golden, cluster: DC0_C0}
  - name: clone with Linux customization
    args:
      name: b
      folder: prod
      template: golden
      cluster: DC0_C0
      state: poweredon
      hardware: {num_cpus: 2}
      networks: [{name: DC0_DVPG0, ip: 192.0.2.5, netmask: 255.255.255.0, gateway: 192.0.2.1}]
      customization: {domain: example.com, dns_servers: [192.0.2.53], dns_suffix: [lab.example.com], timezone: UTC, hwclockUTC: true}
      wait_for_ip_address: true
      wait_for_customization: true
  - name: clone with Windows customization
    args:
      name: win.01
      folder: prod
      template: windows
      cluster: DC0_C0
      networks: [{name: VM Network}]
      customization: {password: admin-word, joinworkgroup: LAB, fullname: Owner, orgname: Example, autologon: true, autologoncount: 2, timezone: "85", runonce: [cmd]}
  - name: linked clone with a saved specification
    args: {name: c, folder: vm/prod, template: golden, snapshot_src: base, linked_clone: true, esxi_hostname: DC0_C0_H0, customization_spec: vcsim-linux}
  - name: read a VM with snapshots
    module: vmware_guest_info
    args: {name: golden}
  - name: read by uuid
    module: vmware_guest_info
    args: {uuid: UUID}
  - name: read with harmless options
    module: vmware_guest_info
    args: {name: old, tags: false, tag_details: false}
  - name: read the API's properties
    differs: [instance.guest.powerPolicy, instance.guest.toolsUpdateStatus]
    module: vmware_guest_info
    args:
      name: b
      schema: vsphere
      properties: [config.hardware, config.cpuAllocation, config.bootOptions, guest, runtime.powerState, summary.quickStats, snapshot, _moId]
    ours: {type_names: pyvmomi}
  - name: read through references
    module: vmware_guest_info
    args: {name: golden, schema: vsphere, properties: [parent.name, parent.childType, snapshot]}
    ours: {type_names: pyvmomi}
  - name: read a whole reference
    module: vmware_guest_info
    args: {name: deep, schema: vsphere, properties: [parent]}
    ours: {type_names: pyvmomi}
  - name: read with the API's type names
    differs: [instance.config.cpuAllocation._vimtype, instance.config.cpuAllocation.shares._vimtype]
    module: vmware_guest_info
    args: {name: old, schema: vsphere, properties: [config.cpuAllocation]}
  - name: read by the end of a folder's path
    module: vmware_guest_info
    args: {name: deep, folder: Test}
  - name: change by the end of a folder's path
    args: {name: deep, folder: Test, hardware: {num_cpus: 2}, vapp_properties: [{id: role, value: db, operation: set}]}
    ours: {folder_match: tail}
  - name: remove by the end of a folder's path
    differs: [changed, failed, vm]
    args: {name: deep, folder: Test, state: absent}
  - name: clone with an older version than the template's
    args: {name: e, folder: prod, template: golden, cluster: DC0_C0, hardware: {version: 12, memory_mb: 1024}}
  - name: a power state on a VM that differs
    differs: [failed]
    args: {name: e, state: poweredoff, hardware: {memory_mb: 2048}}
  - name: power alone on a VM that differs
    args: {name: e, state: poweredoff, hardware: {memory_mb: 2048}}
    ours: {reconfigure: false}
  - name: another firmware under an installed guest
    differs: [failed, instance]
    args: {name: e, hardware: {boot_firmware: efi}}
  - name: shut down a VM that does not exist
    differs: [failed]
    args: {name: nowhere, state: shutdownguest}
  - name: a CD-ROM with no slot
    differs: [changed, changes, failed, instance, vm.cdrom]
    args: {name: e, cdrom: [{type: iso, iso_path: "[LocalDS_0] a.iso"}]}
  - name: remove with values that only other states use
    args:
      name: e
      state: absent
      hardware: {num_cpus: 0}
      networks: [{name: VM Network, ip: "", netmask: 255.255.255.0, state: absent}]
      cdrom: [{type: none, iso_path: "[LocalDS_0] "}]
  - name: customize an existing VM
    args: {name: old, customization: {existing_vm: true, hostname: db, domain: example.com}, networks: [{name: VM Network, ip: 192.0.2.6, netmask: 255.255.255.0}]}
  - name: custom values
    differs: [changes.configspec, instance.customvalues]
    args: {name: old, customvalues: [{key: owner, value: ops}]}
  - name: rename
    differs: [instance.customvalues]
    args: {uuid: UUID, name: new}
  - name: unregister
    args: {name: new, state: absent, delete_from_inventory: true}
  - name: a template, with is_template left out
    differs: [changed, changes.MarkAsVirtualMachine, instance.hw_is_template, vm.config.template, vm.pool]
    args: {name: windows, cluster: DC0_C0}
  - name: a second disk on another datastore
    differs: [instance.hw_datastores, instance.hw_files, "vm.disk pvscsi0:1"]
    args: {name: d, folder: prod, template: golden, cluster: DC0_C0, disk: [{size_gb: 1, datastore: LocalDS_0}, {size_mb: 1, datastore: LocalDS_1}]}
  - name: a new MAC address
    differs: [changed, changes.configspec, instance.hw_eth0, vm.nic]
    args: {name: c, networks: [{name: VM Network, mac: "00:50:56:aa:bb:02"}]}
  - name: remove from a folder whose name starts another's
    differs: [changed, vm]
    args: {name: keep, folder: /DC0/vm/prod, state: absent}
