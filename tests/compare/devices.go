package main

import (
	"context"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["devices"] = scene{furnish: furnishDevices, observe: observeDevices}
}

func furnishDevices(t lab.T, server *vspherelab.Server) placeholders {
	// The fixed UUID gives both sides the same MAC addresses.
	web := server.AddVM(t, "/DC0/vm/web").Configure(types.VirtualMachineConfigSpec{Uuid: "42000000-0000-4000-8000-000000000001"})
	web.AddStandardNetwork("backup", 40).WithHostForPeer().Running().WithTools().Set("guest.hostName", "web.example.com")
	// Only a reconfiguration makes the simulator's controllers list their disks, which the peer relies on.
	server.AddVM(t, "/DC0/vm/held").Configure(types.VirtualMachineConfigSpec{}).Snapshot("base")
	server.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 30, 1)
	return placeholders{"UUID": web.UUID(context.Background()), "LUN": server.AddLUN("naa.600a0980", 4096), "GUEST_PASSWORD": vspherelab.GuestPassword}
}

// observeDevices adds the VM's devices, and the programs that its guest has started.
func observeDevices(t lab.T, server *vspherelab.Server, _ task, _ gjson.Result, found facts) {
	web := server.VM(t, "/DC0/vm/web")
	for _, line := range web.Devices() {
		found["vm."+line] = "present"
	}
	found["programs"] = lab.JSON(t, server.Started(web.Reference()))
}
