// Package vmwarevminventory reads vSphere for the inventory plugin vmware_vm_inventory, which names the hosts and builds the groups.
package vmwarevminventory

import (
	"encoding/json"
	"errors"

	"settle/pkg/vsphere"
)

// options are those of the plugin that decide what is read. The plugin has the defaults and the users' documentation.
type options struct {
	Properties    []string         `option:"properties" doc:"The properties of each VM."`
	Subproperties []subproperty    `option:"subproperties" doc:"Paths below a property, which may lead through references."`
	Resources     []map[string]any `option:"resources" doc:"Where to look."`
	WithPath      bool             `option:"with_path" doc:"Add the variable path."`
	WithTags      bool             `option:"with_tags" doc:"Add the variables tags, categories and tag_category."`
	Strict        bool             `option:"strict" doc:"Fail for a name in resources that matches nothing."`
	vsphere.Connection

	plan   plan
	scopes []scope
}

type subproperty struct {
	Property    string   `option:"property,required" doc:"A property of the VM."`
	Subelements []string `option:"subelements" doc:"Paths below it."`
}

// Validate makes the plan, so that bad input fails before the login.
func (o *options) Validate() error {
	var badProperties, badResources error
	o.plan, badProperties = planFor(o)
	o.scopes, badResources = readScopes(o.Resources)
	return errors.Join(badProperties, badResources)
}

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
