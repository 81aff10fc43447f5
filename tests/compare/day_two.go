package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["snapshots"] = scene{furnish: furnishSnapshots, observe: observeSnapshots}
	scenes["power"] = scene{furnish: furnishPower, observe: observePower}
}

func furnishSnapshots(t lab.T, server *vspherelab.Server) placeholders {
	server.AddVM(t, "/DC0/vm/twins").Snapshot("a").Snapshot("a")
	return placeholders{"UUID": server.AddVM(t, "/DC0/vm/web").Running().WithTools().WithFullSnapshots().UUID(context.Background())}
}

func observeSnapshots(t lab.T, server *vspherelab.Server, _ task, _ gjson.Result, found facts) {
	for _, name := range []string{"web", "twins"} {
		vm := server.VM(t, "/DC0/vm/"+name)
		found[name+".snapshots"], found[name+".power"] = vm.Snapshots(), vm.Read().Get("runtime.powerState").Str
	}
}

func furnishPower(t lab.T, server *vspherelab.Server) placeholders {
	server.AddVM(t, "/DC0/vm/bare").Running()
	return placeholders{"UUID": server.AddVM(t, "/DC0/vm/web").WithTools().UUID(context.Background())}
}

// observePower adds the VM's power, the calls that were made, and vCenter's scheduled tasks.
func observePower(t lab.T, server *vspherelab.Server, _ task, _ gjson.Result, found facts) {
	found["power"] = server.VM(t, "/DC0/vm/web").Read().Get("runtime.powerState").Str
	for i, write := range server.Writes() {
		found[fmt.Sprint("sent.", i)] = write.Method
	}
	for name, scheduled := range server.ScheduledTasks() {
		at := scheduled.Scheduler.(*types.OnceTaskScheduler).RunAt
		found["scheduled."+name] = fmt.Sprintln(scheduled.Action.(*types.MethodAction).Name, at.UTC().Format(time.RFC3339), scheduled.Enabled, scheduled.Description)
	}
}
