package vmwaretag

import (
	"fmt"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere/tagging"
)

func plan(want *options, catalog *tagging.Catalog) (tagging.Edit, error) {
	category, err := findCategory(want, catalog)
	if ansible.IsMissing(err) && want.State == "absent" {
		return tagging.Edit{Warnings: []string{fmt.Sprintf("Nothing is deleted, since %v.", err)}}, nil
	}
	if err != nil {
		return tagging.Edit{}, err
	}
	return planIn(category, want, catalog), nil
}

func planIn(category *tagging.Category, want *options, catalog *tagging.Catalog) tagging.Edit {
	edit := tagging.Edit{Target: category.Name + ":" + want.Name}
	var current *tagging.Tag
	if at := slices.IndexFunc(catalog.Tags, func(tag *tagging.Tag) bool { return tag.Category.ID == category.ID && tag.Name == want.Name }); at >= 0 {
		current, edit.ID = catalog.Tags[at], catalog.Tags[at].ID
	}
	existing := func(description string) map[string]any {
		return map[string]any{"state": "present", "category": category.Name, "name": want.Name, "description": description}
	}
	switch description := optional.ValueOr(want.Description, ""); {
	case current == nil && want.State == "absent":
	case current == nil:
		edit.Op, edit.Before, edit.After = tagging.OpCreate, map[string]any{"state": "absent"}, existing(description)
		edit.Spec = map[string]any{"name": want.Name, "description": description, "category_id": category.ID}
	case want.State == "absent":
		edit.Op, edit.Before, edit.After = tagging.OpDelete, existing(current.Description), map[string]any{"state": "absent"}
	case want.Description != nil && current.Description != description:
		edit.Spec = map[string]any{"description": description}
		edit.Op, edit.Before, edit.After = tagging.OpUpdate, map[string]any{"description": current.Description}, edit.Spec
	}
	return edit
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
