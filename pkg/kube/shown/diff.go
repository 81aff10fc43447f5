package shown

import (
	"reflect"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
)

// Differs reports whether a write, or its dry run, has made after of before. It ignores what the server and the
// controllers keep: resourceVersion, generation, managedFields, and a status that others have written meanwhile.
func Differs(before, after kube.Object) bool {
	was, is := compared(before, after)
	for _, tree := range []jsontree.Tree{was, is} {
		metadata, _ := tree["metadata"].(jsontree.Tree)
		delete(metadata, "resourceVersion")
		delete(metadata, "generation")
	}
	return !reflect.DeepEqual(was, is)
}

func compared(before, after kube.Object) (was, is jsontree.Tree) {
	was, is = before.Tree(), after.Tree()
	// A kind with no status subresource takes its status from any write, which then counts as a new generation.
	const generation = "metadata.generation"
	ownStatus := before.ResourceVersion() == after.ResourceVersion() ||
		before.Text(generation) != after.Text(generation) && reflect.DeepEqual(was["spec"], is["spec"])
	for _, tree := range []jsontree.Tree{was, is} {
		metadata, _ := tree["metadata"].(jsontree.Tree)
		delete(metadata, "managedFields")
		if !ownStatus {
			delete(tree, "status")
		}
	}
	return was, is
}

// Diff gives the keys in which two states of an object differ, or the zero Change if Differs is false. Either may not
// exist. Secrets are masked in it already, so it may stand anywhere in a result.
func (h Hiding) Diff(run *ansible.Run, before, after kube.Object) jsontree.Change {
	if !Differs(before, after) {
		return jsontree.Change{}
	}
	was, is := compared(before, after)
	Learn(run, was, is)
	if IsSecret(was) || IsSecret(is) {
		was, is = screen(was, is, " (before)"), screen(is, was, " (after)")
	}
	// Hiding comes first, since an index counts in the whole list.
	visible := func(tree jsontree.Tree) jsontree.Tree { return kube.Parse(h.Object(kube.ObjectOf(tree)).text).Tree() }
	was, is = differingKeys(visible(was), visible(is))
	maskTexts(run, was)
	maskTexts(run, is)
	return jsontree.Change{Before: was, After: is}
}

// SetDiff makes a change the task's diff, unless it is the zero Change.
func SetDiff(run *ansible.Run, change jsontree.Change) {
	if change.Before != nil {
		run.SetDiff(change.Before, change.After)
	}
}

func differingKeys(before, after jsontree.Tree) (was, is jsontree.Tree) {
	was, is = jsontree.Tree{}, jsontree.Tree{}
	for key, value := range after {
		if _, had := before[key]; !had {
			is[key] = value
		}
	}
	for key, old := range before {
		switch value, has := after[key]; {
		case !has:
			was[key] = old
		case !reflect.DeepEqual(old, value):
			was[key], is[key] = differingParts(key, old, value)
		}
	}
	return was, is
}

func differingParts(key string, before, after any) (was, is any) {
	switch before := before.(type) {
	case jsontree.Tree:
		if after, same := after.(jsontree.Tree); same {
			return differingKeys(before, after)
		}
	case []any:
		after, _ := after.([]any)
		for _, id := range identifiers(key) {
			if was, is := differingItems(id, before, after); len(was)+len(is) > 0 {
				return was, is
			}
		}
	}
	return before, after
}

// identifiers are the keys that may tell the items of a list apart.
func identifiers(list string) []string {
	switch list {
	case "containers", "initContainers", "ephemeralContainers", "volumes", "imagePullSecrets", "env", "secrets", "webhooks":
		return []string{"name"}
	case "volumeMounts":
		return []string{"mountPath"}
	case "volumeDevices":
		return []string{"devicePath"}
	case "ports":
		return []string{"containerPort", "port"}
	}
	return nil
}

// differingItems gives nothing if id does not tell the items apart, or if only their order differs.
func differingItems(id string, before, after []any) (was, is []any) {
	old, current := byIdentifier(id, before), byIdentifier(id, after)
	if len(old) != len(before) || len(current) != len(after) || after == nil {
		return nil, nil
	}
	was, is = []any{}, []any{}
	for _, item := range before {
		name := item.(jsontree.Tree)[id]
		switch now, stays := current[name]; {
		case !stays:
			was = append(was, item)
		case !reflect.DeepEqual(old[name], now):
			left, right := differingKeys(old[name], now)
			left[id], right[id] = name, name
			was, is = append(was, left), append(is, right)
		}
	}
	added := slices.DeleteFunc(slices.Clone(after), func(item any) bool { return old[item.(jsontree.Tree)[id]] != nil })
	return was, append(is, added...)
}

func byIdentifier(id string, items []any) map[any]jsontree.Tree {
	found := map[any]jsontree.Tree{}
	for _, item := range items {
		fields, _ := item.(jsontree.Tree)
		switch name := fields[id].(type) {
		case string, int64:
			found[name] = fields
		}
	}
	return found
}

// maskTexts works in place.
func maskTexts(run *ansible.Run, value any) any {
	switch value := value.(type) {
	case string:
		return run.Shown(value)
	case jsontree.Tree:
		for key, member := range value {
			value[key] = maskTexts(run, member)
		}
	case []any:
		for i, item := range value {
			value[i] = maskTexts(run, item)
		}
	}
	return value
}
