// Package vmwarevminventory reads vSphere for the inventory plugin vmware_vm_inventory, which names the hosts and builds the groups.
package vmwarevminventory

import (
	"encoding/json"

	"settle/pkg/vsphere"
)

type result struct {
	VMs []*machine `json:"vms" doc:"The VMs that can be hosts."`
}

type machine struct {
	Label string `json:"label" doc:"The VM's name and id, for warnings."`
	// Variables are kept encoded, which takes a fraction of the memory of their maps.
	Variables json.RawMessage `json:"variables"`

	ref, parent vsphere.Ref
	// later are the variables that come from other objects, which are read after the VMs.
	later []variable
}

type variable struct {
	path  string
	value any
}

// Reader speaks the modules' protocol, and is no module: it is not in the catalog, so no task can name it.
var Reader = vsphere.Define(docs, inform)
