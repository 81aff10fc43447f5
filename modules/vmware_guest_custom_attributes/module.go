// Package vmwareguestcustomattributes is vmware_guest_custom_attributes.
package vmwareguestcustomattributes

import "settle/pkg/vsphere/vm"

type result struct {
	Attributes map[string]string `json:"custom_attributes,omitzero" masked:"true" returned:"when the VM was found" doc:"The attributes that the task has changed, or in check mode would, and their new values."`
}

// Module is vmware_guest_custom_attributes.
var Module = vm.Define(docs, manage, maskGivenSecrets)
