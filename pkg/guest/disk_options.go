package guest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Disk is one entry of the disk option.
type Disk struct {
	Size             Size          `option:"size" doc:"The size with a unit of kb, mb, gb or tb, in any letter case. Units are powers of 1024, and the most is 62tb. A new disk needs one of the size options, or filename."`
	SizeKB           int64         `option:"size_kb" min:"0" doc:"The size in KiB."`
	SizeMB           int64         `option:"size_mb" min:"0" doc:"The size in MiB."`
	SizeGB           int64         `option:"size_gb" min:"0" doc:"The size in GiB."`
	SizeTB           int64         `option:"size_tb" min:"0" doc:"The size in TiB."`
	Type             string        `option:"type" choices:"thin,eagerzeroedthick,thick" doc:"The format of a new or cloned disk. Left out, a new disk is thick and a cloned one keeps its format."`
	Mode             string        `option:"disk_mode" choices:"persistent,independent_persistent,independent_nonpersistent" doc:"Whether snapshots include the disk, and whether writes last. Left out, a new disk is persistent."`
	Datastore        string        `option:"datastore" doc:"The datastore or datastore cluster for a new or cloned disk. The first disk's is also the VM's, unless the datastore option is given."`
	Autoselect       bool          `option:"autoselect_datastore" doc:"Take the datastore with the most free space, among those whose name contains datastore."`
	Filename         DatastorePath `option:"filename" doc:"An existing disk file to attach, as [datastore] folder/name.vmdk."`
	ControllerType   string        `option:"controller_type" choices:"buslogic,lsilogic,paravirtual,lsilogicsas,sata,nvme" doc:"The controller, which is added if it is missing. If one disk names its slot, all must, with controller_number and unit_number."`
	ControllerNumber *int32        `option:"controller_number" choices:"0,1,2,3" doc:"The controller's bus number."`
	UnitNumber       *int32        `option:"unit_number" min:"0" doc:"The disk's unit: up to 15 for SCSI or 64 for paravirtual, but not 7; up to 29 for SATA; up to 14 for NVMe."`
}

// Size is a disk's size in KiB.
type Size int64

// mostKB is far over any disk, and far under what overflows when counted in bytes.
const mostKB = 1 << 45

// UnmarshalText reads a number and a unit, such as 10gb, 1.5 TB or 512Mi.
func (s *Size) UnmarshalText(text []byte) error {
	typed := strings.ToLower(strings.TrimSpace(string(text)))
	if typed == "" {
		return nil
	}
	if strings.HasPrefix(typed, "+") {
		return errors.New("must be the whole size that the disk is to have, and not an amount to add")
	}
	digits := strings.TrimRightFunc(typed, unicode.IsLetter)
	unit := strings.TrimSuffix(strings.TrimSuffix(typed[len(digits):], "b"), "i")
	power := slices.Index([]string{"k", "m", "g", "t"}, unit)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	kb := math.Floor(number * math.Pow(1024, float64(power)))
	if err != nil || strings.Trim(digits, "0123456789. ") != "" || power < 0 || kb < 1 || kb > mostKB {
		return errors.New("must be a positive number and a unit of kb, mb, gb or tb, such as 20gb")
	}
	*s = Size(kb)
	return nil
}

// String uses the largest unit that gives a whole number.
func (s Size) String() string {
	for power, unit := range slices.Backward([]string{"KB", "MB", "GB", "TB"}) {
		if scale := Size(1) << (10 * power); s%scale == 0 {
			return fmt.Sprintf("%d %s", int64(s/scale), unit)
		}
	}
	return ""
}

// DatastorePath is a file's path in the form that vSphere gives back.
type DatastorePath string

// UnmarshalText evens out the space after the datastore's name.
func (d *DatastorePath) UnmarshalText(text []byte) error {
	typed := strings.TrimSpace(string(text))
	if typed == "" {
		return nil
	}
	datastore, path, closed := strings.Cut(typed, "]")
	if !closed || !strings.HasPrefix(datastore, "[") || strings.TrimSpace(path) == "" {
		return errors.New("must be a datastore path, such as [datastore1] folder/file")
	}
	*d = DatastorePath(datastore + "] " + strings.TrimSpace(path))
	return nil
}

// Validate gathers the size options in Size.
func (d *Disk) Validate() error {
	for power, count := range []int64{d.SizeKB, d.SizeMB, d.SizeGB, d.SizeTB} {
		if count > mostKB>>(10*power) {
			return errors.New("the size is too large")
		}
		size := Size(count << (10 * power))
		if size != 0 && d.Size != 0 && size != d.Size {
			return fmt.Errorf("two sizes are given, %s and %s", d.Size, size)
		}
		d.Size = cmp.Or(d.Size, size)
	}
	return nil
}

func (d *Disk) storage(option string) storageChoice {
	return storageChoice{option: option + ".datastore", name: d.Datastore, automatic: d.Autoselect}
}

func (d *Disk) slot() slot {
	return slot{busOf(d.ControllerType), *d.ControllerNumber, *d.UnitNumber}
}

// bySlot reports whether the disks are matched by slot instead of by position.
func bySlot(disks []Disk) bool {
	return slices.ContainsFunc(disks, func(d Disk) bool {
		return d.ControllerType != "" || valueOr(d.ControllerNumber, 0) != 0 || valueOr(d.UnitNumber, 0) != 0
	})
}

func validateDiskSlots(disks []Disk) error {
	if !bySlot(disks) {
		return nil
	}
	for i, disk := range disks {
		if disk.ControllerType == "" || disk.ControllerNumber == nil || disk.UnitNumber == nil {
			return fmt.Errorf("disk[%d] needs controller_type, controller_number and unit_number, since a disk names its slot", i)
		}
		at := disk.slot()
		if err := at.check(disk.ControllerType); err != nil {
			return fmt.Errorf("disk[%d].%w", i, err)
		}
		for j, earlier := range disks[:i] {
			other := earlier.slot()
			if other == at {
				return fmt.Errorf("disk[%d] and disk[%d] are both at %s", j, i, at)
			}
			if other.bus == at.bus && other.controller == at.controller && earlier.ControllerType != disk.ControllerType {
				return fmt.Errorf("disk[%d] and disk[%d] give SCSI controller %d different types", j, i, at.controller)
			}
		}
	}
	return nil
}

func totalKB(disks []Disk) (total int64) {
	for _, disk := range disks {
		total += int64(disk.Size)
	}
	return total
}
