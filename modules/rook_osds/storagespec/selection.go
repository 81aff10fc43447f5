package storagespec

import (
	"slices"

	"settle/pkg/kube"
)

// The settings that select a node's disks.
const (
	DevicesKey    = "devices"
	AllDevicesKey = "useAllDevices"
)

// SelectionKeys are in the order in which Rook tries them. Only the first that is set applies.
var SelectionKeys = []string{DevicesKey, "deviceFilter", "devicePathFilter", AllDevicesKey}

// Selection is the setting that selects a node's disks. The zero Selection selects none.
type Selection struct {
	Key string
	// Own says that it is the node's, and not the cluster's.
	Own bool
}

// Selects reports whether a node, or spec.storage itself, has a value for that key which selects disks.
func Selects(item kube.Object, key string) bool {
	switch value := item.Get(key); key {
	case DevicesKey:
		return len(value.Array()) > 0
	case AllDevicesKey:
		return value.Bool()
	default:
		return value.String() != ""
	}
}

// SelectionOf resolves an item of nodes, which inherits each setting that it lacks. The zero Object inherits all.
func (s Spec) SelectionOf(node kube.Object) Selection {
	for _, key := range SelectionKeys {
		switch {
		case Selects(node, key):
			return Selection{key, true}
		case key == AllDevicesKey && node.Get(key).IsBool():
			// A node's false overrides the cluster's true.
		case Selects(s.Object, key):
			return Selection{key, false}
		}
	}
	return Selection{}
}

// Holder is the node or spec.storage, whichever a selection comes from.
func (s Spec) Holder(selection Selection, node kube.Object) kube.Object {
	if selection.Own {
		return node
	}
	return s.Object
}

// Devices are those that a node lists or inherits.
func (s Spec) Devices(node kube.Object) []kube.Object {
	return Spec{s.Holder(s.SelectionOf(node), node)}.Items(DevicesKey)
}

// ListedItems has the item of each of the ListedNodes, by name. Of two with one name, the operator uses the first.
func (s Spec) ListedItems() map[string]kube.Object {
	items := map[string]kube.Object{}
	if !s.Get("useAllNodes").Bool() {
		for _, item := range slices.Backward(s.Items(NodesKey)) {
			items[item.Text("name")] = item
		}
	}
	return items
}

// NodeConfig lays a node's config over the cluster's.
func (s Spec) NodeConfig(node kube.Object) map[string]any {
	return Rules.Merge(s.Part("config").Tree(), node.Part("config").Tree())
}
