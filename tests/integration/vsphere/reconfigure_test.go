package vsphere_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestEveryStepInOrderAndItsPlan(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	s.DefineAttribute(t, "owner")
	task := `moid: ` + vm.Reference().Value + `, name: db, resource_pool: gold, is_template: true, _ansible_diff: true,
		hardware: {version: vmx-15, num_cpus: 2}, disk: [{size_gb: 2}], customvalues: [{key: owner, value: ops}]`
	planned := s.run(task, checkMode).Changed(t)
	if writes := s.Writes(); len(writes) > 0 {
		t.Fatalf("check mode wrote: %v", writes)
	}
	s.expect(planned, `change_applied: false, instance.hw_name: web,
		diff.before: {hardware.version: 13, hardware.num_cpus: 1, "disk[0].size": 1 GB, "disk[0]": "Hard disk 1 at scsi0:0",
			name: web, is_template: false, resource_pool: /DC0/host/DC0_C0/Resources},
		diff.after: {hardware.version: 15, hardware.num_cpus: 2, "disk[0].size": 2 GB, "disk[0]": "Hard disk 1 at scsi0:0", name: db, is_template: true,
			resource_pool: /DC0/host/DC0_C0/Resources/gold, "customvalues[owner]": ops}`)
	result := s.converge("upgrade relocate reconfig customvalues rename mark_template", task)
	result.Expect(t, lab.Args{"diff": planned.Get("diff").Value(), "changes": planned.Get("changes").Value()})
	s.expect(result, `"changes.@keys": [MarkAsTemplate, configspec, hardware.version, name, resourcePool], changes.configspec.numCPUs: 2,
		instance.hw_name: db, instance.hw_is_template: true, instance.hw_version: vmx-15`)
	s.expect(s.run(task), "changes: {}")
}

func TestTemplateStaysOneUnlessToldOtherwise(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.run(`name: golden`).Unchanged(t)
	s.converge("reconfig", `name: golden, annotation: base image`)
	s.refuses("validate", "hardware.num_cpus cannot change on a template", `name: golden, hardware: {num_cpus: 2}`)
	s.refuses("validate", "a template cannot be powered on", `name: golden, state: poweredon`)
	s.expectWarnings(s.run(`name: golden, hardware: {version: latest}`).Unchanged(t), "a template cannot be upgraded")
	result := s.converge("mark_vm reconfig power", `name: golden, is_template: false, hardware: {num_cpus: 2}, state: poweredon, reconfigure: true, esxi_hostname: DC0_C0_H1`)
	s.expect(result, "changes.MarkAsVirtualMachine: true, instance.hw_esxi_host: DC0_C0_H1, instance.advanced_settings: {govcsim: 'TRUE'}")
	s.refuses("validate", "is_template cannot change while the VM is powered on", `name: golden, is_template: true`)
}

func TestRunningVM(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{NumCPUs: 2}).Running()
	for options, phrase := range map[string]string{
		`hardware: {num_cpus: 4}`:                           "hotadd_cpu is off",
		`hardware: {num_cpus: 1}`:                           "hotremove_cpu is off",
		`hardware: {memory_mb: 1024}`:                       "hotadd_memory is off",
		`hardware: {memory_mb: 256}`:                        "cannot be hot-removed",
		`hardware: {hotadd_cpu: true}`:                      "Power it off first",
		`hardware: {num_cpu_cores_per_socket: 2}`:           "num_cpu_cores_per_socket cannot change",
		`hardware: {version: 15}`:                           "hardware.version cannot change",
		`cdrom: [{controller_number: 1, unit_number: 1}]`:   "IDE has no hot-plug",
		`nvdimm: {state: present}`:                          "nvdimm cannot change",
		`annotation: fine, disk: [{size_mb: 1}]`:            "cannot shrink",
		`networks: [{name: VM Network, mac: 005056aabbcc}]`: "mac cannot change",
	} {
		s.refuses("validate", phrase, `name: web`, options)
		s.refuses("validate", phrase, `name: web`, options, checkMode)
	}
	s.expect(s.run(`name: web, state: restarted, reconfigure: true, hardware: {hotadd_cpu: true, hotadd_memory: true}`), "ops.#.op: [power, reconfig, power]")
	s.converge("reconfig", `name: web, hardware: {num_cpus: 4, memory_mb: 1024}, disk: [{size_gb: 2}, {size_gb: 1}],
		networks: [{name: VM Network, connected: false}, {name: DC0_DVPG0}], cdrom: [{controller_type: sata, controller_number: 0, unit_number: 0}]`)
	s.expect(s.run(`name: web, state: restarted, reconfigure: true, hardware: {num_cpus: 6}`), "ops.#.op: [reconfig, power]")
}

func TestDisks(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.converge("reconfig", `name: web, disk: [
		{controller_type: paravirtual, controller_number: 0, unit_number: 0, disk_mode: independent_nonpersistent},
		{controller_type: sata, controller_number: 0, unit_number: 29, size_mb: 2, datastore: LocalDS_1},
		{controller_type: buslogic, controller_number: 3, unit_number: 8, size_mb: 1}, {controller_type: nvme, controller_number: 1, unit_number: 14, size_mb: 3}]`)
	s.expectDevices(web, pvscsi, "controller VirtualAHCIController 0", "controller VirtualBusLogicController 3", "controller VirtualNVMEController 1",
		"disk ahci0:29 2 MB [LocalDS_1] persistent", "disk buslogic3:8 1 MB [LocalDS_0] persistent", "disk nvme1:14 3 MB [LocalDS_0] persistent",
		"disk pvscsi0:0 1024 MB [LocalDS_0] independent_nonpersistent thinProvisioned", firstNIC)
	s.run(`name: web, disk: [{size_gb: 1}, {size_mb: 2}, {size_mb: 1}, {size_mb: 3}]`).Unchanged(t)
	s.refuses("validate", "lists 1 disks but there are 4", `name: web, disk: [{size_gb: 1}]`)
	s.refuses("validate", "no free slot after the last disk", `name: web, disk: [{}, {}, {}, {}, {size_mb: 1}]`)
	s.refuses("validate", "SCSI controller 0 is paravirtual", `name: web, disk: [{controller_type: lsilogic, controller_number: 0, unit_number: 1, size_mb: 1}]`)
	s.expectWarnings(s.run(`name: web, datastore: LocalDS_1, hardware: {scsi: lsilogic}, disk: [{type: thick, datastore: LocalDS_1}, {}, {}, {}]`).Unchanged(t),
		"is not converted", "disk is not moved", "files are not moved", "It is not replaced")

	s.AddVM(t, "/DC0/vm/many")
	s.converge("reconfig", `name: many, disk: [{}`+strings.Repeat(", {size_mb: 1}", 8)+`, {filename: "[LocalDS_0]web/web.vmdk"}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `spec.deviceChange.#.device.unitNumber: [1, 2, 3, 4, 5, 6, 8, 9, 10],
		spec.deviceChange.8.fileOperation: null, spec.deviceChange.8.device.backing.fileName: "[LocalDS_0] web/web.vmdk"`)
	if s.Sent(t, "ReconfigVM_Task").Get("spec.changeVersion").String() == "" {
		t.Error("a device change was sent without changeVersion")
	}
	s.refuses("validate", "cannot replace Hard disk 1 at scsi0:0", `name: web, disk: [{filename: "[LocalDS_0] x.vmdk"}, {}, {}, {}]`)
}

func TestCDROMsAndNVDIMMs(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	drive := func(more string) string {
		return `name: web, cdrom: [{controller_number: 1, unit_number: 0, ` + more + `}]`
	}
	s.converge("reconfig", drive(`type: client`))
	s.converge("reconfig", drive(`type: iso, iso_path: "[LocalDS_0] a.iso"`))
	s.expectDevices(web, `cdrom ide1:0 "[LocalDS_0] a.iso" startConnected`, pvscsi, rootDisk, firstNIC)
	s.expectWarnings(s.converge("reconfig", drive(`type: none, iso_path: "[LocalDS_0] a.iso"`)), "iso_path has no effect")
	s.converge("reconfig", drive(`state: absent`))
	s.converge("reconfig", `name: web, nvdimm: {state: present}`)
	s.converge("reconfig", `name: web, nvdimm: {state: present, label: NVDIMM 2}`)
	s.converge("reconfig", `name: web, nvdimm: {state: present, label: NVDIMM 1, size_mb: 2048}`)
	s.refuses("validate", "cannot shrink", `name: web, nvdimm: {state: present, label: NVDIMM 1}`)
	s.converge("reconfig", `name: web, nvdimm: {state: absent, label: NVDIMM 2}`)
	s.expectDevices(web, pvscsi, "controller VirtualNVDIMMController 0", rootDisk, firstNIC, "nvdimm 2048 MB")
}

func TestNetworks(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.PortgroupNSX = 2 }})
	s.AddOpaqueNetwork(t, "DC0_NSX0", "/DC0/network/DC0_NSXPG1")
	s.AddVM(t, web)
	s.converge("reconfig", `name: web, networks: [{name: DC0_DVPG0, mac: "00:50:56:AB:cd:EF", allow_guest_control: true}, {name: DC0_NSXPG0, device_type: pvrdma}, {name: DC0_NSX0}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), "spec.deviceChange.2.device.backing.opaqueNetworkType: nsx.LogicalSwitch")
	s.expectDevices(web, pvscsi, rootDisk, "nic 00 VirtualVmxnet3 DC0_DVPG0 00:50:56:ab:cd:ef startConnected allowGuestControl",
		"nic 01 VirtualVmxnet3Vrdma DC0_NSXPG0 startConnected allowGuestControl wakeOnLanEnabled",
		"nic 02 VirtualVmxnet3 DC0_NSXPG1 startConnected allowGuestControl wakeOnLanEnabled")
	s.refuses("validate", "no entry for 2 of the 3 NICs", `name: web, networks: [{name: DC0_DVPG0}]`)

	s.AddVM(t, golden)
	s.converge("clone", `name: nsx, folder: vm, template: golden, networks: [{name: DC0_NSX0}]`)
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.location.deviceChange.#: 1, spec.config.deviceChange.#: 0")
	s.converge("reconfig", `name: golden, networks: [{name: VM Network, device_type: sriov, physical_function_backing: "0000:3b:00.0"}, {name: VM Network}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `spec.deviceChange.#.device.sriovBacking.physicalFunctionBacking.id: ["0000:3b:00.0"]`)
}

func TestNetworksThatShareAName(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	addSwitch := func(name string, hosts ...string) {
		config := &types.VMwareDVSConfigSpec{DVSConfigSpec: types.DVSConfigSpec{Name: name}}
		made := s.Finish(t)(s.Folder(t, "/DC0/network/"+name+"s").CreateDVS(context.Background(), types.DVSCreateSpec{ConfigSpec: config}))
		members := &types.DVSConfigSpec{}
		for _, host := range hosts {
			members.Host = append(members.Host, types.DistributedVirtualSwitchHostMemberConfigSpec{Operation: "add", Host: s.Ref(t, "/DC0/host/DC0_C0/"+host)})
		}
		s.Finish(t)(object.NewDistributedVirtualSwitch(s.Client.Client, made.(vsphere.Ref)).Reconfigure(context.Background(), members))
		s.AddPortgroups(t, "/DC0/network/"+name+"s/"+name, "app", 7, 1)
	}
	onPortgroup := func(options, path string) {
		t.Helper()
		s.converge("reconfig", options).Expect(t, lab.Args{"instance.hw_eth0.portgroup_key": s.Ref(t, path).Value})
	}
	addSwitch("far")
	s.refuses("validate", "app7 on far, which DC0_C0_H0 does not reach", `name: web, networks: [{name: app7}]`)
	addSwitch("near", "DC0_C0_H0", "DC0_C0_H1")
	onPortgroup(`name: web, networks: [{name: app7}]`, "/DC0/network/nears/app7")
	addSwitch("twin", "DC0_C0_H0", "DC0_C0_H1")
	s.run(`name: web, networks: [{vlan: "7"}]`).Unchanged(t)
	s.refuses("validate", "could be any of app7 on near, app7 on twin", `name: web, networks: [{name: app7}, {vlan: 7}]`)
	onPortgroup(`name: web, networks: [{vlan: app7, dvswitch_name: twin}]`, "/DC0/network/twins/app7")
	s.refuses("validate", "name app7 and vlan 8", `name: web, networks: [{name: app7, vlan: 8}]`)
}

func TestConnectedHoldsAfterPowerOn(t *testing.T) {
	s := vcenter(t)
	task := `state: poweredon, reconfigure: true, networks: [{name: VM Network, connected: false}, {name: VM Network, connected: true, start_connected: false}]`
	s.expect(s.run(newVM, task, checkMode), "ops.#.op: [create, power, reconfig]")
	s.converge("create power reconfig", newVM, task)
	s.expect(s.VM(t, web).Read(), `'config.hardware.device.#(macAddress)#.connectable.connected': [false, true]`)
}

func TestSettings(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.DefineAttribute(t, "owner")
	result := s.converge("reconfig customvalues", `name: web, customvalues: [{key: owner, value: 42}],
		advanced_settings: [{key: a.b, value: false, note: x}, {key: c, value: one}, {key: C, value: two}, {key: RemoteDisplay.vnc.port, value: 5901}]`)
	s.expect(result, `instance.customvalues.owner: "42", instance.vnc: {port: "5901"}, instance.advanced_settings.C: two`)
	s.expectWarnings(result, "advanced_settings[0].note is not an option")
	s.run(`name: web, advanced_settings: [{key: A.B, value: "false"}, {key: unset, value: ""}]`).Unchanged(t)
	result = s.converge("reconfig customvalues", `name: web, advanced_settings: [{key: c, value: ""}], customvalues: [{key: owner, value: ""}]`)
	s.expect(result, `instance.advanced_settings.C: null, instance.customvalues.owner: ""`)

	s.converge("reconfig", `name: web, hardware: {cpu_limit: 100, cpu_shares_level: low}`)
	s.converge("reconfig", `name: web, hardware: {cpu_reservation: 50, memory_reservation_lock: true}`)
	s.expect(vm.Read(), `"config.cpuAllocation.[limit,reservation,shares.level]": [100, 50, low], config.memoryReservationLockedToMax: true`)

	s.converge("reconfig", `name: web, vapp_properties: [{id: a, value: 1, type: int}, {id: key, value: old-secret, type: password}, {id: b, classId: one}, {id: b, classId: two}]`)
	result = s.converge("reconfig", `name: web, _ansible_diff: true, vapp_properties: [{id: key, value: new-secret, userConfigurable: false}]`)
	if strings.Contains(result.Raw, "old-secret") || strings.Contains(result.Raw, "new-secret") {
		t.Errorf("a vApp password is in %s", result.Raw)
	}
	s.refuses("validate", "matches 2 properties", `name: web, vapp_properties: [{id: b, value: x}]`)
	s.converge("reconfig", `name: web, vapp_properties: [{id: a, operation: remove}, {id: never, operation: remove}]`)
	s.expect(vm.Read(), `"config.vAppConfig.property.#.[id,value]": [[key, old-secret], [b, null], [b, null]]`)
}

// The simulator cannot tell an empty element from a missing one, so this looks at what is sent.
func TestEmptyAnnotationIsSent(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{Annotation: "old"})
	proxy := s.proxied()
	s.run(`name: web`).Unchanged(t)
	s.expect(s.run(`name: web, notes: ""`).Changed(t), `changes.configspec.annotation: ""`)
	if !slices.ContainsFunc(proxy.Requests(), func(request lab.Request) bool { return strings.Contains(request.Body, "<annotation></annotation>") }) {
		t.Error("no empty annotation was sent")
	}
}

func TestOnlyResourcePoolMovesAVM(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Cluster = 2 }})
	s.AddVM(t, web)
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	s.AddPool(t, "/DC0/host/DC0_C1/Resources/gold")
	s.expectWarnings(s.run(`name: web, cluster: DC0_C1`).Unchanged(t), "not in cluster DC0_C1")
	s.converge("relocate", `name: web, resource_pool: gold`)
	s.expectWarnings(s.run(`name: web, resource_pool: gold, esxi_hostname: DC0_C0_H1`).Unchanged(t), "not on esxi_hostname DC0_C0_H1")
	s.expect(s.converge("relocate", `name: web, resource_pool: gold, esxi_hostname: DC0_C1_H1`), "instance.hw_cluster: DC0_C1")
}

func TestNewNICGoesAfterAGap(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.converge("reconfig", `name: web, networks: [{name: VM Network}, {name: DC0_DVPG0}]`)
	devices, err := vm.Device(context.Background())
	lab.Must(t, err)
	lab.Must(t, vm.RemoveDevice(context.Background(), false, devices.FindByKey(4000)))
	s.converge("reconfig", `name: web, networks: [{name: DC0_DVPG0}, {name: VM Network}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), "spec.deviceChange.#.device.unitNumber: [9]")
}

func TestSRIOVEditAndZeroConsoleSessions(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	const nics = `name: web, networks: [{name: VM Network}, {name: VM Network, device_type: sriov, `
	s.converge("reconfig", nics+`physical_function_backing: a}], hardware: {max_connections: 2}`)
	s.converge("reconfig", nics+`physical_function_backing: b, allow_guest_os_mtu_change: false}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `"spec.deviceChange.0.device.[sriovBacking.physicalFunctionBacking.id,allowGuestOSMtuChange]": [b, false]`)
	s.run(`name: web, hardware: {max_connections: 0}`).Expect(t, lab.Args{`instance.advanced_settings.RemoteDisplay\.maxConnections`: "0"})
}
