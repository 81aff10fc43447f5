package merge

import (
	"maps"
	"strings"
)

// threeWay lays what is wanted over what is live, and takes away what was applied last and is no longer wanted.
type threeWay struct {
	Schema
	lists Lists
}

func (w threeWay) object(path string, last, want, live tree) tree {
	merged := tree{}
	maps.Copy(merged, live)
	for name, applied := range last {
		if _, stays := want[name]; !stays && applied != nil {
			set(merged, name, w.withdraw(path+"."+name, applied, live[name]))
		}
	}
	for name, value := range want {
		set(merged, name, w.value(path+"."+name, last[name], value, live[name]))
	}
	return merged
}

func set(object tree, name string, value any) {
	if object[name] = value; value == nil {
		delete(object, name)
	}
}

func (w threeWay) value(path string, last, want, live any) any {
	switch want := want.(type) {
	case tree:
		merged := w.object(path, asTree(last), want, asTree(live))
		if len(merged) == 0 && live == nil && isMetadataMap(path) {
			return nil
		}
		return merged
	case []any:
		// An empty list of finalizers is how a task lets an object go.
		releases := len(want) == 0 && path == ".metadata.finalizers"
		if key, keyed := w.keyAt(path); keyed && w.lists == ByKey && !releases {
			return w.items(path, key, asList(last), want, asList(live))
		}
	}
	return want
}

// withdraw gives what stays of a field that has left the definition: others' entries in a collection, or else nil.
func (w threeWay) withdraw(path string, last, live any) any {
	if key, keyed := w.keyAt(path); keyed {
		if left := w.items(path, key, asList(last), nil, asList(live)); len(left) > 0 {
			return left
		}
	}
	if path == ".data" || path == ".binaryData" || isMetadataMap(path) || strings.HasSuffix(path, ".metadata") {
		if left := w.object(path, asTree(last), nil, asTree(live)); len(left) > 0 {
			return left
		}
	}
	return nil
}

// items puts the wanted items in their order. Each of someone else's stays behind the item that it follows now.
func (w threeWay) items(path string, key listKey, last, want, live []any) []any {
	_, wanted := key.index(want)
	_, applied := key.index(last)
	liveIDs, _ := key.index(live)
	following, anchor := map[int][]any{}, -1
	for i, id := range liveIDs {
		if place, isWanted := wanted[id]; isWanted {
			anchor = place
		} else if _, wasApplied := applied[id]; !wasApplied {
			following[anchor] = append(following[anchor], live[i])
		}
	}
	merged := append([]any{}, following[-1]...)
	lastOf, liveOf := key.counterparts(want, last), key.counterparts(want, live)
	for i, item := range want {
		merged = append(append(merged, w.value(path, lastOf[i], item, liveOf[i])), following[i]...)
	}
	return merged
}
