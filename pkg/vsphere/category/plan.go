package category

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/phrase"
	"settle/pkg/vsphere/internal/tagging"
)

func plan(want *options, catalog *tagging.Catalog) (tagging.Edit, error) {
	current, renamed := catalog.CategoryNamed(want.Name), catalog.CategoryNamed(cmp.Or(want.NewName, want.Name))
	switch {
	case want.State == "absent":
		return planDeletion(current, catalog), nil
	case current == nil && renamed == nil:
		return planCreation(want), nil
	case current != nil && renamed != nil && current != renamed:
		return tagging.Edit{}, fmt.Errorf("cannot rename %s to %s, since another category has that name", want.Name, want.NewName)
	}
	return planUpdate(want, cmp.Or(current, renamed)), nil
}

func planCreation(want *options) tagging.Edit {
	name, types := cmp.Or(want.NewName, want.Name), want.apiTypes()
	return tagging.Edit{
		Op: tagging.OpCreate, Target: name,
		Spec:   map[string]any{"name": name, "description": want.Description, "cardinality": strings.ToUpper(want.Cardinality.Value), "associable_types": types},
		Before: map[string]any{"state": "absent"},
		After: map[string]any{
			"state": "present", "name": name, "description": want.Description, "cardinality": want.Cardinality.Value, "types": tagging.PlainTypes(types),
		},
	}
}

func planDeletion(current *tagging.Category, catalog *tagging.Catalog) tagging.Edit {
	if current == nil {
		return tagging.Edit{}
	}
	lost := []string{}
	for _, tag := range catalog.Tags {
		if tag.Category.ID == current.ID {
			lost = append(lost, tag.Name)
		}
	}
	return tagging.Edit{
		Op: tagging.OpDelete, Target: current.Name, ID: current.ID,
		Before: map[string]any{"state": "present", "name": current.Name, "tags": lost}, After: map[string]any{"state": "absent"},
	}
}

func planUpdate(want *options, current *tagging.Category) tagging.Edit {
	edit := tagging.Edit{Target: current.Name, ID: current.ID, Before: map[string]any{}, After: map[string]any{}, Warnings: driftOf(want, current)}
	change := func(field, now, wanted string) {
		if wanted != "" && wanted != now {
			edit.Op, edit.Before[field], edit.After[field] = tagging.OpUpdate, now, wanted
		}
	}
	change("name", current.Name, want.NewName)
	change("description", current.Description, want.Description)
	edit.Spec = edit.After
	return edit
}

// driftOf warns of what only a new category takes. vCenter could widen both, but could never narrow them again.
func driftOf(want *options, current *tagging.Category) (warnings []string) {
	if want.Cardinality.Given && !strings.EqualFold(want.Cardinality.Value, current.Cardinality) {
		warnings = append(warnings, fmt.Sprintf("The cardinality is %s and stays so, since category_cardinality applies only to a new category.", strings.ToLower(current.Cardinality)))
	}
	types := tagging.PlainTypes(current.AssociableTypes)
	takesAll := len(types) == 0 && slices.Contains(want.Types, allObjects)
	if len(want.Types) > 0 && !takesAll && !slices.Equal(types, tagging.PlainTypes(want.apiTypes())) {
		warnings = append(warnings, fmt.Sprintf("The category is for %s and stays so, since associable_object_types applies only to a new category.", cmp.Or(phrase.List(types), "all objects")))
	}
	return warnings
}
