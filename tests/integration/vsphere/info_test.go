package vsphere_test

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

const rawWeb = `name: web, schema: vsphere`

func TestInfoPicksProperties(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Running().Set("guest.ipAddress", "2001:db8::7")
	picked := s.info(rawWeb, `properties: [config.hardware.memoryMB, config.hardware.numCPU, guest.net.network, overallStatus, _moId]`)
	picked.Expect(t, lab.Args{"instance": parse(t, fmt.Sprintf(`config: {hardware: {memoryMB: 512, numCPU: 1}}, guest: {net: [{network: VM Network}]},
		overallStatus: green, _moId: %s, moid: %[1]s`, vm.Reference().Value))})
	s.expect(s.info(rawWeb), "instance.name: web, instance.runtime.powerState: poweredOn, instance._vimtype: vim.VirtualMachine, instance.snapshot: null, instance.rootSnapshot: []")
	s.info(rawWeb, `properties: [config.nope]`).Failed(t, "lookup", "no property config.nope")
	s.info(rawWeb, `properties: [parent.nope]`).Failed(t, "lookup", "no property parent.nope")
	s.info(rawWeb, `properties: [name.length]`).Failed(t, "lookup", "no property name.length")
	s.info(rawWeb, `properties: [confg]`).Failed(t, "args", "the nearest is config")
	s.info(`name: web, properties: [config]`).Failed(t, "args", "needs schema: vsphere")
}

func TestInfoGivesValuesAsTheServerSentThem(t *testing.T) {
	s := vcenter(t)
	disk, card := &types.VirtualDisk{CapacityInKB: 1024}, &types.VirtualVmxnet3{}
	disk.Key, disk.UnitNumber, disk.Backing = 2000, new(int32(0)), &types.VirtualDiskFlatVer2BackingInfo{}
	card.Key, card.ControllerKey = 4000, 100
	clock := &types.VirtualPrecisionClock{}
	s.AddVM(t, web).Set("config.hardware.device", []types.BaseVirtualDevice{card, disk, clock})
	const devices = `properties: [config.hardware.device]`
	s.expect(s.info(rawWeb, devices), `"instance.config.hardware.device.#.[_vimtype,key,controllerKey,unitNumber]":
		[[VirtualVmxnet3, 4000, 100, null], [VirtualDisk, 2000, null, 0], [VirtualPrecisionClock, 0, null, null]]`)
	s.expect(s.info(rawWeb, devices, `type_names: pyvmomi`), `
		instance.config.hardware.device.#._vimtype: [vim.vm.device.VirtualVmxnet3, vim.vm.device.VirtualDisk, vim.vm.device.VirtualPrecisionClock],
		instance.config.hardware.device.1.backing._vimtype: vim.vm.device.VirtualDisk.FlatVer2BackingInfo`)
}

func TestInfoFollowsReferences(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/prod/web").Snapshot("one")
	s.AddVM(t, "/DC0/vm/prod/db")
	followed := s.info(rawWeb, `properties: [parent.name, parent.parent.name, parent.childEntity.name, runtime.host.parent.name, datastore.summary.name,
		snapshot.currentSnapshot.config.hardware.numCPU, parentVApp.name]`)
	s.expect(followed, `instance: {parent: {name: prod, parent: {name: vm}, childEntity: [{name: web}, {name: db}]}, runtime: {host: {parent: {name: DC0_C0}}},
		datastore: [{summary: {name: LocalDS_0}}], snapshot: {currentSnapshot: {config: {hardware: {numCPU: 1}}}}, parentVApp: null}`)
	s.info(rawWeb, `properties: [parent, datastore, runtime.host]`).Expect(t, lab.Args{
		"instance.parent.name": "prod", "instance.parent._vimref": "vim.Folder:" + s.Ref(t, "/DC0/vm/prod").Value, "instance.datastore.0.name": "LocalDS_0",
		"instance.runtime.host": "vim.HostSystem:" + s.Ref(t, "/DC0/host/DC0_C0/DC0_C0_H0").Value,
	})
}

func TestInfoTakesThePeersHarmlessOptions(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.expectWarnings(s.info(`name: web, tags: false, tag_details: "no", properties: [], uuid: "", moid: "", folder: ""`).Unchanged(t))
	s.expectWarnings(s.info(`name: web, tag_details: true`).Unchanged(t), "tag_details has no effect")
}
