// Package vmwareguestfind is vmware_guest_find.
package vmwareguestfind

import "settle/pkg/vsphere"

type result struct {
	Folders []string `json:"folders,omitempty" returned:"when a VM matches" doc:"The path of the folder of each VM that matches, such as /DC1/vm/prod. For a VM in a vApp it ends in the vApp."`
}

// Module is vmware_guest_find.
var Module = vsphere.Define(docs, inform)
