package disk

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/device"
)

// Facts describes each disk under its position, counted from "0". The keys of a disk depend on its backing.
type Facts map[string]map[string]any

// FactsOf lists the disks in the server's order.
func FactsOf(devices device.List) Facts {
	all := Facts{}
	for i, disk := range device.Disks(devices) {
		allocation, described := optional.ValueOr(disk.StorageIOAllocation, types.StorageIOAllocationInfo{}), device.Describe(disk)
		ioShares, shares := optional.ValueOr(allocation.Shares, types.SharesInfo{}), optional.ValueOr(disk.Shares, types.SharesInfo{})
		facts := map[string]any{
			"key": disk.Key, "label": described.Label, "summary": described.Summary,
			"controller_key": disk.ControllerKey, "unit_number": disk.UnitNumber,
			"capacity_in_kb": disk.CapacityInKB, "capacity_in_bytes": disk.CapacityInBytes,
			"iolimit_limit": allocation.Limit, "iolimit_shares_level": optional.OrNil(string(ioShares.Level)), "iolimit_shares_limit": ioShares.Shares,
			"shares_level": optional.OrNil(string(shares.Level)), "shares_limit": shares.Shares,
		}
		if slot := device.SlotOf(devices, disk); slot.Bus != "" {
			facts["controller_bus_number"], facts["controller_type"] = slot.Controller, device.ControllerType(device.ControllerAt(devices, slot))
		}
		if disk.Backing != nil {
			addBacking(facts, disk.Backing)
		}
		all[strconv.Itoa(i)] = facts
	}
	return all
}

// addBacking goes by the names of fields, since the nine kinds of backing share those and no interface.
func addBacking(facts map[string]any, backing types.BaseVirtualDeviceBackingInfo) {
	add := func(key, field string) {
		facts["backing_"+key] = nil
		if value := reflect.ValueOf(backing).Elem().FieldByName(field); value.IsValid() && !value.IsZero() {
			facts["backing_"+key] = value.Interface()
		}
	}
	kind := strings.TrimSuffix(strings.TrimPrefix(vsphere.TypeName(backing), "VirtualDisk"), "BackingInfo")
	fields := []string{"Sharing", "Uuid", "WriteThrough", "DiskMode", "FileName"}
	switch kind {
	case "FlatVer2":
		fields = append(fields, "ThinProvisioned", "EagerlyScrub")
	case "LocalPMem":
		fields = append(fields, "VolumeUUID")
	case "RawDiskMappingVer1":
		fields = append(fields, "DeviceName", "LunUuid")
		add("compatibility_mode", "CompatibilityMode")
	case "RawDiskVer2", "PartitionedRawDiskVer2":
		fields = append(fields, "DescriptorFileName")
	case "SparseVer1", "SparseVer2":
		fields = append(fields, "SpaceUsedInKB", "Split")
	}
	for _, field := range fields {
		add(strings.ToLower(field), field)
	}
	add("disk_mode", "DiskMode")
	// The path names the datastore even to a user who may not read that.
	file, _ := facts["backing_filename"].(string)
	facts["backing_type"], facts["backing_datastore"] = kind, optional.OrNil(datastoreIn(file))
}
