package main

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["guest"] = scene{
		furnish: furnishGuests, observe: observeGuest,
		resultKeys: []string{"instance", "desired_operation", "vm_name", "current_powerstate"},
	}
}

func furnishGuests(t lab.T, server *vspherelab.Server) placeholders {
	server.AddVM(t, "/DC0/vm/golden").Snapshot("base").Snapshot("later").Template()
	server.AddVM(t, "/DC0/vm/windows").Configure(types.VirtualMachineConfigSpec{GuestId: "windows9Server64Guest"}).Template()
	server.AddVM(t, "/DC0/vm/old")
	server.AddVM(t, "/DC0/vm/prod-old/keep")
	server.AddVM(t, "/DC0/vm/Linux/Test/deep")
	server.Folder(t, "/DC0/vm/prod")
	server.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	server.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 30, 1)
	// The peer takes the first attribute's key, which is 0 here, for a missing one.
	server.DefineAttribute(t, "unused")
	server.DefineAttribute(t, "owner")
	server.AddFile(t, "[LocalDS_0] a.iso")
	return placeholders{"UUID": server.VM(t, "/DC0/vm/old").UUID(context.Background())}
}

// observeGuest adds the kinds of change, the customization that was sent, and the VM.
func observeGuest(t lab.T, server *vspherelab.Server, task task, result gjson.Result, found facts) {
	for key := range result.Get("changes").Map() {
		found["changes."+key] = "present"
	}
	for _, write := range server.Writes() {
		switch write.Method {
		case "CloneVM_Task":
			found.add("sent.customization", write.Body.Get("spec.customization"))
			found.add("sent.diskMoveType", write.Body.Get("spec.location.diskMoveType"))
		case "CustomizeVM_Task":
			found.add("sent.customization", write.Body.Get("spec"))
		}
	}
	for _, folder := range []string{"/DC0/vm/", "/DC0/vm/prod/", "/DC0/vm/prod-old/", "/DC0/vm/Linux/Test/"} {
		if path := fmt.Sprint(folder, task.Args["name"]); server.Find(t, path) != nil {
			for _, line := range server.VM(t, path).Describe() {
				found["vm."+line] = "present"
			}
		}
	}
}
