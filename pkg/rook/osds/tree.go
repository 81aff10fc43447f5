package osds

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"settle/pkg/kube"
)

// tree is a decoded JSON object.
type tree = map[string]any

func asTree(value any) tree { return kube.ObjectOf(value).Tree() }

// subtree is the dictionary at a path. It is empty if there is none.
func subtree(object kube.Object, path string) tree {
	return kube.Object{Result: object.Get(path)}.Tree()
}

func withoutNulls(fields tree) tree {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	return fields
}

// overlaid lays fields over a copy of base as a JSON merge patch does. What means the same keeps its old spelling.
func overlaid(base, fields tree) tree {
	result := tree{}
	maps.Copy(result, base)
	for key, value := range fields {
		if object, ok := value.(tree); ok {
			below, _ := result[key].(tree)
			value = overlaid(below, object)
		}
		switch {
		case value == nil:
			delete(result, key)
		case !same(key, result[key], value):
			result[key] = value
		}
	}
	return result
}

// same compares two values of a field by meaning. A Go client that saves the CephCluster, as the operator does
// to add its finalizer, drops false, adds empty objects and respells quantities.
func same(key string, a, b any) bool { return reflect.DeepEqual(meaning(key, a), meaning(key, b)) }

// meaning is nil for a value that says no more than its absence.
func meaning(key string, value any) any {
	switch value := value.(type) {
	case tree:
		fields := tree{}
		for name, member := range value {
			if key == "requests" || key == "limits" {
				member = amountOf(member)
			}
			fields[name] = meaning(name, member)
			if member == "" && (key == "labels" || key == "matchLabels" || key == "annotations") {
				fields[name] = member
			}
		}
		// An empty selector matches everything, and a missing one nothing.
		if len(withoutNulls(fields)) == 0 && !strings.HasSuffix(key, "Selector") {
			return nil
		}
		return fields
	case []any:
		if len(value) == 0 {
			return nil
		}
		items := make([]any, len(value))
		for i, member := range value {
			items[i] = meaning("", member)
		}
		return items
	}
	// A node's useAllDevices: false overrides the cluster's, and an empty class turns the default class off.
	if value == false && key != "useAllDevices" || value == "" && key != "storageClassName" {
		return nil
	}
	return value
}

// amountOf turns a quantity into a number, and leaves anything else as it is.
func amountOf(value any) any {
	amount, err := kube.ParseQuantity(fmt.Sprint(value))
	if err != nil {
		return value
	}
	return amount.AsApproximateFloat64()
}
