package inventory

import (
	"cmp"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

// The properties that give an Entity its OwnName, URL, FileSystem and StorageDRS.
const (
	HostNamePath     = "summary.config.name"
	DatastoreURLPath = "summary.url"
	FileSystemPath   = "summary.type"
	StorageDRSPath   = "podStorageDrsEntry.storageDrsConfig.podConfig.enabled"
)

// Load merges what was read of an object into the inventory. An object whose name was withheld is left out.
func (v *Inventory) Load(s *vsphere.Session, object types.ObjectContent) {
	v.noteUnread(s, object)
	ref := vsphere.Bare(object.Obj)
	entity := cmp.Or(v.Entities[ref], &Entity{Ref: ref})
	for _, property := range object.PropSet {
		if fields, ok := property.Val.(types.ArrayOfCustomFieldDef); ok && property.Name == "field" {
			v.Fields, v.FieldManager = fields.CustomFieldDef, ref
		}
		entity.set(property.Name, property.Val)
	}
	if err := v.Unread(&ref); err != nil && entity.Is(vsphere.KindDatastore) || vsphere.IsBreakdown(err) && entity.Is(vsphere.KindHost) {
		entity.Unusable = fmt.Sprintf("unreadable (%v)", err)
	}
	if entity.Name != "" {
		if v.Entities[ref] == nil {
			v.Order = append(v.Order, entity)
		}
		v.Entities[ref] = entity
		s.NoteName(ref, entity.Name)
	}
}

func (e *Entity) set(path string, value any) {
	switch value := value.(type) {
	case string:
		e.setText(path, value)
	case vsphere.Ref:
		e.setRef(path, vsphere.Bare(value))
	case types.ArrayOfManagedObjectReference:
		switch path {
		case "network":
			e.Networks = lists.Map(value.ManagedObjectReference, vsphere.Bare)
		case "datastore":
			e.Datastores = lists.Map(value.ManagedObjectReference, vsphere.Bare)
		}
	case bool:
		e.StorageDRS = e.StorageDRS || value && path == StorageDRSPath
		if value && path == "runtime.inMaintenanceMode" {
			e.Unusable = "in maintenance mode"
		}
	case types.HostSystemConnectionState:
		if value != types.HostSystemConnectionStateConnected {
			e.Unusable = string(value)
		}
	case types.ClusterConfigInfoEx:
		e.WithoutDRS = value.DrsConfig.Enabled != nil && !*value.DrsConfig.Enabled
	case types.DatastoreSummary:
		e.setDatastore(value)
	case types.OpaqueNetworkSummary:
		e.LogicalSwitch, e.OpaqueType = value.OpaqueNetworkId, value.OpaqueNetworkType
	case types.DVPortgroupConfigInfo:
		e.LogicalSwitch = value.LogicalSwitchUuid
		if value.DistributedVirtualSwitch != nil {
			e.Switch = vsphere.Bare(*value.DistributedVirtualSwitch)
		}
		if setting, ok := value.DefaultPortConfig.(*types.VMwareDVSPortSetting); ok {
			e.set("", *setting)
		}
	case types.VMwareDVSPortSetting:
		switch vlan := value.Vlan.(type) {
		case *types.VmwareDistributedVirtualSwitchVlanIdSpec:
			e.VLAN = &vlan.VlanId
		case *types.VmwareDistributedVirtualSwitchPvlanSpec:
			e.PrivateVLAN = &vlan.PvlanId
		}
	}
}

func (e *Entity) setText(path, value string) {
	switch path {
	case "name":
		e.Name = value
	case HostNamePath:
		e.OwnName = value
	case "key":
		e.Key = value
	case "uuid":
		e.UUID = value
	case DatastoreURLPath:
		e.URL = value
	case FileSystemPath:
		e.FileSystem = value
	}
}

func (e *Entity) setRef(path string, ref vsphere.Ref) {
	switch path {
	case "parent", "parentVApp":
		e.Parent = ref
	case "parentFolder":
		e.Folder = ref
	case "resourcePool":
		e.RootPool = ref
	case "environmentBrowser":
		e.Browser = ref
	case "config.distributedVirtualSwitch":
		e.Switch = ref
	}
}

func (e *Entity) setDatastore(summary types.DatastoreSummary) {
	e.FreeSpace, e.FileSystem, e.URL, e.Unusable = summary.FreeSpace, summary.Type, summary.Url, ""
	switch {
	case !summary.Accessible:
		e.Unusable = "inaccessible"
	case summary.MaintenanceMode != "" && summary.MaintenanceMode != "normal":
		e.Unusable = "in maintenance mode"
	}
}
