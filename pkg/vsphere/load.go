package vsphere

import (
	"cmp"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

const (
	storageDRSPath   = "podStorageDrsEntry.storageDrsConfig.podConfig.enabled"
	datastoreURLPath = "summary.url"
	fileSystemPath   = "summary.type"
)

// plain drops the server's GUID, which only some replies carry, so that refs compare equal.
func plain(ref Ref) Ref {
	return Ref{Type: ref.Type, Value: ref.Value}
}

func plainAll(refs []Ref) []Ref {
	for i := range refs {
		refs[i] = plain(refs[i])
	}
	return refs
}

// load merges what was read of an object into the inventory. An object whose name was withheld is left out.
func (c *Client) load(inventory *Inventory, object types.ObjectContent) {
	c.noteUnread(inventory, object)
	ref := plain(object.Obj)
	entity := cmp.Or(inventory.Entities[ref], &Entity{Ref: ref})
	for _, property := range object.PropSet {
		if fields, ok := property.Val.(types.ArrayOfCustomFieldDef); ok && property.Name == "field" {
			inventory.Fields, inventory.FieldManager = fields.CustomFieldDef, ref
		}
		entity.set(property.Name, property.Val)
	}
	if err := inventory.Unread(&ref); err != nil && entity.Is(KindDatastore) || isBreakdown(err) && entity.Is(KindHost) {
		entity.Unusable = fmt.Sprintf("unreadable (%v)", err)
	}
	if entity.Name != "" {
		inventory.Entities[ref], c.names[ref] = entity, entity.Name
	}
}

func (e *Entity) set(path string, value any) {
	switch value := value.(type) {
	case string:
		e.setText(path, value)
	case Ref:
		e.setRef(path, plain(value))
	case types.ArrayOfManagedObjectReference:
		switch path {
		case "network":
			e.Networks = plainAll(value.ManagedObjectReference)
		case "datastore":
			e.Datastores = plainAll(value.ManagedObjectReference)
		}
	case bool:
		e.StorageDRS = e.StorageDRS || value && path == storageDRSPath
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
			e.Switch = plain(*value.DistributedVirtualSwitch)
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
	case "key":
		e.Key = value
	case "uuid":
		e.UUID = value
	case datastoreURLPath:
		e.URL = value
	case fileSystemPath:
		e.FileSystem = value
	}
}

func (e *Entity) setRef(path string, ref Ref) {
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
