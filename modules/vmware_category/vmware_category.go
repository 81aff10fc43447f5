// Package vmwarecategory is vmware_category.
package vmwarecategory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/tagging"
)

// Module is vmware_category.
var Module = vsphere.Define(docs, manage)

type options struct {
	Name        string                    `option:"category_name,required" doc:"The category's name."`
	State       string                    `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description *string                   `option:"category_description" doc:"Its description. Left out, an existing category keeps its own. An empty one clears it."`
	Cardinality ansible.Defaulted[string] `option:"category_cardinality" default:"multiple" choices:"multiple,single" doc:"Whether an object may have several of its tags, or one. It is set when the category is created. If it is given and an existing category differs, the task fails."`
	Types       []string                  `option:"associable_object_types" choices:"All objects,Cluster,Content Library,Datacenter,Datastore,Datastore Cluster,Distributed Port Group,Distributed Switch,Folder,Host,Library item,Network,Host Network,Opaque Network,Resource Pool,vApp,Virtual Machine" doc:"The types of object that may have its tags. Left out, all may. They are set when the category is created. If they are given and an existing category differs, the task fails."`
	NewName     string                    `option:"new_category_name" doc:"The name that it should have, with state present. A category that has this name already counts as renamed, and a missing one is created with it."`
	vsphere.RESTConnection
}

type result struct {
	Category *outcome `json:"category_results,omitempty" returned:"on success, unless the category was absent already" doc:"The category."`
}

type outcome struct {
	ID      string `json:"category_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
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
		return errors.Join(masked.Refuse("category_description", *o.Description), controlchars.Check(o))
	}
	return controlchars.Check(o)
}

// Subject names the category in warnings and in the log.
func (o *options) Subject() string { return o.Name }

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	read := tagging.ReadCategories
	if want.State == "absent" {
		// Only the diff of a deletion needs the tags, to list those that are lost.
		read = tagging.ReadCatalog
	}
	done, err := tagging.CategoryService.Manage(ctx, s, read, want.plan)
	out.Category = (*outcome)(done)
	return err
}

func (o *options) plan(item *tagging.Item, catalog *tagging.Catalog) (plan.Plan, error) {
	name := cmp.Or(o.NewName, o.Name)
	current, renamed := catalog.CategoryNamed(o.Name), catalog.CategoryNamed(name)
	item.ID, item.Name = "", name
	switch {
	case o.State == "absent" && current == nil:
		return plan.Plan{}, nil
	case o.State == "absent":
		item.ID, item.Name = current.ID, current.Name
		return item.Delete(current.Name, map[string]any{"name": current.Name, "tags": tagsOf(current, catalog)}), nil
	case current == nil && renamed == nil:
		spec, shown := o.creation(name)
		return item.Create(name, spec, shown), nil
	case current != nil && renamed != nil && current != renamed:
		return plan.Plan{}, fmt.Errorf("cannot rename %s to %s, since another category has that name", o.Name, o.NewName)
	}
	current = cmp.Or(current, renamed)
	item.ID, item.Name = current.ID, current.Name
	var changes plan.Differences
	plan.Differs(&changes, "name", &name, current.Name)
	plan.Differs(&changes, "description", o.Description, current.Description)
	return item.Update(current.Name, changes), o.checkFixed(current)
}

// creation gives a new category as the API takes it, and as the diff shows it.
func (o *options) creation(name string) (spec, shown map[string]any) {
	description, cardinality, types := optional.ValueOr(o.Description, ""), o.Cardinality.Value, apiTypes(o.Types)
	return map[string]any{"name": name, "description": description, "cardinality": strings.ToUpper(cardinality), "associable_types": types},
		map[string]any{"name": name, "description": description, "cardinality": cardinality, "types": tagging.PlainTypes(types)}
}

func tagsOf(category *tagging.Category, catalog *tagging.Catalog) []string {
	names := []string{}
	for _, tag := range catalog.Tags {
		if tag.Category.ID == category.ID {
			names = append(names, tag.Name)
		}
	}
	return names
}

// checkFixed refuses a difference in what only a new category takes. vCenter could widen both, but could never narrow them again.
func (o *options) checkFixed(current *tagging.Category) error {
	var problems []error
	if has := strings.ToLower(current.Cardinality); o.Cardinality.Given && o.Cardinality.Value != has {
		problems = append(problems, fmt.Errorf("category_cardinality is %s, but the category %s has %s, and only a new category takes another. "+
			"To keep the category as it is, give category_cardinality: %[3]s", o.Cardinality.Value, current.Name, has))
	}
	if types := tagging.PlainTypes(current.AssociableTypes); len(o.Types) > 0 && !meets(types, o.Types) {
		problems = append(problems, fmt.Errorf("associable_object_types differs from the category %s, which is for %s, "+
			"and only a new category takes others. To keep the category as it is, leave associable_object_types out",
			current.Name, cmp.Or(phrase.List(types), "all objects")))
	}
	return errors.Join(problems...)
}
