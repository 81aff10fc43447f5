package conformance

import (
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	clone := guestCase("vmware_guest", "clone", false, lab.Args{
		"template": "golden", "hardware": lab.Args{"num_cpus": 2}, "networks": []lab.Args{{"name": "DC0_DVPG0", "ip": "192.0.2.5/24"}},
	})
	clone.Contended = "already exists"
	reconfigure := guestCase("vmware_guest", "reconfigure", true, lab.Args{"hardware": lab.Args{"num_cpus": 2}, "annotation": "new"})
	destroy := guestCase("vmware_guest", "destroy", true, lab.Args{"state": "absent"})
	join(clone, reconfigure, destroy, guestCase("vmware_guest_info", "summary", true, nil))

	limit := waitLimit.Seconds()
	address := guestCase("vmware_guest", "address", true, lab.Args{"state": "poweredon", "wait_for_ip_address": true, "wait_for_ip_address_timeout": limit})
	joinWaits(Wait{Case: address, Cause: "tools_not_running", Lost: "api_unreachable"})
}

func vsphereViaProxy(proxy *url.URL) (lab.Args, []string) {
	return lab.Args{"proxy_host": proxy.Hostname(), "proxy_port": proxy.Port()}, nil
}

// guestCase gives each trial a folder of its own.
func guestCase(module, name string, exists bool, args lab.Args) Case {
	vcenter := lab.Shared(func(t lab.T) *vspherelab.Server {
		server := vspherelab.Start(t, vspherelab.Options{})
		server.AddVM(t, "/DC0/vm/golden").Template()
		return server
	})
	return Case{
		Module: module, Name: name, IsWrite: vspherelab.IsWrite, ViaProxy: vsphereViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			server, id := vcenter(t), rand.Text()
			folder := "/DC0/vm/" + id
			server.Folder(t, folder)
			if exists {
				server.AddVM(t, folder+"/"+id)
			}
			return Trial{
				Args:    server.Through(t, proxy).With(args, lab.Args{"folder": folder, "name": id}),
				Secrets: []string{vspherelab.Password},
				State:   func() string { return strings.ReplaceAll(server.State(t, folder), id, "NAME") },
			}
		},
	}
}
