package merge

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/jsontree"
)

// Lists says how a patch treats the lists that have keys.
type Lists bool

// A JSON merge patch replaces every list, and a strategic one merges by key.
const (
	Replaced Lists = false
	ByKey    Lists = true
)

// Covers reports that a patch certainly leaves live as it is. If it does not, only the server can tell, which may
// spell a value in its own way or add defaults.
func (s Schema) Covers(live, patch jsontree.Tree, lists Lists) bool {
	return s.covers("", live, patch, lists)
}

func (s Schema) covers(path string, have, want any, lists Lists) bool {
	switch want := want.(type) {
	case tree:
		// This is the one object that a strategic merge replaces whole.
		if lists == ByKey && s.kind+path == "policy/PodDisruptionBudget.spec.selector" {
			break
		}
		fields, isObject := have.(tree)
		for name, value := range want {
			if !s.covers(path+"."+name, fields[name], value, lists) || value == nil && isDirective(name) {
				return false
			}
		}
		return isObject || have == nil && isMetadataMap(path)
	case []any:
		// Custom kinds have metadata too, and their lists are replaced.
		if key, keyed := s.keyAt(path); keyed && lists == ByKey && !strings.HasPrefix(path, ".metadata.") {
			return s.coversItems(path, key, asList(have), want)
		}
	}
	return reflect.DeepEqual(have, want)
}

// coversItems minds the order, since a strategic merge puts the items that it names into its own.
func (s Schema) coversItems(path string, key listKey, have, want []any) bool {
	ids, _ := key.index(want)
	_, places := key.index(have)
	previous := -1
	for i, id := range ids {
		place, there := places[id]
		if !there || place < previous || !s.covers(path, have[place], want[i], ByKey) {
			return false
		}
		previous = place
	}
	return true
}

func isDirective(name string) bool { return strings.HasPrefix(name, "$") }

func isMetadataMap(path string) bool {
	return strings.HasSuffix(path, ".metadata.labels") || strings.HasSuffix(path, ".metadata.annotations")
}

// Predict gives what a patch would make of live, without the server's defaults.
func (s Schema) Predict(live, patch jsontree.Tree, lists Lists) jsontree.Tree {
	return threeWay{s, lists}.object("", nil, patch, live)
}

// WithoutNulls gives a copy that lacks what a patch would remove, within lists too.
func WithoutNulls(definition jsontree.Tree) jsontree.Tree { return asTree(withoutNulls(definition)) }

func withoutNulls(value any) any {
	switch value := value.(type) {
	case tree:
		fields := tree{}
		for name, field := range value {
			set(fields, name, withoutNulls(field))
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withoutNulls(item)
		}
		return items
	}
	return value
}

// ConfusesServer reports a patch that the server's strategic merge gets wrong. That takes port 53 over TCP and over UDP
// for one item, and answers 500 to an item with no key. A patch with directives, which only it knows, never counts.
func (s Schema) ConfusesServer(live, patch jsontree.Tree) bool {
	return s.confuses("", live, patch) && !directs(patch)
}

func (s Schema) confuses(path string, live, patch tree) bool {
	for name, value := range patch {
		at := path + "." + name
		if s.confuses(at, asTree(live[name]), asTree(value)) {
			return true
		}
		want, have := asList(value), asList(live[name])
		key, keyed := s.keyAt(at)
		if !keyed || key.field == "" || want == nil {
			continue
		}
		if key.isAmbiguous(want) || key.isAmbiguous(have) {
			return true
		}
		for i, old := range key.counterparts(want, have) {
			if s.confuses(at, asTree(old), asTree(want[i])) {
				return true
			}
		}
	}
	return false
}

func (k listKey) isAmbiguous(items []any) bool {
	ids, _ := listKey{field: k.field}.index(items)
	return slices.ContainsFunc(ids, func(id identity) bool { return id.occurrence > 0 || id.key == "" })
}

func directs(value any) bool {
	for name, member := range asTree(value) {
		if isDirective(name) || directs(member) {
			return true
		}
	}
	return slices.ContainsFunc(asList(value), directs)
}

// Loses names something of live that patch would keep if it merged lists by key, and drops if it replaces them.
// It is "" if there is nothing.
func (s Schema) Loses(live, patch jsontree.Tree) string {
	return strings.TrimPrefix(s.loses("", live, patch), ".")
}

func (s Schema) loses(path string, live, patch tree) (lost string) {
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		at := path + "." + name
		want, isList := patch[name].([]any)
		if key, keyed := s.keyAt(at); keyed && isList {
			lost = s.losesItem(at, key, asList(live[name]), want)
		} else {
			lost = s.loses(at, asTree(live[name]), asTree(patch[name]))
		}
		if lost != "" {
			return lost
		}
	}
	return ""
}

func (s Schema) losesItem(path string, key listKey, have, want []any) string {
	list := path[strings.LastIndex(path, ".")+1:]
	for i, kept := range key.counterparts(have, want) {
		old, label := asTree(have[i]), path+"["+key.of(have[i])+"]"
		// A port that keeps its name is the same port on another number. A Service's only port needs no name.
		renumbered := func(item any) bool {
			return asTree(item)["name"] == old["name"] && (old["name"] != nil || s.podSpec == "") ||
				old["name"] == nil && s.podSpec == "" && len(have) == 1
		}
		if kept == nil && (list != "ports" || !slices.ContainsFunc(want, renumbered)) {
			return label
		}
		if field := droppedField(old, asTree(kept)); field != "" && (holdsContainers(list) || list == "webhooks") {
			return label + "." + field
		}
		if lost := s.loses(path, old, asTree(kept)); lost != "" {
			return lost
		}
	}
	return ""
}

// droppedField passes over the fields that the server fills in again.
func droppedField(old, item tree) string {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		_, named := item[name]
		object, isObject := old[name].(tree)
		defaulted := name == "imagePullPolicy" || strings.HasPrefix(name, "terminationMessage") || isObject && len(object) == 0
		if !named && !defaulted {
			return name
		}
	}
	return ""
}

// Diff is the JSON merge patch that turns before into after. Unlike the library's, it keeps large whole numbers exact.
func Diff(before, after jsontree.Tree) jsontree.Tree {
	patch := tree{}
	for name := range before {
		if after[name] == nil && before[name] != nil {
			patch[name] = nil
		}
	}
	for name, value := range after {
		object, isObject := value.(tree)
		old, wasObject := before[name].(tree)
		if isObject && wasObject {
			if inner := Diff(old, object); len(inner) > 0 {
				patch[name] = inner
			}
		} else if !reflect.DeepEqual(before[name], value) {
			patch[name] = value
		}
	}
	return patch
}
