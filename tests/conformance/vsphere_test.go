package conformance

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	clone := guestCase("vmware_guest", "clone", false, lab.Args{
		"template": "golden", "hardware": lab.Args{"num_cpus": 2}, "networks": []lab.Args{{"name": "DC0_DVPG0", "ip": "192.0.2.5/24"}},
	})
	reconfigure := guestCase("vmware_guest", "reconfigure", true, lab.Args{"hardware": lab.Args{"num_cpus": 2}, "annotation": "new"})
	destroy := guestCase("vmware_guest", "destroy", true, lab.Args{"state": "absent"})
	join(clone, reconfigure, destroy, guestCase("vmware_guest_info", "summary", true, nil))

	limit := waitLimit.Seconds()
	joinWaits(
		guestWait("address", "tools_not_running", "Tools", lab.Args{"state": "poweredon", "wait_for_ip_address": true, "wait_for_ip_address_timeout": limit},
			func(*testing.T, *vspherelab.Server, vspherelab.Machine) {}),
		guestWait("customization", "customization_not_started", "customization",
			lab.Args{"state": "poweredon", "wait_for_customization": true, "wait_for_customization_timeout": limit},
			func(_ *testing.T, _ *vspherelab.Server, vm vspherelab.Machine) {
				vm.Set("config.tools.pendingCustomization", "package")
			}),
		guestWait("shutdown", "still_running", "shut down", lab.Args{"state": "shutdownguest", "state_change_timeout": limit},
			func(_ *testing.T, server *vspherelab.Server, vm vspherelab.Machine) {
				vm.Running().WithTools()
				server.Reset(func(vspherelab.Call) vspherelab.Fault { return vspherelab.Fault{Ignore: true} })
			}),
		guestWait("task", "task_timeout", "task-", lab.Args{"annotation": "new", "task_timeout": limit},
			func(_ *testing.T, server *vspherelab.Server, _ vspherelab.Machine) {
				server.Reset(func(vspherelab.Call) vspherelab.Fault { return vspherelab.Fault{Hold: make(chan struct{})} })
			}),
	)
}

func startVCenter(t lab.T) *vspherelab.Server {
	server := vspherelab.Start(t, vspherelab.Options{})
	server.AddVM(t, "/DC0/vm/golden").Template()
	return server
}

// guestWait gives each trial a server of its own, so its set-up may give that server a lasting fault.
func guestWait(name, cause, logged string, args lab.Args, setUp func(*testing.T, *vspherelab.Server, vspherelab.Machine)) Wait {
	prepare := func(t *testing.T, server *vspherelab.Server, vmPath string) (state func() string) {
		vm := server.AddVM(t, vmPath)
		setUp(t, server, vm)
		// The folder's state would wait for a task that is held for ever.
		return func() string {
			asked := slices.ContainsFunc(server.Writes(), func(call vspherelab.Call) bool { return call.Method == "ShutdownGuest" })
			return fmt.Sprint(vm.Describe(), " asked to shut down: ", asked)
		}
	}
	return Wait{Cause: cause, Lost: "api_unreachable", Logged: logged, Case: guestCaseFrom("vmware_guest", name, args, startVCenter, prepare)}
}

func vsphereViaProxy(proxy *url.URL) (lab.Args, []string) {
	return lab.Args{"proxy_host": proxy.Hostname(), "proxy_port": proxy.Port()}, nil
}

func guestCase(module, name string, exists bool, args lab.Args) Case {
	return guestCaseFrom(module, name, args, lab.Shared(startVCenter), func(t *testing.T, server *vspherelab.Server, vmPath string) (state func() string) {
		if exists {
			server.AddVM(t, vmPath)
		}
		return func() string { return server.State(t, path.Dir(vmPath)) }
	})
}

// guestCaseFrom gives each trial a folder of its own.
func guestCaseFrom(module, name string, args lab.Args, vcenter func(lab.T) *vspherelab.Server,
	setUp func(t *testing.T, server *vspherelab.Server, vmPath string) (state func() string)) Case {
	return Case{
		Module: module, Name: name, IsWrite: vspherelab.IsWrite, ViaProxy: vsphereViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			server, id := vcenter(t), rand.Text()
			folder := "/DC0/vm/" + id
			server.Folder(t, folder)
			state := setUp(t, server, folder+"/"+id)
			return Trial{
				Args:    server.Through(t, proxy).With(args, lab.Args{"folder": folder, "name": id}),
				Secrets: []string{vspherelab.Password},
				State:   func() string { return strings.ReplaceAll(state(), id, "NAME") },
			}
		},
	}
}
