// Package storage reads, compares and validates spec.storage of a CephCluster.
package storage

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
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
func Of(cluster rook.Cluster) Spec {
	return Spec{kube.Object{Result: cluster.Get("spec.storage")}}
}

// Items is the list under a key.
func (s Spec) Items(key string) (items []kube.Object) {
	for _, item := range s.Get(key).Array() {
		items = append(items, kube.Object{Result: item})
	}
	return items
}

// Names are those of the Items.
func (s Spec) Names(key string) (names []string) {
	for _, item := range s.Items(key) {
		names = append(names, item.Text("name"))
	}
	return names
}

// Set finds a device set by name.
func (s Spec) Set(name string) (kube.Object, bool) {
	if at := slices.Index(s.Names(SetsKey), name); at >= 0 {
		return s.Items(SetsKey)[at], true
	}
	return kube.Object{}, false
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

// Quantity is zero if it is missing or unreadable.
func Quantity(object kube.Object, path string) resource.Quantity {
	amount, _ := kube.ParseQuantity(object.Text(path))
	return amount
}

// Subtree is the dictionary at a path. It is empty if there is none.
func Subtree(object kube.Object, path string) jsontree.Tree {
	return kube.Object{Result: object.Get(path)}.Tree()
}
