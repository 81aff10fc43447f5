package vmwarecategory

import (
	"cmp"
	"fmt"
	"strings"

	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/change"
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
	current = cmp.Or(current, renamed)
	if err := checkFixed(want, current); err != nil {
		return tagging.Edit{}, err
	}
	return planUpdate(want, current), nil
}

func planCreation(want *options) tagging.Edit {
	name, description, types := cmp.Or(want.NewName, want.Name), optional.ValueOr(want.Description, ""), apiTypes(want.Types)
	return tagging.Edit{
		Op: tagging.OpCreate, Target: name,
		Spec:   map[string]any{"name": name, "description": description, "cardinality": strings.ToUpper(want.Cardinality.Value), "associable_types": types},
		Before: map[string]any{"state": "absent"},
		After: map[string]any{
			"state": "present", "name": name, "description": description, "cardinality": want.Cardinality.Value, "types": tagging.PlainTypes(types),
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
	edit := tagging.Edit{Target: current.Name, ID: current.ID, Before: map[string]any{}, After: map[string]any{}}
	compare := func(field, now, wanted string) {
		if wanted != now {
			edit.Op, edit.Before[field], edit.After[field] = tagging.OpUpdate, now, wanted
		}
	}
	compare("name", current.Name, cmp.Or(want.NewName, current.Name))
	compare("description", current.Description, optional.ValueOr(want.Description, current.Description))
	edit.Spec = edit.After
	return edit
}

// checkFixed refuses a difference in what only a new category takes. vCenter could widen both, but could never narrow them again.
func checkFixed(want *options, current *tagging.Category) error {
	var set change.Set
	if has := strings.ToLower(current.Cardinality); want.Cardinality.Given && want.Cardinality.Value != has {
		set.Refuse("category_cardinality", "is %s, but the category %s has %s, and only a new category takes another. "+
			"To keep the category as it is, give category_cardinality: %[3]s", want.Cardinality.Value, current.Name, has)
	}
	if types := tagging.PlainTypes(current.AssociableTypes); len(want.Types) > 0 && !meets(types, want.Types) {
		set.Refuse("associable_object_types", "differs from the category %s, which is for %s, and only a new category takes others. "+
			"To keep the category as it is, leave associable_object_types out", current.Name, cmp.Or(phrase.List(types), "all objects"))
	}
	return set.Err()
}
