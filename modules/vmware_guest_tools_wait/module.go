// Package vmwareguesttoolswait is vmware_guest_tools_wait.
package vmwareguesttoolswait

import "settle/pkg/vsphere/vm"

type result struct {
	Instance *vm.Instance `json:"instance,omitempty" returned:"when the VM was found" doc:"The VM at the end of the wait."`
}

// Module is vmware_guest_tools_wait.
var Module = vm.Define(docs, inform)
