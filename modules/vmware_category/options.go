package vmwarecategory

import (
	"errors"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/sendable"
	"settle/pkg/vsphere/vm/settings"
)

type options struct {
	Name        string                    `option:"category_name,required" doc:"The category's name."`
	State       string                    `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description *string                   `option:"category_description" doc:"Its description. Left out, an existing category keeps its own. An empty one clears it."`
	Cardinality ansible.Defaulted[string] `option:"category_cardinality" default:"multiple" choices:"multiple,single" doc:"Whether an object may have several of its tags, or one. It is set when the category is created. If it is given and an existing category differs, the task fails."`
	Types       []string                  `option:"associable_object_types" choices:"All objects,Cluster,Content Library,Datacenter,Datastore,Datastore Cluster,Distributed Port Group,Distributed Switch,Folder,Host,Library item,Network,Host Network,Opaque Network,Resource Pool,vApp,Virtual Machine" doc:"The types of object that may have its tags. Left out, all may. They are set when the category is created. If they are given and an existing category differs, the task fails."`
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
	if o.State == "present" && o.Description != nil {
		return errors.Join(settings.RefuseMask("category_description", *o.Description), sendable.Check(o))
	}
	return sendable.Check(o)
}

// Subject names the category in warnings and in the log.
func (o *options) Subject() string { return o.Name }
