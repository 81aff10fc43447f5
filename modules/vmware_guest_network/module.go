// Package vmwareguestnetwork is vmware_guest_network.
package vmwareguestnetwork

import (
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/nic"
)

type result struct {
	Info []nic.Facts          `json:"network_info,omitzero" returned:"when the VM was found" doc:"The NICs after the task, in the order of their addresses. In check mode, as they would be."`
	Data map[string]nic.Facts `json:"network_data,omitzero" returned:"with gather_network_info" doc:"The same NICs in the order of their units, under '0', '1' and so on."`
}

// Module is vmware_guest_network.
var Module = vm.Define(docs, manage)
