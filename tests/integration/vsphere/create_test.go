package vsphere_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/plain"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestCreateWithEverything(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/prod")
	s.DefineAttribute(t, "owner")
	s.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 30, 2)
	result := s.converge("create reconfig customvalues power", `
		name: web, datacenter: DC0, cluster: DC0_C0, folder: prod, state: powered-on, reconfigure: true,
		guest_id: WINDOWS9_64guest, annotation: "line 1\n<line> & 2", datastore: LocalDS_0,
		hardware: {num_cpus: "4", num_cpu_cores_per_socket: 2, memory_mb: 2048, hotadd_cpu: "yes", hotremove_cpu: true, hotadd_memory: true,
			cpu_limit: 4000, cpu_reservation: 100, cpu_shares: 1234, mem_limit: 2048, memory_reservation: 512, mem_shares_level: high,
			boot_firmware: efi, secure_boot: true, iommu: true, nested_virt: true, virt_based_security: true, vpmc_enabled: true,
			max_connections: 3, version: 15, scsi: lsilogicsas},
		encryption: {encrypted_vmotion: required, encrypted_ft: opportunistic},
		disk: [{size: 1.5Gb, type: thin}, {size_mb: "64", type: eagerzeroedthick, datastore: LocalDS_1, disk_mode: independent_persistent}, {size_kb: 2048}],
		cdrom: [{controller_number: 0, unit_number: 1, type: iso, iso_path: "[LocalDS_0]iso/a b.iso"}, {controller_type: sata, controller_number: 1, unit_number: 3, type: none}],
		nvdimm: {state: present, size_mb: 128},
		networks: [{name: VM Network, mac: 00-50-56-AA-BB-0C, device_type: e1000e, wake_on_lan: "no"}, {vlan: 31, start_connected: false}],
		vapp_properties: [{id: role, value: db, category: App}], advanced_settings: [{key: disk.EnableUUID, value: true}, {key: a.count, value: 3}],
		customvalues: [{key: owner, value: ops}]`)
	s.expectWarnings(result)
	s.expect(result, `instance.hw_name: web, instance.hw_folder: /DC0/vm/prod, instance.hw_cluster: DC0_C0, instance.hw_power_status: poweredOn,
		instance.hw_processor_count: 4, instance.hw_cores_per_socket: 2, instance.hw_memtotal_mb: 2048, instance.hw_version: vmx-15,
		instance.annotation: "line 1\n<line> & 2", instance.customvalues: {owner: ops}, instance.hw_interfaces: [eth0, eth1],
		instance.advanced_settings: {govcsim: "TRUE", disk.EnableUUID: "TRUE", a.count: "3"}, instance.hw_datastores: [LocalDS_0, LocalDS_1],
		instance.hw_eth0.macaddress_dash: 00-50-56-aa-bb-0c, instance.hw_eth0.addresstype: manual, changes: null`)
	s.expect(s.VM(t, "/DC0/vm/prod/web").Read(), `config.guestId: windows9_64Guest, config.firmware: efi, config.bootOptions.efiSecureBootEnabled: true,
		config.flags.vbsEnabled: true, config.flags.vvtdEnabled: true, config.nestedHVEnabled: true, config.vPMCEnabled: true, config.maxMksConnections: 3,
		config.cpuHotAddEnabled: true, config.cpuHotRemoveEnabled: true, config.memoryHotAddEnabled: true,
		"config.cpuAllocation.[limit,reservation,shares.level,shares.shares]": [4000, 100, custom, 1234],
		"config.memoryAllocation.[limit,reservation,shares.level]": [2048, 512, high],
		config.migrateEncryption: required, config.ftEncryptionMode: ftEncryptionOpportunistic,
		"config.vAppConfig.property.0.[id,value,type,category]": [role, db, string, App]`)
	s.expectDevices("/DC0/vm/prod/web",
		`cdrom ahci1:3 ""`, `cdrom ide0:1 "[LocalDS_0] iso/a b.iso" startConnected connected`,
		"controller VirtualAHCIController 1", "controller VirtualLsiLogicSASController 0", "controller VirtualNVDIMMController 0",
		"disk lsilogic-sas0:0 1536 MB [LocalDS_0] persistent thinProvisioned",
		"disk lsilogic-sas0:1 64 MB [LocalDS_1] independent_persistent eagerlyScrub", "disk lsilogic-sas0:2 2 MB [LocalDS_0] persistent",
		"nic 00 VirtualE1000e VM Network 00:50:56:aa:bb:0c startConnected connected allowGuestControl",
		"nic 01 VirtualVmxnet3 vlan31 allowGuestControl wakeOnLanEnabled", "nvdimm 128 MB")
	if policy := s.Sent(t, "CreateVM_Task").Get(`config.deviceChange.#(device._vimtype=="VirtualNVDIMM").profile.0.profileId`); policy.String() == "" {
		t.Error("the NVDIMM has no storage policy")
	}
}

func TestStatesOfAMissingVM(t *testing.T) {
	s := vcenter(t)
	for state, ops := range map[string]string{
		"present": "create", "poweredoff": "create", "powered-off": "create", "suspended": "create", "poweredon": "create power", "powered-on": "create power",
	} {
		s.converge(ops, newVM, fmt.Sprintf("name: %s, state: %[1]s", state))
	}
	s.expect(s.run(newVM, "name: restarted, state: restarted"), "ops.#.op: [create, power], instance.hw_power_status: poweredOn")
	s.expect(s.run(newVM, "state: absent").Unchanged(t), "instance: null")
	for _, state := range []string{"shutdownguest", "shutdown-guest", "rebootguest", "reboot-guest"} {
		s.refuses("lookup", "the VM web does not exist", newVM, "state: "+state)
	}
}

func TestStandaloneHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	result := s.converge("create power", newVM, `folder: null, state: poweredon, esxi_hostname: 127.0.0.1, disk: [{size_gb: 1}], networks: [{name: VM Network}],
		nvdimm: {state: present}`)
	s.expect(result, "instance.hw_folder: /ha-datacenter/vm, instance.hw_cluster: null, instance.hw_esxi_host: localhost.localdomain")
	s.refuses("validate", "customvalues needs vCenter", `name: web, customvalues: [{key: a, value: b}]`)
	s.converge("power reconfig", `name: web, datacenter: ha-datacenter, folder: /ha-datacenter/vm, state: poweredoff, reconfigure: true, hardware: {num_cpus: 2}`)
	s.refuses("validate", "cannot clone", `name: copy, template: web`)
	s.refuses("validate", "is_template needs vCenter", `name: web, is_template: true`)
	s.converge("destroy", `name: web, state: absent`)
}

func TestCreateIsRefusedWithEveryReason(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Snapshot("one").Template()
	s.Set(s.Ref(t, "/DC0/host/DC0_C0/DC0_C0_H1"), "runtime.inMaintenanceMode", true)
	s.run(`name: web, folder: vm`).Failed(t, "validate", "guest_id is needed", "hardware.num_cpus is needed", "hardware.memory_mb is needed", "datastore is needed")
	for options, phrase := range map[string]string{
		`folder: null`:                   "folder is needed",
		`folder: nowhere`:                "nowhere does not exist in DC0",
		`cluster: C9`:                    "the choices here are DC0_C0",
		`esxi_hostname: dc0_c0_h1`:       "DC0_C0_H1 is in maintenance mode",
		`resource_pool: gold`:            "resource_pool gold was not found",
		`datastore: LocalDS`:             "it reaches LocalDS_0, LocalDS_1",
		`template: olden`:                "template olden does not exist",
		`guest_id: windows9_64Guest`:     "is not the template's",
		`linked_clone: true`:             "needs snapshot_src",
		`snapshot_src: two`:              "names 0 of [one]",
		`disk: [{size_mb: 100}]`:         "cannot shrink",
		`disk: [{size_gb: 1}, {}]`:       "needs a size or a filename",
		`networks: [{name: vm network}]`: "the nearest is VM Network",
		`networks: [{vlan: 99}]`:         "with vlan 99",
		`customization_spec: vcsim-linux, networks: [{name: VM Network}, {name: VM Network}]`: "sets up 1 NICs, but the VM has 2",
		`networks: [{name: VM Network, type: static}]`:                                        "static needs ip",
		`networks: [{name: VM Network, device_type: e1000}]`:                                  "model cannot change",
		`customvalues: [{key: nope, value: x}]`:                                               "not a custom attribute",
		`hardware: {num_cpus: 3, num_cpu_cores_per_socket: 2}`:                                "must be a multiple",
		`hardware: {secure_boot: true}`:                                                       "needs boot_firmware: efi",
		`hardware: {virt_based_security: true}`:                                               "needs nested_virt",
		`hardware: {version: 99}`:                                                             "can upgrade to",
		`is_template: true, state: poweredon`:                                                 "a template cannot be powered on",
		`snapshot_src: one, linked_clone: true, disk: [{size_gb: 2}]`:                         "cannot grow",
		`snapshot_src: one, linked_clone: true, convert: thin`:                                "copies no disk",
	} {
		s.refuses("validate", phrase, newClone, options)
	}
	s.refuses("lookup", "no customization specification named", newClone, `customization_spec: nope`)
	s.refuses("lookup", "vSphere picks the moid", newClone, `moid: vm-999`)
}

func TestCloneSources(t *testing.T) {
	s := vcenter(t)
	source := s.AddVM(t, "/DC0/vm/images/golden").Snapshot("base").Configure(types.VirtualMachineConfigSpec{MemoryMB: 1024}).Running()
	for i, template := range []string{"golden", "/DC0/vm/images/golden", "images/golden", source.UUID(context.Background())} {
		// The source runs, and has no hot-add. That is no reason to refuse its clone more CPUs.
		result := s.converge("clone", fmt.Sprintf(`name: web%d, folder: vm, template_src: %s, hardware: {num_cpus: 2}`, i, template))
		s.expect(result, "instance.hw_processor_count: 2, instance.hw_memtotal_mb: 1024, instance.hw_power_status: poweredOff")
		s.expect(s.Sent(t, "CloneVM_Task"), "spec.customization: null, spec.snapshot: null, spec.powerOn: false")
	}
	s.converge("clone", newClone, `snapshot_src: base, linked_clone: true, hardware: {memory_mb: 1024}`)
	sent := s.Sent(t, "CloneVM_Task")
	s.expect(sent, "spec.location.diskMoveType: createNewChildDiskBacking, spec.config.memoryMB: 1024")
	if sent.Get("spec.snapshot").String() == "" {
		t.Error("no snapshot was sent")
	}
	s.AddVM(t, "/DC0/vm/old/golden")
	s.refuses("validate", "/DC0/vm/images/golden, /DC0/vm/old/golden", newClone, `name: other`)
}

func TestCloneGetsWhatTheCloneTaskDrops(t *testing.T) {
	s := vcenter(t)
	source := s.AddVM(t, golden).Template()
	before := source.Describe()
	s.converge("clone annotation", newClone, `name: a, annotation: hello`)
	s.converge("clone reconfig", newClone, `name: b, hardware: {boot_firmware: efi, allow_firmware_change: true, hotadd_cpu: true}`)
	s.expect(s.VM(t, "/DC0/vm/b").Read(), "config.firmware: efi, config.cpuHotAddEnabled: true")
	s.converge("clone", newClone, `name: c, is_template: true`)
	s.converge("clone reconfig mark_template", newClone, `name: d, is_template: true, hardware: {hotadd_memory: true}`)
	upgraded := `name: e, hardware: {version: latest, num_cpus: 2}, networks: [{name: DC0_DVPG0}], disk: [{size_gb: 1}, {size_gb: 1, datastore: LocalDS_1}]`
	s.expect(s.run(newClone, upgraded, checkMode), "ops.#.op: [clone, upgrade], desired_operation: deploy_vm")
	s.converge("clone upgrade", newClone, upgraded)
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.config.numCPUs: 2, spec.config.deviceChange.#: 2")
	if fmt.Sprint(source.Describe()) != fmt.Sprint(before) {
		t.Errorf("the template changed: %v", source.Describe())
	}
}

func TestCloneDisks(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.converge("clone", newClone, `disk: [{size_gb: 2}, {size: 10 MiB, type: thin, datastore: LocalDS_1}]`)
	s.expectDevices(web, pvscsi, "disk pvscsi0:0 2048 MB [LocalDS_0] persistent thinProvisioned", "disk pvscsi0:1 10 MB [LocalDS_1] persistent thinProvisioned", firstNIC)
	s.converge("clone", newClone, `name: converted, convert: eagerzeroedthick, datastore: LocalDS_0, disk: [{datastore: LocalDS_1}]`)
	s.Sent(t, "CloneVM_Task").Expect(t, lab.Args{
		"spec.location.datastore": plain.Link(s.Ref(t, "/DC0/datastore/LocalDS_0")).String(),
		"spec.location.disk.#.[datastore,diskBackingInfo.eagerlyScrub,diskBackingInfo.thinProvisioned]": [][]any{
			{plain.Link(s.Ref(t, "/DC0/datastore/LocalDS_1")).String(), true, false},
		},
	})
	s.converge("clone", newClone, `name: thick, disk: [{type: thick}]`)
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.location.disk.0.diskBackingInfo.thinProvisioned: false")
}

func TestPlacement(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Cluster, model.Datastore, model.Pod = 2, 3, 1 }})
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	s.AddPool(t, "/DC0/host/DC0_C1/Resources/gold")
	s.expectWarnings(s.converge("create", newVM, `name: anywhere`), "so DC0_C0 is used")
	s.refuses("validate", "/DC0/host/DC0_C0/Resources/gold, /DC0/host/DC0_C1/Resources/gold", newVM, `resource_pool: gold`)
	s.expect(s.converge("create", newVM, `name: pooled, cluster: DC0_C1, resource_pool: gold`), "instance.hw_cluster: DC0_C1")
	s.VM(t, "/DC0/vm/pooled").Read().Expect(t, lab.Args{"resourcePool": plain.Link(s.Ref(t, "/DC0/host/DC0_C1/Resources/gold")).String()})
	s.expect(s.converge("create", newVM, `name: hosted, esxi_hostname: DC0_C1_H1`), "instance.hw_esxi_host: DC0_C1_H1")
	copied := s.converge("clone", `name: copy, folder: vm, template: hosted`)
	s.expectWarnings(copied)
	s.Sent(t, "CloneVM_Task").Expect(t, lab.Args{"spec.location.pool": plain.Link(s.Ref(t, "/DC0/host/DC0_C1/Resources")).String(), "spec.location.host": nil})

	stores := make([]vsphere.Ref, 3)
	for i := range stores {
		stores[i] = s.Ref(t, fmt.Sprint("/DC0/datastore/LocalDS_", i))
		s.Set(stores[i], "summary.freeSpace", int64(i+1)<<40)
	}
	onDatastore := func(name, options, want string) {
		t.Helper()
		result := s.converge("create", newVM, "cluster: DC0_C0, datastore: null, name: "+name, options)
		s.expect(result, "instance.hw_datastores: ["+want+"]")
		s.expectWarnings(s.run(newVM, "datastore: null, name: "+name, options))
	}
	onDatastore("freest", `disk: [{size_mb: 1, autoselect_datastore: true}]`, "LocalDS_2")
	onDatastore("filtered", `disk: [{size_mb: 1, autoselect_datastore: true, datastore: DS_1}]`, "LocalDS_1")
	pod := s.Ref(t, "/DC0/datastore/DC0_POD0")
	s.Finish(t)(object.NewFolder(s.Client.Client, pod).MoveInto(context.Background(), stores[:2]))
	onDatastore("advised", `datastore: DC0_POD0`, "LocalDS_0")
	s.Set(pod, "podStorageDrsEntry.storageDrsConfig.podConfig.enabled", false)
	onDatastore("unadvised", `datastore: DC0_POD0`, "LocalDS_1")
	s.Set(stores[2], "summary.maintenanceMode", "inMaintenance")
	onDatastore("usable", `disk: [{size_mb: 1, autoselect_datastore: true}]`, "LocalDS_1")
	s.refuses("validate", "LocalDS_2 is in maintenance mode", newVM, `datastore: LocalDS_2`)
}

func TestNewVMTakesTheUUIDThatItWasSoughtBy(t *testing.T) {
	s := vcenter(t)
	s.expect(s.converge("create", newVM, `uuid: "42 1A 2B 3C 4D 5E 6F 70-81 92 A3 B4 C5 D6 E7 F8"`), "instance.hw_product_uuid: 421a2b3c-4d5e-6f70-8192-a3b4c5d6e7f8")
	s.refuses("validate", "name is taken by /DC0/vm/web", newVM, `uuid: 11111111-2222-3333-4444-555555555555`)
	s.converge("clone", `name: copy, folder: vm, template: web, uuid: 11111111-2222-3333-4444-555555555555, use_instance_uuid: true`)
}
