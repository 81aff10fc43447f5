// Package vmwaredeployovf is vmware_deploy_ovf.
package vmwaredeployovf

import (
	"encoding/json"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

// Module is vmware_deploy_ovf.
var Module = vsphere.Define(docs, manage, maskGivenSecrets)

type result struct {
	Instance *instance `json:"instance,omitempty" returned:"when there is a VM" doc:"The VM after the task. For one that check mode would make, only hw_name."`
}

// instance is a VM, or the name of one that is only planned.
type instance struct {
	vm.Instance
	planned bool
}

// MarshalJSON leaves out what is not known of a planned VM.
func (i *instance) MarshalJSON() ([]byte, error) {
	if i.planned {
		return json.Marshal(map[string]string{"hw_name": i.Name})
	}
	return i.Instance.MarshalJSON()
}
