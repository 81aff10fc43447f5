package disk

import (
	"slices"

	"settle/pkg/ansible"
)

// ValidateNulls refuses a null in the options that say which disk is to be destroyed.
func (d *SlotDisk) ValidateNulls(nulls ansible.Nulls) error {
	if d.State != stateAbsent || !d.Destroy {
		return nil
	}
	guards := []string{"filename"}
	if d.ControllerType == "" && d.SCSIController == nil {
		guards = append(guards, "controller_type")
	}
	return nulls.Refuse("destroy another disk than is meant", guards...)
}

// RemovesAny reports whether an entry takes a disk out of its slot.
func RemovesAny(disks []SlotDisk) bool {
	return slices.ContainsFunc(disks, func(disk SlotDisk) bool { return disk.State == stateAbsent })
}
