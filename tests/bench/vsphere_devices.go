package main

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	vm := lab.Args{"datacenter": "DC0", "folder": "/DC0/vm/prod", "name": "web"}
	comparisons = append(comparisons,
		deviceComparison("vmware_guest_disk", vm.With(lab.Args{"disk": []lab.Args{{"scsi_controller": 0, "unit_number": 0, "size_gb": 1}}})),
		deviceComparison("vmware_guest_network", vm.With(lab.Args{"network_name": "VM Network"})),
	)
}

// deviceComparison times a task that the VM already meets.
func deviceComparison(module string, args lab.Args) Comparison {
	return Comparison{Name: module + ", 1,000 VMs", Target: 10, Start: func(t lab.T) func(*lab.Proxy) Tasks {
		server := vcenterOf(t, vspherelab.Options{ForPeer: true}, 1000)
		// Only a reconfiguration makes the simulator's controllers list their disks, which the peer relies on.
		server.VM(t, benchVM).Configure(types.VirtualMachineConfigSpec{}).WithHostForPeer()
		return func(proxy *lab.Proxy) Tasks {
			connection := server.Args()
			if proxy != nil {
				connection = server.Through(t, proxy)
			}
			args := vspherelab.ForPeer(connection).With(args)
			return Tasks{Ours: Task{module, args}, Peer: []Task{{"community.vmware." + module, args}}, Python: vspherelab.PeerPython(t)}
		}
	}}
}
