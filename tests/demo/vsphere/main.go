// Command vmware runs the vSphere example playbook against govmomi's simulator on loopback.
package main

import (
	"fmt"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func main() {
	lab.Run(func(t lab.T) {
		fmt.Println("== Starting the vCenter simulator, with one template")
		server := vspherelab.Start(t, vspherelab.Options{})
		server.AddVM(t, "/DC0/vm/templates/debian").Template()
		server.Folder(t, "/DC0/vm/examples")
		fmt.Println("== It is set to clone example-web slowly, and to fail the first power-on of example-db")
		server.Reset(func(call vspherelab.Call) (fault vspherelab.Fault) {
			if call.Method == "CloneVM_Task" && server.Find(t, "/DC0/vm/examples/example-web") == nil {
				fault.Hold = slowly(t, server)
			}
			if call.Method == "PowerOnVM_Task" && server.Find(t, "/DC0/vm/examples/example-db") != nil {
				server.Reset(nil)
				fault.Fail = "The host does not have enough memory to start the virtual machine."
			}
			return fault
		})
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.vmware_guests", Flags: []string{"--diff"},
			Vars: lab.Args{"vcenter": server.Args(), "datacenter": "DC0", "cluster": "DC0_C0", "folder": "examples", "template": "debian"},
		}, nil)
	})
}

// slowly holds the running task for long enough to show two lines of progress.
func slowly(t lab.T, server *vspherelab.Server) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, percent := range []int32{45, 90} {
			server.SetProgress(t, percent)
			time.Sleep(4 * time.Second)
		}
	}()
	return done
}
