package rookosds

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"settle/modules/rook_osds/outcome"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

type options struct {
	rook.Target
	DeviceSets          []deviceSet   `option:"device_sets" doc:"Items of storageClassDeviceSets, in the CRD's spelling. They are merged by name, and then field by field: a dictionary is merged, a null in it removes that key, and a list is replaced. Sets that are not named stay as they are."`
	Nodes               []storageNode `option:"nodes" doc:"Items of storage.nodes, in the CRD's spelling, merged as device_sets are."`
	UseAllNodes         *bool         `option:"use_all_nodes" doc:"Look for devices on every node. Rook then ignores nodes."`
	UseAllDevices       *bool         `option:"use_all_devices" doc:"Make an OSD of every empty device. Rook reads only the first that is set of devices, device_filter, device_path_filter and this."`
	DeviceFilter        *string       `option:"device_filter" doc:"A regular expression for device names, such as ^sd[b-d]$. An empty string removes it."`
	DevicePathFilter    *string       `option:"device_path_filter" doc:"A regular expression for device paths. An empty string removes it."`
	AllowUncheckedNodes bool          `option:"allow_unchecked_nodes" default:"false" doc:"If the user may not list nodes, change the placement of a set that has OSDs all the same. An OSD that then fits no node stays down."`
	AllowOwnedFields    bool          `option:"allow_owned_fields" default:"false" doc:"Write a field of spec.storage although Helm, Argo CD, Flux or another server-side apply owns it. Unless you make the same change there, that tool's next run fails, or undoes the change and leaves its OSDs outside the spec."`
	outcome.Options

	// nullFilter says that one of the two filters is null, as from a variable that is not set.
	nullFilter bool
}

// deviceSet is one item of device_sets. Its JSON is what it asks of the CephCluster.
type deviceSet struct {
	Name                 string           `option:"name,required" json:"name" doc:"The set's name."`
	State                string           `option:"state" json:"-" default:"present" choices:"present,absent" doc:"absent takes the set out of the spec, which is refused while it has OSDs."`
	Count                *int32           `option:"count" json:"count,omitzero" min:"1" doc:"How many OSDs it has. A new set needs it. Lowering it removes none."`
	VolumeClaimTemplates []map[string]any `option:"volumeClaimTemplates" json:"volumeClaimTemplates,omitzero" doc:"The claims of each OSD: one, or several named data, metadata and wal. A new set needs it. None can be added or removed while the set has OSDs. A larger data volume restarts them."`
	Portable             *bool            `option:"portable" json:"portable,omitzero" doc:"Its OSDs may move between nodes. It cannot change while the set has OSDs."`
	Encrypted            *bool            `option:"encrypted" json:"encrypted,omitzero" doc:"Its OSDs are encrypted. It cannot change while the set has OSDs, since they would not start again."`
	Placement            map[string]any   `option:"placement" json:"placement,omitzero" doc:"Where its OSD pods run. A change restarts them."`
	PreparePlacement     map[string]any   `option:"preparePlacement" json:"preparePlacement,omitzero" doc:"Where its prepare pods run."`
	Resources            map[string]any   `option:"resources" json:"resources,omitzero" doc:"Requests and limits of its OSD pods. A change restarts them."`
	Config               config           `option:"config" json:"config,omitzero" doc:"The CRD has this field and Rook does not read it, so a new value is refused, and one that the spec has gets a warning. Use encrypted, and the annotations of the templates. A null removes a key."`
	SchedulerName        *string          `option:"schedulerName" json:"schedulerName,omitzero" doc:"The scheduler of its pods. A change restarts them."`
	TuneDeviceClass      *bool            `option:"tuneDeviceClass" json:"tuneDeviceClass,omitzero" doc:"Tune its OSDs for slow volumes. A change restarts them."`
	TuneFastDeviceClass  *bool            `option:"tuneFastDeviceClass" json:"tuneFastDeviceClass,omitzero" doc:"Tune its OSDs for fast volumes. A change restarts them."`
}

// storageNode is one item of nodes. Its JSON is what it asks of the CephCluster.
type storageNode struct {
	Name                 string           `option:"name,required" json:"name" doc:"The node's hostname label, or its name. Either finds an item that has the other."`
	State                string           `option:"state" json:"-" default:"present" choices:"present,absent" doc:"absent takes the node out of the spec, which is refused while it has OSDs."`
	Devices              []device         `option:"devices" json:"devices,omitzero" doc:"All of its devices. This replaces the node's list. An empty list is refused if the node would then fall back on a selection that the task does not give."`
	UseAllDevices        *bool            `option:"useAllDevices" json:"useAllDevices,omitzero" doc:"As use_all_devices, for this node."`
	DeviceFilter         *string          `option:"deviceFilter" json:"deviceFilter,omitzero" doc:"As device_filter, for this node."`
	DevicePathFilter     *string          `option:"devicePathFilter" json:"devicePathFilter,omitzero" doc:"As device_path_filter, for this node."`
	Resources            map[string]any   `option:"resources" json:"resources,omitzero" doc:"Requests and limits of its OSD pods. Each of the two replaces the cluster's whole, and is inherited if it is left out. A change restarts them."`
	Config               config           `option:"config" json:"config,omitzero" doc:"Rook's OSD settings. Numbers and booleans become strings. encryptedDevice cannot change while the node has OSDs. deviceClass is refused for a node that has the label osd.rook.io/device-class."`
	VolumeClaimTemplates []map[string]any `option:"volumeClaimTemplates" json:"volumeClaimTemplates,omitzero" doc:"The CRD has this field and Rook makes no claims from it, so a new value is refused, and one that the spec has gets a warning. Use device_sets. An empty list removes it."`

	// nullSelection says that one of its selections is null, as from a variable that is not set.
	nullSelection bool
}

// device is one device of a node.
type device struct {
	Name     string `option:"name" or:"fullpath" json:"name,omitzero" doc:"Its name, such as sdb, or a path under /dev."`
	FullPath string `option:"fullpath" json:"fullpath,omitzero" doc:"A path that stays the same across reboots."`
	Config   config `option:"config" json:"config,omitzero" doc:"Rook's OSD settings for this device. Under allowDeviceClassUpdate, a new deviceClass restarts its OSD and can move data."`
}

// config is a dictionary of Rook's OSD settings, which the CRD wants as strings.
type config map[string]any

// MarshalJSON quotes what YAML has read as a number or a boolean.
func (c config) MarshalJSON() ([]byte, error) {
	quoted := tree{}
	for key, value := range c {
		switch value.(type) {
		case bool, int64, float64:
			value = fmt.Sprint(value)
		}
		quoted[key] = value
	}
	return json.Marshal(quoted)
}

// tree is a decoded JSON object.
type tree = jsontree.Tree

func asTree(value any) tree { return kube.ObjectOf(value).Tree() }

// item is a set or a node that the task names.
type item struct {
	name   string
	absent bool
	fields tree
}

func (o *options) sets() []item {
	return lists.Map(o.DeviceSets, func(set deviceSet) item { return item{set.Name, set.State == "absent", asTree(set)} })
}

func (o *options) nodes() []item {
	return lists.Map(o.Nodes, func(node storageNode) item { return item{node.Name, node.State == "absent", asTree(node)} })
}

// selection is what the task asks of the fields directly under spec.storage.
func (o *options) selection() tree {
	return jsontree.WithoutNulls(asTree(tree{
		"useAllNodes": o.UseAllNodes, "useAllDevices": o.UseAllDevices, "deviceFilter": o.DeviceFilter, "devicePathFilter": o.DevicePathFilter,
	}))
}

// Validate refuses a name that is given twice, since merging by name would hide the slip.
func (o *options) Validate() error {
	return errors.Join(repeated("device_sets", o.sets()), repeated("nodes", o.nodes()))
}

// ValidateNulls only takes note, since it depends on the CephCluster whether a null selection does harm.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	o.nullFilter = slices.Contains(nulls, "device_filter") || slices.Contains(nulls, "device_path_filter")
	return nil
}

// ValidateNulls takes note as that of options does.
func (n *storageNode) ValidateNulls(nulls ansible.Nulls) error {
	n.nullSelection = slices.ContainsFunc(nulls, func(option string) bool { return slices.Contains(storagespec.SelectionKeys, option) })
	return nil
}

func repeated(option string, items []item) error {
	seen := map[string]bool{}
	for _, item := range items {
		if seen[item.name] {
			return fmt.Errorf("%s has the duplicate name %q", option, item.name)
		}
		seen[item.name] = true
	}
	return nil
}
