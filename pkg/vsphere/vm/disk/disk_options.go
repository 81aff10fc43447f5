// Package disk compares a VM's disks with their options, and gives the changes.
//
// Each Plan function takes the device changes that come earlier in the same reconfiguration, and returns only its own.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/placement"
)

// Disk is one entry of the disk option.
type Disk struct {
	Size             Size          `option:"size" doc:"The size with a unit of kb, mb, gb or tb, in any letter case. Units are powers of 1024, and the most is 62tb. A new disk needs one of the size options, or filename. A file that is attached grows to it too."`
	SizeKB           int64         `option:"size_kb" min:"0" doc:"The size in KiB."`
	SizeMB           int64         `option:"size_mb" min:"0" doc:"The size in MiB."`
	SizeGB           int64         `option:"size_gb" min:"0" doc:"The size in GiB."`
	SizeTB           int64         `option:"size_tb" min:"0" doc:"The size in TiB."`
	Type             string        `option:"type" choices:"thin,eagerzeroedthick,thick" doc:"The format of a new or cloned disk. Left out, a new disk is thick and a cloned one keeps its format."`
	Mode             string        `option:"disk_mode" choices:"persistent,independent_persistent,independent_nonpersistent" doc:"Whether snapshots include the disk, and whether writes last. Left out, a new disk is persistent."`
	Datastore        string        `option:"datastore" doc:"The datastore or datastore cluster for a new or cloned disk. The first disk's is also the VM's, unless the datastore option is given."`
	Autoselect       bool          `option:"autoselect_datastore" doc:"Take the datastore with the most free space after the task's other thick disks, among those whose name contains datastore and on which the user may allocate space."`
	Filename         DatastorePath `option:"filename" doc:"An existing disk file to attach, as [datastore] folder/name.vmdk. On vSAN the folder may be given by name or by id."`
	ControllerType   string        `option:"controller_type" choices:"buslogic,lsilogic,paravirtual,lsilogicsas,sata,nvme" doc:"The controller, which is added if it is missing. If one disk names its slot, all must, with controller_number and unit_number."`
	ControllerNumber *int32        `option:"controller_number" choices:"0,1,2,3" doc:"The controller's bus number."`
	UnitNumber       *int32        `option:"unit_number" min:"0" doc:"The disk's unit: up to 15 for SCSI or 64 for paravirtual, but not 7; up to 29 for SATA; up to 14 for NVMe."`
}

// Validate gathers the size options in Size.
func (d *Disk) Validate() error {
	return d.Size.gather(d.SizeKB, d.SizeMB, d.SizeGB, d.SizeTB)
}

// gather takes the counts of KiB, MiB, GiB and TiB. All that are given must agree.
func (s *Size) gather(counts ...int64) error {
	for power, count := range counts {
		if count > mostKB>>(10*power) {
			return errors.New("the size is too large")
		}
		size := Size(count << (10 * power))
		if size != 0 && *s != 0 && size != *s {
			return fmt.Errorf("two sizes are given, %s and %s", *s, size)
		}
		*s = cmp.Or(*s, size)
	}
	return nil
}

// sizeIs reports whether the entry gives that size. community.vmware may have made the disk, and rounds a size such
// as 0.3gb up where we round it down.
func (d *Disk) sizeIs(size Size) bool {
	return size == d.Size || size == d.Size+1 && d.SizeKB == 0
}

func diskOption(index int) string {
	return fmt.Sprintf("disk[%d]", index)
}

// DatastoreChoice says how the entry with that index picks its datastore.
func DatastoreChoice(disks []Disk, index int) placement.DatastoreChoice {
	return disks[index].datastoreChoice(diskOption(index))
}

func (d *Disk) datastoreChoice(option string) placement.DatastoreChoice {
	return placement.DatastoreChoice{Option: option + ".datastore", Name: d.Datastore, Automatic: d.Autoselect}
}

func (d *Disk) slot() device.Slot {
	return device.Slot{Bus: device.BusOf(d.ControllerType), Controller: *d.ControllerNumber, Unit: *d.UnitNumber}
}

// bySlot reports whether the disks are matched by slot instead of by position.
func bySlot(disks []Disk) bool {
	return slices.ContainsFunc(disks, func(d Disk) bool {
		return d.ControllerType != "" || optional.ValueOr(d.ControllerNumber, 0) != 0 || optional.ValueOr(d.UnitNumber, 0) != 0
	})
}

// ValidateDiskSlots checks that all entries name their slots or none does, and that the slots can exist together.
func ValidateDiskSlots(disks []Disk) error {
	if !bySlot(disks) {
		return nil
	}
	for i, disk := range disks {
		if disk.ControllerType == "" || disk.ControllerNumber == nil || disk.UnitNumber == nil {
			return fmt.Errorf("disk[%d] needs controller_type, controller_number and unit_number, since a disk names its slot", i)
		}
		at := disk.slot()
		if err := at.Check(disk.ControllerType); err != nil {
			return fmt.Errorf("disk[%d].%w", i, err)
		}
		for j, earlier := range disks[:i] {
			other := earlier.slot()
			if other == at {
				return fmt.Errorf("disk[%d] and disk[%d] are both at %s", j, i, at)
			}
			if other.Bus == at.Bus && other.Controller == at.Controller && earlier.ControllerType != disk.ControllerType {
				return fmt.Errorf("disk[%d] and disk[%d] give SCSI controller %d different types", j, i, at.Controller)
			}
		}
	}
	return nil
}

// TotalKB adds up the sizes that the entries give.
func TotalKB(disks []Disk) (total int64) {
	for _, disk := range disks {
		total += int64(disk.Size)
	}
	return total
}
