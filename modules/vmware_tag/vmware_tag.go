// Package vmwaretag is vmware_tag.
package vmwaretag

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/tagging"
)

// Module is vmware_tag.
var Module = vsphere.Define(docs, manage, requireCategory)

type options struct {
	Name         string  `option:"tag_name,required" aliases:"tag,name" doc:"The tag's name."`
	State        string  `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description  *string `option:"tag_description" aliases:"description" doc:"Its description. Left out, an existing tag keeps its own. An empty one clears it."`
	CategoryName string  `option:"category_name" aliases:"category" or:"category_id" excludes:"category_id" doc:"The name of its category."`
	CategoryID   *string `option:"category_id" doc:"The id of its category, as vmware_category returns it. In check mode it may be empty, as that of a category that would be created is."`
	vsphere.RESTConnection
}

type result struct {
	Tag *outcome `json:"tag_status,omitempty" returned:"on success, unless the tag was absent already" doc:"The tag."`
}

type outcome struct {
	ID      string `json:"tag_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
}

var errNoCategory = errors.New("one of category_name, category_id must not be empty")

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (o *options) Validate() error {
	if strings.TrimSpace(o.Name) == "" {
		return errors.New("tag_name must not be empty")
	}
	if o.CategoryID == nil && strings.TrimSpace(o.CategoryName) == "" {
		return errNoCategory
	}
	if o.State == "present" && o.Description != nil {
		return errors.Join(masked.Refuse("tag_description", *o.Description), controlchars.Check(o))
	}
	return controlchars.Check(o)
}

// category is the category's name or its id, whichever is given.
func (o *options) category() string {
	return o.CategoryName + strings.TrimSpace(optional.ValueOr(o.CategoryID, ""))
}

// Subject names the tag in warnings and in the log.
func (o *options) Subject() string { return o.Name }

func requireCategory(run *ansible.Run, want *options, _ *result) error {
	// Only check mode gives a category an empty id.
	if want.category() == "" && !run.CheckMode {
		return ansible.Fail(ansible.OpArgs, errNoCategory)
	}
	return nil
}

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	done, err := tagging.TagService.Manage(ctx, s, tagging.ReadCatalog, want.plan)
	out.Tag = (*outcome)(done)
	return err
}

func (o *options) plan(item *tagging.Item, catalog *tagging.Catalog) (planned plan.Plan, err error) {
	item.ID, item.Name = "", o.Name
	category, err := findCategory(o, catalog)
	switch err = ansible.Fail(ansible.OpLookup, err); {
	case err == nil:
		return o.planIn(category, item, catalog), nil
	case !ansible.IsMissing(err):
		return planned, err
	case o.State == "absent":
		planned.Warn("Nothing is deleted, since %v.", err)
	default:
		planned = o.planIn(&tagging.Category{Name: o.category()}, item, catalog)
		planned.Missing = err
	}
	return planned, nil
}

func (o *options) planIn(category *tagging.Category, item *tagging.Item, catalog *tagging.Catalog) plan.Plan {
	target := category.Name + ":" + o.Name
	shown := func(description string) map[string]any {
		return map[string]any{"category": category.Name, "name": o.Name, "description": description}
	}
	current := lists.First(catalog.Tags, func(tag *tagging.Tag) bool { return tag.Category.ID == category.ID && tag.Name == o.Name })
	switch description := optional.ValueOr(o.Description, ""); {
	case current == nil && o.State == "absent":
		return plan.Plan{}
	case current == nil:
		return item.Create(target, map[string]any{"name": o.Name, "description": description, "category_id": category.ID}, shown(description))
	}
	item.ID = current.ID
	if o.State == "absent" {
		return item.Delete(target, shown(current.Description))
	}
	var changes plan.Differences
	plan.Differs(&changes, "description", o.Description, current.Description)
	return item.Update(target, changes)
}

func findCategory(want *options, catalog *tagging.Catalog) (*tagging.Category, error) {
	given, byID := want.category(), want.CategoryID != nil
	var names []string
	for i, category := range catalog.Categories {
		if byID && category.ID == given || !byID && category.Name == given {
			return &catalog.Categories[i], nil
		}
		names = append(names, category.Name)
	}
	hint := phrase.HintAt(phrase.Misspelt(given, names)).Aside()
	switch {
	case given == "":
		return nil, ansible.Missing(errNoCategory)
	case slices.Contains(names, given):
		return nil, fmt.Errorf("no category has the id %q, which is a name and goes in category_name", given)
	case slices.ContainsFunc(catalog.Categories, func(category tagging.Category) bool { return category.ID == given }):
		return nil, fmt.Errorf("no category has the name %q, which is an id and goes in category_id", given)
	case len(names) == 0:
		hint = "; this user sees none at all, and needs a global permission to see them"
	}
	return nil, ansible.Missing(fmt.Errorf("there is no category %q%s", given, hint))
}
