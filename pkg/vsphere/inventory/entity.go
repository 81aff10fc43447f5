package inventory

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
)

// Entity is an inventory object of any kind, and its place. A Property gives whatever else has been read of it.
type Entity struct {
	Ref vsphere.Ref
	// Name is as vSphere stores it, with escapes.
	Name   string
	Parent vsphere.Ref
	// Folder is a vApp's place among the VMs. Its Parent is a pool.
	Folder vsphere.Ref
	// Unusable says why a host or datastore can take no VM now.
	Unusable string

	properties map[string]any
}

// Is reports whether the entity is of one of those kinds.
func (e *Entity) Is(kinds ...string) bool {
	return e != nil && slices.Contains(kinds, e.Ref.Type)
}

// Label is the name as people see it.
func (e *Entity) Label() string {
	if e == nil {
		return ""
	}
	return cmp.Or(vsphere.Unescape(e.Name), e.Ref.Value)
}

// Refs gives the entities' references.
func Refs(entities []*Entity) []vsphere.Ref {
	return lists.Map(entities, func(entity *Entity) vsphere.Ref { return entity.Ref })
}

// Property is the path of a property whose value is a V. A module may declare its own.
type Property[V any] string

// The properties of what holds VMs. A path that starts with a capital is ours, for a part of a larger value.
const (
	Networks   Property[[]vsphere.Ref] = "network"
	Datastores Property[[]vsphere.Ref] = "datastore"
	TopPool    Property[vsphere.Ref]   = "resourcePool"
	Browser    Property[vsphere.Ref]   = "environmentBrowser"
	OwnName    Property[string]        = "summary.config.name" // The name that a host gives itself.
	WithoutDRS Property[bool]          = "WithoutDRS"          // A cluster is known to have DRS off.
	FreeSpace  Property[int64]         = "summary.freeSpace"
	FileSystem Property[string]        = "summary.type"
	URL        Property[string]        = "summary.url"
	StorageDRS Property[bool]          = "podStorageDrsEntry.storageDrsConfig.podConfig.enabled"
)

// The properties of a portgroup, its switch and an opaque network.
const (
	Key           Property[string]      = "key"
	OnSwitch      Property[vsphere.Ref] = "config.distributedVirtualSwitch"
	UUID          Property[string]      = "uuid"
	VLAN          Property[*int32]      = "VLAN"
	PrivateVLAN   Property[*int32]      = "PrivateVLAN"   // The secondary id.
	LogicalSwitch Property[string]      = "LogicalSwitch" // The id in NSX.
	OpaqueType    Property[string]      = "OpaqueType"
)

// Of gives an entity's value, which is zero if there is no entity or it has not been read.
func (p Property[V]) Of(e *Entity) V {
	value, _ := optional.ValueOr(e, Entity{}).properties[string(p)].(V)
	return value
}

// Set notes an entity's value.
func (p Property[V]) Set(e *Entity, value V) {
	if e.properties == nil {
		e.properties = map[string]any{}
	}
	e.properties[string(p)] = value
}

func (e *Entity) set(path string, value any) {
	switch value := value.(type) {
	case vsphere.Ref:
		switch path {
		case Parent.Path, VMApp.Path:
			e.Parent = vsphere.Bare(value)
		case AppFolder.Path:
			e.Folder = vsphere.Bare(value)
		default:
			Property[vsphere.Ref](path).Set(e, vsphere.Bare(value))
		}
	case types.ArrayOfManagedObjectReference:
		Property[[]vsphere.Ref](path).Set(e, lists.Map(value.ManagedObjectReference, vsphere.Bare))
	case types.HostSystemConnectionState:
		if value != types.HostSystemConnectionStateConnected {
			e.Unusable = string(value)
		}
	case types.ClusterConfigInfoEx:
		WithoutDRS.Set(e, !optional.ValueOr(value.DrsConfig.Enabled, true))
	case types.DatastoreSummary:
		e.setDatastore(value)
	case types.OpaqueNetworkSummary:
		LogicalSwitch.Set(e, value.OpaqueNetworkId)
		OpaqueType.Set(e, value.OpaqueNetworkType)
	case types.DVPortgroupConfigInfo:
		OnSwitch.Set(e, vsphere.Bare(optional.ValueOr(value.DistributedVirtualSwitch, OnSwitch.Of(e))))
		LogicalSwitch.Set(e, value.LogicalSwitchUuid)
		if setting, ok := value.DefaultPortConfig.(*types.VMwareDVSPortSetting); ok {
			e.set("", *setting)
		}
	case types.VMwareDVSPortSetting:
		switch vlan := value.Vlan.(type) {
		case *types.VmwareDistributedVirtualSwitchVlanIdSpec:
			VLAN.Set(e, &vlan.VlanId)
		case *types.VmwareDistributedVirtualSwitchPvlanSpec:
			PrivateVLAN.Set(e, &vlan.PvlanId)
		}
	default:
		switch {
		case path == "name":
			e.Name, _ = value.(string)
		case path == "runtime.inMaintenanceMode" && value == true:
			e.Unusable = "in maintenance mode"
		default:
			Property[any](path).Set(e, value)
		}
	}
}

func (e *Entity) setDatastore(summary types.DatastoreSummary) {
	FreeSpace.Set(e, summary.FreeSpace)
	FileSystem.Set(e, summary.Type)
	URL.Set(e, summary.Url)
	switch e.Unusable = ""; {
	case !summary.Accessible:
		e.Unusable = "inaccessible"
	case summary.MaintenanceMode != "" && summary.MaintenanceMode != "normal":
		e.Unusable = "in maintenance mode"
	}
}
