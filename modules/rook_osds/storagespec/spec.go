// Package storagespec reads, compares and validates spec.storage of a CephCluster.
package storagespec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

// The keys of the two lists whose items have names.
const (
	SetsKey  = "storageClassDeviceSets"
	NodesKey = "nodes"
)

// SizePath is where a claim template has its size.
const SizePath = "spec.resources.requests.storage"

// Spec is spec.storage of a CephCluster.
type Spec struct{ kube.Object }

// Of is the CephCluster's spec.storage.
func Of(cluster rook.Cluster) Spec { return Spec{cluster.Part("spec.storage")} }

// Items is the list under a key.
func (s Spec) Items(key string) []kube.Object {
	return lists.Map(s.Get(key).Array(), func(item gjson.Result) kube.Object { return kube.Object{Result: item} })
}

// Names are those of the Items.
func (s Spec) Names(key string) []string { return lists.Map(s.Items(key), nameOf) }

func nameOf(item kube.Object) string { return item.Text("name") }

// Item finds a device set or a node by name. It is the zero Object if there is none.
func (s Spec) Item(key, name string) kube.Object {
	return lists.First(s.Items(key), func(item kube.Object) bool { return nameOf(item) == name })
}

// ListedNodes are the names under nodes, unless the operator ignores them.
func (s Spec) ListedNodes() []string {
	if s.Get("useAllNodes").Bool() {
		return nil
	}
	return s.Names(NodesKey)
}

// Templates are a set's or a node's volumeClaimTemplates.
func Templates(set kube.Object) []kube.Object { return Spec{set}.Items("volumeClaimTemplates") }

// TemplateName is part of the name of the template's claims.
func TemplateName(template kube.Object) string { return cmp.Or(template.Name(), "data") }

// Template finds a set's template by its TemplateName. It is the zero Object if there is none.
func Template(set kube.Object, name string) kube.Object {
	return lists.First(Templates(set), func(template kube.Object) bool { return TemplateName(template) == name })
}

// Quantity is zero if it is missing or unreadable.
func Quantity(object kube.Object, path string) resource.Quantity {
	amount, _ := kube.ParseQuantity(object.Text(path))
	return amount
}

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
