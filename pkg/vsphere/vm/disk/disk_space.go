package disk

import (
	"cmp"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/placement"
)

// Demands says what space the disks of a new VM take: those of the entries in order, and then the source's others.
func (o Options) Demands(target change.Target) []placement.Demand {
	e := newDiskEditor(o, target, nil)
	return e.demands(e.match(device.Disks(e.Devices)))
}

func (e *diskEditor) demands(matches diskMatches) []placement.Demand {
	demands := make([]placement.Demand, len(e.want.Disks))
	for _, missing := range matches.missing {
		demands[missing.index] = e.demandOfNew(missing.index, e.want.Disks[missing.index].Type)
	}
	for _, disk := range device.Disks(e.Devices) {
		if i, listed := matches.entryOf[disk]; listed {
			demands[i] = e.demandOfExisting(diskOption(i), &e.want.Disks[i], disk)
		} else {
			demands = append(demands, e.demandOfExisting("disk", &Disk{}, disk))
		}
	}
	return demands
}

// demandOfNew is for the entry with that index, which makes a disk of that type or attaches a file.
func (e *diskEditor) demandOfNew(index int, kind string) placement.Demand {
	wanted := &e.want.Disks[index]
	if wanted.Filename != "" {
		return placement.Demand{}
	}
	return placement.Demand{Choice: wanted.datastoreChoice(diskOption(index)), Bytes: spaceOf(cmp.Or(kind, typeThick), wanted.Size)}
}

// demandOfExisting is for a disk that a clone copies, or that may grow where it is.
func (e *diskEditor) demandOfExisting(option string, wanted *Disk, disk *types.VirtualDisk) placement.Demand {
	now := Size(disk.CapacityInKB)
	size := max(now, wanted.Size)
	if e.target.Origin != change.CloneSource {
		return placement.Demand{On: device.DatastoreOf(e.target.Inventory, disk), Bytes: spaceOf(formatOf(disk), size-now)}
	}
	demand := placement.Demand{Choice: wanted.datastoreChoice(option)}
	if !e.want.LinkedClone {
		demand.Bytes = spaceOf(cmp.Or(e.want.Convert, wanted.Type, formatOf(disk)), size)
	}
	return demand
}

// spaceOf is the bytes that a disk of that type takes from the start.
func spaceOf(kind string, size Size) int64 {
	if kind != typeThick && kind != typeZeroed {
		return 0
	}
	return int64(size) * 1024
}

// distribute settles the datastore of each entry. The demands start with those of the entries, in order.
func (e *diskEditor) distribute(demands []placement.Demand) {
	if e.want.FirstIsHome && e.target.Origin != change.Existing && len(e.want.Disks) > 0 {
		demands[0].Choice = placement.DatastoreChoice{}
	}
	places, set := placement.Distribute(demands, e.target)
	e.places = places
	e.Include(set)
}

// slotDemands gives one for each entry. That of a disk which is destroyed is negative.
func (e *slotEditor) slotDemands() []placement.Demand {
	demands := make([]placement.Demand, len(e.entries))
	for i, entry := range e.entries {
		switch disk, exists := device.At(e.Devices, entry.slot()).(*types.VirtualDisk); {
		case entry.State != stateAbsent && exists:
			demands[i] = e.demandOfExisting(diskOption(i), &e.want.Disks[i], disk)
		case entry.State != stateAbsent:
			demands[i] = e.demandOfNew(i, entry.Type)
		case exists && entry.Destroy:
			demands[i] = placement.Demand{On: device.DatastoreOf(e.target.Inventory, disk), Bytes: -spaceOf(formatOf(disk), Size(disk.CapacityInKB))}
		}
	}
	return demands
}
