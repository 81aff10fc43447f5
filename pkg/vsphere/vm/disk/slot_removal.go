package disk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/vmread"
)

const fateDetached = "detached, and its files are kept"

// removeDisks detaches or destroys the disks of the absent entries. It asks who else has them only if there are any.
func (e *slotEditor) removeDisks() {
	query, asks := vmread.DiskQuery{VM: e.target.VM.Self}, false
	for i, entry := range e.entries {
		if entry.State != stateAbsent {
			continue
		}
		disk, _ := e.diskAt(i)
		if disk == nil {
			continue
		}
		e.remove(i, disk)
		if entry.Destroy {
			query.Datastores = append(query.Datastores, e.datastoresOf(diskOption(i), disk)...)
		}
		asks = asks || entry.Destroy || len(vm.Snapshots(e.target.VM)) > 0
		if e.target.DiskUses != nil {
			e.checkUsers(i, disk)
		}
	}
	if asks && e.target.DiskUses == nil {
		e.Needs.DiskUses = &query
	}
}

func (e *slotEditor) remove(index int, disk *types.VirtualDisk) {
	option, entry := diskOption(index), &e.entries[index]
	slot := entry.slot()
	if kind := device.ControllerType(device.ControllerAt(e.Devices, slot)); entry.ControllerType != "" && entry.ControllerType != kind {
		e.Refuse(option, "is on a %s controller, but SCSI controller %d is %s, so this may not be the disk that is meant", entry.ControllerType, slot.Controller, kind)
	}
	if slot.Bus == device.IDE || typeOf(disk) == typeMemory {
		e.NeedOff(e.target, option)
	}
	removal, fate := e.RemoveDevice(disk), fateDetached
	if entry.Destroy {
		e.checkOwnership(option, disk)
		removal.FileOperation, fate = types.VirtualDeviceConfigSpecFileOperationDestroy, "destroyed: "+strings.Join(device.Files(disk), ", ")
	}
	e.Differ(option, fmt.Sprintf("%s, at %s", sizeAndFiles(disk), slot), fate)
	e.outcomes[strconv.Itoa(index)] = diskDeleted
}

// checkOwnership refuses to destroy what the VM's own devices show to be more than this slot's.
func (e *slotEditor) checkOwnership(option string, disk *types.VirtualDisk) {
	if disk.VDiskId != nil {
		e.Refuse(option, "is the first class disk %s, such as a Kubernetes volume, which outlives its VMs; give destroy: false to only detach it", disk.VDiskId.Id)
	}
	for _, other := range device.Disks(e.target.Config.Hardware.Device) {
		if other.Key != disk.Key && e.paths().mayShare(disk, other) {
			e.Refuse(option, "cannot be destroyed, since the disk at %s has one of its files too; detach one of them first, with destroy: false", device.SlotOf(e.Devices, other))
		}
	}
}

// datastoresOf lists the datastores that hold a disk's files.
func (e *slotEditor) datastoresOf(option string, disk *types.VirtualDisk) (refs []vsphere.Ref) {
	for _, file := range device.Files(disk) {
		ref := readableDatastore(e.target, datastoreIn(file))
		if ref == nil {
			e.Refuse(option, "is not destroyed, since this user cannot read the datastore %s to see whether another VM uses it", datastoreIn(file))
			continue
		}
		refs = append(refs, *ref)
	}
	return refs
}

// readableDatastore is the VM's datastore of that name, or nil if this user cannot read it.
func readableDatastore(target change.Target, name string) *vsphere.Ref {
	datastore := datastoreNamed(target, name)
	if datastore == nil || target.Inventory.Unread(&datastore.Ref) != nil {
		return nil
	}
	return &datastore.Ref
}

func userWords(user vmread.DiskUser) string {
	if user.Snapshot != nil {
		return "a snapshot of " + user.VMName
	}
	return user.VMName
}

func snapshotWords(snapshot *types.VirtualMachineSnapshotTree) string {
	return fmt.Sprintf("%s (id %d)", vsphere.Unescape(snapshot.Name), snapshot.Id)
}

// checkUsers refuses to destroy a file that anything else has. It also refuses to detach a disk from under one of the VM's
// own snapshots, since the detached file would be a delta whose parent goes with that snapshot.
func (e *slotEditor) checkUsers(index int, disk *types.VirtualDisk) {
	option, entry, files := diskOption(index), &e.entries[index], device.Files(disk)
	var snapshots, others []string
	for _, user := range e.target.DiskUses.Users {
		own := user.VM == e.target.VM.Self
		switch {
		case !slices.ContainsFunc(user.Disks, func(other *types.VirtualDisk) bool { return e.paths().mayShare(disk, other) }):
		case own && user.Snapshot != nil:
			snapshots = append(snapshots, snapshotWords(user.Snapshot))
		case !own:
			others = append(others, userWords(user))
		}
	}
	slices.Sort(snapshots)
	slices.Sort(others)
	if len(snapshots) > 0 {
		e.Refuse(option, "cannot be removed, since %s is part of the snapshot %s; remove that first", files[len(files)-1], phrase.List(snapshots))
	}
	switch hidden := e.target.DiskUses.Hidden; {
	case !entry.Destroy:
	case len(others) > 0:
		e.Refuse(option, "cannot be destroyed, since %s is also used by %s; give destroy: false to only detach it",
			files[len(files)-1], phrase.List(slices.Compact(others)))
	case hidden > 0 && e.looksShared(disk):
		e.Refuse(option, "is not destroyed, since it is shared, a delta or outside the VM's folder, and %d of the VMs on its datastore cannot be read; give destroy: false to only detach it", hidden)
	case hidden > 0:
		e.Warn("%d of the VMs on the datastore of %s cannot be read, so whether they use it is unknown.", hidden, option)
	}
}

// looksShared reports whether a disk is multi-writer, on a shared bus, a delta of another, or attached from another folder.
func (e *slotEditor) looksShared(disk *types.VirtualDisk) bool {
	files := device.Files(disk)
	isDelta := len(files) > 1 || optional.IsTrue(disk.NativeUnmanagedLinkedClone)
	return allowsSharing(e.Devices, disk) || isDelta || len(files) == 1 && !e.paths().inOwnFolder(files[0])
}

// allowsSharing reports whether a disk is multi-writer, or on a shared bus.
func allowsSharing(devices device.List, disk *types.VirtualDisk) bool {
	bus := optional.ValueOr(busSharingOf(devices, device.SlotOf(devices, disk)), "")
	return isMultiWriter(disk) || bus != "" && bus != types.VirtualSCSISharingNoSharing
}
