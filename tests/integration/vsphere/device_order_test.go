package vsphere_test

import (
	"context"
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_network"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const disksOfVM = `config.hardware.device.#(_vimtype=="VirtualDisk")#`

// listBackwards makes the server list a VM's devices against the order of their keys and slots.
func (s *site) listBackwards(machine vspherelab.Machine) {
	devices, err := machine.Device(context.Background())
	lab.Must(s.t, err)
	slices.Reverse(devices)
	machine.Set("config.hardware.device", []types.BaseVirtualDevice(devices)).Configure(types.VirtualMachineConfigSpec{})
}

func TestDisksCountInTheServersOrder(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	s.diskOperator().changes(slotted(`controller_type: nvme, controller_number: 0, unit_number: 0`, `size_gb: 1, type: thin`))
	s.listBackwards(machine)
	const task = `name: web, disk: [{size_gb: 3}, {size_gb: 1}], _ansible_diff: true`
	s.expect(s.converge("reconfig", task), `diff.before: {"disk[0]": "Hard disk 1 at nvme0:0", "disk[0].size": 1 GB},
		diff.after: {"disk[0]": "Hard disk 1 at nvme0:0", "disk[0].size": 3 GB}`)
	s.expect(s.diskReader().run(), `guest_disk_info.0.controller_type: nvme, guest_disk_info.0.capacity_in_kb: 3145728,
		guest_disk_info.1.label: Hard disk 2, guest_disk_info.1.capacity_in_kb: 1048576`)
	s.refuses("validate", "disk[0].size is 1 GB but Hard disk 1 at nvme0:0 is 3 GB", `name: web, disk: [{size_gb: 1}, {size_gb: 3}]`)
	s.converge("reconfig", `name: web, disk: [{size_gb: 3}, {size_gb: 1}, {size_mb: 2}]`)
	s.converge("clone", `name: copy, folder: vm, template: web, disk: [{size_gb: 4}, {}, {}]`)
	s.VM(t, "/DC0/vm/copy").Read().Expect(t, lab.Args{disksOfVM + ".capacityInKB": []int{4 << 20, 1 << 20, 2 << 10}})
	s.expect(s.info(`name: web, schema: vsphere, properties: [config]`), `"instance.config.hardware.device.#(capacityInKB)#.capacityInKB": [3145728, 1048576, 2048]`)
}

func TestNICsAndDrivesCountInTheServersOrder(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	s.converge("reconfig", `name: web, networks: [{name: VM Network}, {name: DC0_DVPG0}], cdrom: [{type: none}, {iso_path: "[LocalDS_0] a.iso"}]`)
	s.listBackwards(machine)
	met := s.run(`name: web, networks: [{name: DC0_DVPG0}, {name: VM Network}], cdrom: [{iso_path: "[LocalDS_0] a.iso"}, {type: none}]`)
	s.expect(met.Unchanged(t), `instance.hw_eth0.label: Network adapter 2, instance.hw_eth1.summary: VM Network`)

	// A customization counts the NICs by their slots, and each address must still reach the NIC of its entry.
	const networks = `networks: [{name: DC0_DVPG0, ip: 192.0.2.1/24}, {name: VM Network, ip: 198.51.100.1/24}, {name: VM Network, ip: 203.0.113.1/24}]`
	s.expect(s.converge("clone power", `name: copy, folder: vm, template: web, wait_for_customization: true`, networks),
		`instance.hw_eth0.ipaddresses: [192.0.2.1], instance.hw_eth1.ipaddresses: [198.51.100.1], instance.hw_eth2.ipaddresses: [203.0.113.1],
		instance.hw_eth0.label: Network adapter 2`)
}

func TestAStandardNetworkWithNoKnownVLANHasANull(t *testing.T) {
	s := recorded(t)
	cards := deviceOperator{s, vmwareguestnetwork.Module, `name: NSX-Edge-0`}.run(`gather_network_info: true`).Get("network_data")
	if unplugged, distributed := cards.Get("2.vlan_id"), cards.Get("0.vlan_id"); unplugged.Raw != "null" || distributed.Exists() {
		t.Errorf("got %s", cards.Raw)
	}
}
