package vmwareguestdisk

import (
	"errors"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/sendable"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
)

type options struct {
	vm.Identity
	Disks       []disk.SlotDisk `option:"disk" doc:"The slots to manage. With none, the task only returns disk_data."`
	TaskTimeout int64           `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

func (o *options) Validate() error {
	return errors.Join(o.Identity.Validate(), disk.ValidateSlots(o.Disks), sendable.Check(o))
}

// ValidateNulls refuses a null in the options that say which VM is to lose a disk.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if !disk.RemovesAny(o.Disks) {
		return nil
	}
	return vm.RefuseNullPlace(&o.Identity, nulls)
}
