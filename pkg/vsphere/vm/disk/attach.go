package disk

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// attach gives a disk that is being added the entry's file.
func (e *diskEditor) attach(option string, wanted *Disk, disk *types.VirtualDisk) {
	filename, slot := string(wanted.Filename), device.SlotOf(e.Devices, disk)
	e.checkNotAttached(option, filename)
	disk.Backing.(fileBacking).GetVirtualDeviceFileBackingInfo().FileName = filename
	shown := fmt.Sprintf("%s at %s", filename, slot)
	if wanted.Size != 0 {
		shown += ", " + wanted.Size.String()
		e.checkFileSize(option, wanted, disk)
	}
	e.Differ(option, nil, shown)
}

// checkNotAttached refuses a file that the VM has already, unless this task detaches it.
func (e *diskEditor) checkNotAttached(option, filename string) {
	for _, disk := range device.Disks(e.Devices) {
		if e.target.Origin == change.CloneSource && disk.Key >= 0 {
			// The clone gets a copy of this one.
			continue
		}
		slot := device.SlotOf(e.Devices, disk)
		switch place, doubt := e.paths().find(disk, filename); {
		case place < 0, place == 0 && e.detaches(disk):
		case doubt != nil:
			e.Refuse(option+".filename", "may be a file of the disk at %s, which cannot be told, since %v; write its folder by the id, as in %s",
				slot, doubt, device.Files(disk)[place])
		case place > 0:
			e.Refuse(option+".filename", "is a parent of %s at %s, which any write to it would corrupt", device.Files(disk)[0], slot)
		default:
			e.Refuse(option+".filename", "is already the disk at %s; to move it, give that slot state: absent and destroy: false in vmware_guest_disk", slot)
		}
	}
}

// detaches reports whether the changes so far take a disk out and keep its files.
func (e *diskEditor) detaches(disk *types.VirtualDisk) bool {
	for _, planned := range e.Spec.DeviceChange {
		spec := planned.GetVirtualDeviceConfigSpec()
		if spec.Device == disk && spec.Operation == types.VirtualDeviceConfigSpecOperationRemove {
			return spec.FileOperation == ""
		}
	}
	return false
}

// checkFileSize refuses a size that a file cannot be given once it is attached.
func (e *diskEditor) checkFileSize(option string, wanted *Disk, disk *types.VirtualDisk) {
	e.checkSize(option, wanted.Size)
	switch now := e.paths().sizeOf(wanted.Filename); {
	case !e.Needs.None():
	case now == 0:
		e.Warn("The size of %s cannot be read before it is attached, which takes the privilege Datastore.Browse. "+
			"It is compared with %s.size afterwards.", wanted.Filename, option)
	case wanted.sizeIs(now):
	case now > wanted.Size:
		e.Refuse(option+".size", "is %s but %s is %s, and a disk cannot shrink; leave the size out", wanted.Size, wanted.Filename, now)
	default:
		e.checkGrowth(option+".size", disk)
	}
}

// sizeOf is the size of the disk in a file that the VM does not have yet, or 0 if that is unknown.
func (p paths) sizeOf(filename DatastorePath) Size {
	store := p.datastore(datastoreIn(string(filename)))
	if store == nil {
		return 0
	}
	file := datastore.DiskFile{Datastore: store.Ref, Path: string(filename.clean())}
	capacity, asked := p.target.Capacities[file]
	if !asked {
		p.needs.Capacity = &file
	}
	return Size(capacity)
}

// GrowAttached follows the reconfiguration that makes those changes. vSphere attaches a file with the size that it has,
// so an entry that gives another size needs a write of its own, which is planned from the attached disk.
func GrowAttached(disks []Disk, target change.Target, changes device.Changes) (set change.Set) {
	needed := false
	for i, wanted := range disks {
		if wanted.Size == 0 || wanted.Filename == "" || !attaches(changes, wanted.Filename) {
			continue
		}
		now := paths{target, &set.Needs}.sizeOf(wanted.Filename)
		needed = needed || now == 0
		if now != 0 && now < wanted.Size {
			needed = true
			set.Differ(diskOption(i)+".size", now.String(), wanted.Size.String())
		}
	}
	if needed {
		set.Add(change.Write{Op: change.OpReconfig, Deferred: true, GrowsDisks: true})
	}
	return set
}

func attaches(changes device.Changes, filename DatastorePath) bool {
	added := device.Disks(device.WithAdded(&types.VirtualMachineConfigInfo{}, changes))
	return slices.ContainsFunc(added, func(disk *types.VirtualDisk) bool { return slices.Contains(device.Files(disk), string(filename)) })
}
