package tag

import (
	"fmt"
	"slices"

	"settle/pkg/vsphere/internal/tagging"
)

func plan(want *options, catalog *tagging.Catalog) (tagging.Edit, error) {
	category, err := findCategory(want, catalog)
	if err != nil && want.State == "absent" {
		return tagging.Edit{Warnings: []string{fmt.Sprintf("Nothing is deleted, since %v.", err)}}, nil
	}
	if err != nil {
		return tagging.Edit{}, err
	}
	edit := tagging.Edit{Target: category.Name + ":" + want.Name}
	var current *tagging.Tag
	if at := slices.IndexFunc(catalog.Tags, func(tag *tagging.Tag) bool { return tag.Category.ID == category.ID && tag.Name == want.Name }); at >= 0 {
		current, edit.ID = catalog.Tags[at], catalog.Tags[at].ID
	}
	existing := func(description string) map[string]any {
		return map[string]any{"state": "present", "category": category.Name, "name": want.Name, "description": description}
	}
	switch {
	case current == nil && want.State == "absent":
	case current == nil:
		edit.Op, edit.Before, edit.After = tagging.OpCreate, map[string]any{"state": "absent"}, existing(want.Description)
		edit.Spec = map[string]any{"name": want.Name, "description": want.Description, "category_id": category.ID}
	case want.State == "absent":
		edit.Op, edit.Before, edit.After = tagging.OpDelete, existing(current.Description), map[string]any{"state": "absent"}
	case current.Description != want.Description:
		edit.Spec = map[string]any{"description": want.Description}
		edit.Op, edit.Before, edit.After = tagging.OpUpdate, map[string]any{"description": current.Description}, edit.Spec
	}
	return edit, nil
}

func findCategory(want *options, catalog *tagging.Catalog) (*tagging.Category, error) {
	var names []string
	for i, category := range catalog.Categories {
		if category.ID == want.CategoryID || category.Name == want.CategoryName {
			return &catalog.Categories[i], nil
		}
		names = append(names, category.Name)
	}
	given := want.CategoryName + want.CategoryID
	if len(names) == 0 {
		return nil, fmt.Errorf("there is no category %q; this user sees none at all, and needs a global permission to see them", given)
	}
	if want.CategoryID != "" && slices.Contains(names, given) {
		return nil, fmt.Errorf("no category has the id %q, which is a name and goes in category_name", given)
	}
	return nil, fmt.Errorf("there is no category %q%s", given, tagging.Suggest(given, names))
}
