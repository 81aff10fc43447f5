package conformance

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	join(
		listingCase("vmware_vm_info", nil),
		listingCase("vmware_datastore_info", nil),
		listingCase("vmware_guest_find", lab.Args{"name": "golden"}),
	)
}

// listingCase lets all trials read one inventory, which none of them may change.
func listingCase(module string, args lab.Args) Case {
	vcenter := lab.Shared(startVCenter)
	return Case{
		Module: module, Name: "list", IsWrite: vspherelab.IsWrite, ViaProxy: vsphereViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			server := vcenter(t)
			return Trial{
				Args: server.Through(t, proxy).With(args), Secrets: []string{vspherelab.Password},
				State: func() string { return server.State(t, "/DC0/vm") },
			}
		},
	}
}
