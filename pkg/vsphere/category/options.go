package category

import (
	"errors"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/sendable"
	"settle/pkg/vsphere/internal/tagging"
)

type options struct {
	Name        string                    `option:"category_name,required" doc:"The category's name."`
	State       string                    `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description string                    `option:"category_description" default:"" doc:"Its description. An empty one leaves that of an existing category as it is."`
	Cardinality ansible.Defaulted[string] `option:"category_cardinality" default:"multiple" choices:"multiple,single" doc:"Whether an object may have several of its tags, or one. It is set when the category is created; a later difference is a warning."`
	Types       []string                  `option:"associable_object_types" choices:"All objects,Cluster,Content Library,Datacenter,Datastore,Datastore Cluster,Distributed Port Group,Distributed Switch,Folder,Host,Library item,Network,Host Network,Opaque Network,Resource Pool,vApp,Virtual Machine" doc:"The types of object that may have its tags. Left out, all may. They are set when the category is created; a later difference is a warning."`
	NewName     string                    `option:"new_category_name" doc:"The name that it should have, with state present. A category that has this name already counts as renamed, and a missing one is created with it."`
	vsphere.RESTConnection
}

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (o *options) Validate() error {
	if strings.TrimSpace(o.Name) == "" {
		return errors.New("category_name must not be empty")
	}
	if o.NewName != "" && strings.TrimSpace(o.NewName) == "" {
		return errors.New("new_category_name must not be blank")
	}
	return sendable.Check(o)
}

// Subject names the category in warnings and in the log.
func (o *options) Subject() string { return o.Name }

// apiTypes gives the types as community.vmware sends them, some with the API's namespace. It is never nil.
func (o *options) apiTypes() []string {
	byChoice := map[string][]string{
		"Cluster":                {tagging.Namespace + vsphere.KindCluster},
		"Content Library":        {"com.vmware.content.Library"},
		"Datacenter":             {vsphere.KindDatacenter},
		"Datastore":              {tagging.Namespace + vsphere.KindDatastore},
		"Datastore Cluster":      {tagging.Namespace + vsphere.KindPod},
		"Distributed Port Group": {vsphere.KindPortgroup},
		"Distributed Switch":     {vsphere.KindSwitch, vsphere.KindVMwareSwitch},
		"Folder":                 {tagging.Namespace + vsphere.KindFolder},
		"Host":                   {tagging.Namespace + vsphere.KindHost},
		"Host Network":           {"HostNetwork"},
		"Library item":           {tagging.Namespace + "com.vmware.content.library.Item"},
		"Network":                {vsphere.KindNetwork, "HostNetwork", vsphere.KindOpaque},
		"Opaque Network":         {vsphere.KindOpaque},
		"Resource Pool":          {vsphere.KindPool},
		"vApp":                   {vsphere.KindVApp},
		"Virtual Machine":        {vsphere.KindVM},
	}
	types := []string{}
	for choice, kinds := range byChoice {
		if slices.Contains(o.Types, choice) || slices.Contains(o.Types, allObjects) {
			types = append(types, kinds...)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

const allObjects = "All objects"
