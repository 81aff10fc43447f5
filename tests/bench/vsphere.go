package main

import (
	"time"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	comparisons = append(comparisons,
		Comparison{Name: "vmware_guest, 1,000 VMs", Target: 22, Start: guestTasks},
		Comparison{Name: "vmware_guest, 1,000 VMs, 20 ms added per request", Target: 30, Latency: 20 * time.Millisecond, Start: guestTasks},
	)
	waits = append(waits, Wait{Name: "vmware_guest: a task", Start: taskWait}, Wait{Name: "vmware_guest: an IP address", Start: addressWait})
	scales = append(scales,
		Scale{Name: "vmware_guest, 10,000 VMs, by folder and name", Module: "vmware_guest", Start: manyVMs(nil)},
		Scale{Name: "vmware_guest, 10,000 VMs, by name alone", Module: "vmware_guest", Start: manyVMs(lab.Args{"folder": nil, "datacenter": nil})},
	)
}

const benchVM = "/DC0/vm/prod/web"

var unchangedGuest = lab.Args{
	"datacenter": "DC0", "folder": "/DC0/vm/prod", "name": "web", "hardware": lab.Args{"num_cpus": 1, "memory_mb": 512},
	"disk": []lab.Args{{"size_gb": 1}}, "networks": []lab.Args{{"name": "VM Network"}},
}

func vcenterOf(t lab.T, options vspherelab.Options, vms int) *vspherelab.Server {
	server := vspherelab.Start(t, options)
	server.Crowd(t, server.AddVM(t, benchVM), "/DC0/vm/prod", vms-1)
	return server
}

func guestTasks(t lab.T) func(*lab.Proxy) Tasks {
	server := vcenterOf(t, vspherelab.Options{ForPeer: true}, 1000)
	return func(proxy *lab.Proxy) Tasks {
		connection := server.Args()
		if proxy != nil {
			connection = server.Through(t, proxy)
		}
		args := vspherelab.ForPeer(connection).With(unchangedGuest)
		return Tasks{Ours: Task{"vmware_guest", args}, Peer: []Task{{"community.vmware.vmware_guest", args}}, Python: vspherelab.PeerPython(t)}
	}
}

func manyVMs(args lab.Args) func(lab.T) lab.Args {
	return func(t lab.T) lab.Args {
		return vcenterOf(t, vspherelab.Options{}, 10_000).Args().With(unchangedGuest, args)
	}
}

// timeGuestWait starts the module, calls end once it sits in a long poll, and times the rest of its run.
func timeGuestWait(t lab.T, args lab.Args, end func()) time.Duration {
	finish := startWaiting(t, "vmware_guest", args.With(lab.Args{"name": "web"}), "WaitForUpdatesEx", 2)
	end()
	return finish()
}

func taskWait(t lab.T) func() time.Duration {
	server := vcenterOf(t, vspherelab.Options{}, 1)
	return func() time.Duration {
		held := make(chan struct{})
		server.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Hold: held}))
		return timeGuestWait(t, server.Args().With(lab.Args{"annotation": time.Now().String()}), func() { close(held) })
	}
}

func addressWait(t lab.T) func() time.Duration {
	server := vcenterOf(t, vspherelab.Options{}, 1)
	vm := server.VM(t, benchVM).Running()
	return func() time.Duration {
		vm.Set("guest.ipAddress", "")
		return timeGuestWait(t, server.Args().With(lab.Args{"wait_for_ip_address": true}), func() { vm.Set("guest.ipAddress", "192.0.2.7") })
	}
}
