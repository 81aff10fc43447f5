package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func furnish(t lab.T) *vspherelab.Server {
	// With more than one host, the simulator would pick one at random.
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true, Shape: func(model *simulator.Model) { model.ClusterHost = 1 }})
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
	return server
}

// runAll runs the tasks in one playbook. After each, the playbook posts the result here, and the VM is read.
func runAll(t lab.T, collection string, tasks []task) (found []facts) {
	fmt.Println("Running", len(tasks), "tasks through", collection)
	server := furnish(t)
	ids := strings.NewReplacer(`"UUID"`, `"`+server.VM(t, "/DC0/vm/old").UUID(context.Background())+`"`)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		result, _ := io.ReadAll(r.Body)
		found = append(found, gather(t, server, tasks[len(found)], gjson.ParseBytes(result)))
		server.Reset(nil)
	}))
	defer collector.Close()
	var steps []lab.Args
	for _, task := range tasks {
		args := vspherelab.ForPeer(server.Args()).With(lab.Args{"datacenter": "DC0"}, task.Args)
		if collection == "settle.infra" {
			args = args.With(task.Ours)
		}
		steps = append(steps,
			lab.Args{"name": task.Name, collection + "." + cmp.Or(task.Module, "vmware_guest"): args, "check_mode": task.Check, "register": "result", "ignore_errors": true},
			lab.Args{"ansible.builtin.uri": lab.Args{"url": collector.URL, "method": "POST", "body_format": "json", "body": "{{ result }}"}})
	}
	lab.PeerAnsible(t).Play(t, lab.Playbook{
		Text: ids.Replace(lab.JSON(t, []lab.Args{{"hosts": "localhost", "gather_facts": false, "tasks": steps}})),
		Vars: lab.Args{"ansible_python_interpreter": vspherelab.PeerPython(t)},
	})
	return found
}

func gather(t lab.T, server *vspherelab.Server, task task, result gjson.Result) facts {
	found := facts{}
	for _, key := range []string{"changed", "failed", "instance", "desired_operation", "vm_name", "current_powerstate"} {
		found.add(key, result.Get(key))
	}
	if result.Get("failed").Bool() {
		fmt.Printf("  %s failed: %s\n", task.Name, result.Get("msg"))
	}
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
	server.Rest()
	for _, folder := range []string{"/DC0/vm/", "/DC0/vm/prod/", "/DC0/vm/prod-old/", "/DC0/vm/Linux/Test/"} {
		if path := fmt.Sprint(folder, task.Args["name"]); server.Find(t, path) != nil {
			for _, line := range server.VM(t, path).Describe() {
				found["vm."+line] = "present"
			}
		}
	}
	return found
}

// unstable matches what two simulators pick differently: times, and the ids of objects and switches.
var unstable = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}(\.\d+)?|\b(vm|dvportgroup)-\d+|DVSwitch: [0-9a-f -]+`)

func (f facts) add(path string, value gjson.Result) {
	if members := value.Map(); value.IsObject() && len(members) > 0 {
		for key, member := range members {
			f.add(path+"."+key, member)
		}
	} else if items := value.Array(); value.IsArray() && len(items) > 0 {
		for i, item := range items {
			f.add(fmt.Sprint(path, ".", i), item)
		}
	} else if value.Exists() {
		f[path] = unstable.ReplaceAllString(value.Raw, "*")
	}
}
