package vsphere_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_network"
	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestManyTasksEachAddTheirDeviceToOneVM(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		module  ansible.Module
		tasks   int
		options string
	}{
		{vmwareguestnetwork.Module, 8, `network_name: VM Network, mac_address: "00:50:56:aa:bb:%02d"`},
		{vmwareguestdisk.Module, 12, `disk: [{controller_type: sata, controller_number: 0, unit_number: %d, size_mb: 1}]`},
	} {
		t.Run(c.module.Name, func(t *testing.T) {
			s := vcenter(t)
			machine := s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{DeviceChange: []types.BaseVirtualDeviceConfigSpec{
				&types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: &types.VirtualAHCIController{}},
			}})
			before := len(machine.Devices())
			// A write that is slow to arrive is out of date if any other gets in first.
			s.proxied().Reset(func(request lab.Request) lab.Fault {
				if vspherelab.IsWrite(request) {
					time.Sleep(400 * time.Millisecond)
				}
				return lab.Pass
			})
			var running []func() lab.Result
			for i := range c.tasks {
				running = append(running, lab.Background(t, c.module, s.args(`name: web`, fmt.Sprintf(c.options, i))))
			}
			for _, finish := range running {
				finish().Changed(t)
			}
			if devices := machine.Devices(); len(devices) != before+c.tasks {
				t.Errorf("the VM has %q", devices)
			}
		})
	}
}

// losesTo refuses the first writes, each after a rival has changed the VM.
func (s *site) losesTo(times int, fault types.BaseMethodFault, rival func(number int)) {
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Number >= times {
			return vspherelab.Fault{}
		}
		rival(call.Number)
		return vspherelab.Fault{Refuse: fault}
	})
}

func TestATaskGoesOnWhileOthersChangeTheVM(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	annotate := func(number int) { machine.Configure(types.VirtualMachineConfigSpec{Annotation: fmt.Sprint(number)}) }
	nics := deviceOperator{s, vmwareguestnetwork.Module, `name: web, network_name: DC0_DVPG0`}

	s.losesTo(1000, &types.ConcurrentAccess{}, annotate)
	s.expect(nics.run(`task_timeout: 1`).Failed(t, "reconfig", "task_timeout", "throttle: 1"), `changed: false`)
	s.losesTo(7, &types.ConcurrentAccess{}, annotate)
	s.expect(nics.run().Changed(t), `ops.#: 8, ops.7.outcome: applied`)
}

func TestAForcedNICIsNotMistakenForARivals(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	s.losesTo(1, &types.TaskInProgress{}, func(int) {
		card := &types.VirtualVmxnet3{}
		card.Backing = &types.VirtualEthernetCardNetworkBackingInfo{
			VirtualDeviceDeviceBackingInfo: types.VirtualDeviceDeviceBackingInfo{DeviceName: "VM Network"},
		}
		lab.Must(t, machine.AddDevice(t.Context(), card))
	})
	nics := deviceOperator{s, vmwareguestnetwork.Module, `name: web, network_name: VM Network, force: true`}
	s.expect(nics.run().Changed(t), `"network_info.#": 3`)
}
