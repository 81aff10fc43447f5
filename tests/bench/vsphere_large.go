package main

import (
	"fmt"

	"github.com/vmware/govmomi/simulator"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const largeInventory = "vmware_guest, 2,000 VMs"

// measureLargeInventory times both modules among VMs that the simulator made one by one. Unlike a crowd of copies,
// those are on the lists of their pool, host and datastore too.
func measureLargeInventory(t lab.T) {
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true, Shape: func(model *simulator.Model) {
		model.Machine, model.Autostart = 2000, false
	}})
	server.AddVM(t, benchVM)
	server.AddVM(t, "/DC0/vm/golden").Template()
	for _, task := range []struct {
		name    string
		args    lab.Args
		changes bool
	}{
		{"by name alone", lab.Args{"name": "web", "hardware": lab.Args{"num_cpus": 1}}, false},
		{"a clone", lab.Args{
			"name": "clone-{{ (2 ** 60) | random }}", "datacenter": "DC0", "folder": "/DC0/vm/prod", "cluster": "DC0_C0", "template": "golden",
		}, true},
	} {
		args := vspherelab.ForPeer(server.Args()).With(task.args)
		took := play(t, Tasks{Python: vspherelab.PeerPython(t), Changes: task.changes}, *rounds,
			[]Task{{"settle.infra.vmware_guest", args}}, []Task{{"community.vmware.vmware_guest", args}})
		ours, peer := took[0], took[1]
		row(largeInventory+", "+task.name, ours.String(), peer.String(), fmt.Sprintf("%.1f×", peer.median()/ours.median()))
	}
}
