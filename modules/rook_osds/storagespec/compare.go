package storagespec

import (
	"fmt"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
)

// Rules merge and compare parts of the spec by meaning. A Go client that saves the CephCluster, as the operator
// does to add its finalizer, drops false, adds empty objects and respells quantities.
var Rules = jsontree.Rules{Meaning: meaning}

// meaning is nil for a value that says no more than its absence.
func meaning(parent, key string, value any) any {
	if parent == "requests" || parent == "limits" {
		value = amountOf(value)
	}
	saysNothing := false
	switch value := value.(type) {
	case jsontree.Tree:
		// An empty selector matches everything, and a missing one nothing.
		saysNothing = len(value) == 0 && !strings.HasSuffix(key, "Selector")
	case []any:
		saysNothing = len(value) == 0
	case bool:
		// A node's useAllDevices: false overrides the cluster's.
		saysNothing = !value && key != "useAllDevices"
	case string:
		// An empty class turns the default class off, and an empty label is still a label.
		saysNothing = value == "" && key != "storageClassName" && parent != "labels" && parent != "matchLabels" && parent != "annotations"
	}
	if saysNothing {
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
