package vmwareguestdisk

import (
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
)

func (o *options) plan(target change.Target) change.Set {
	return disk.PlanSlots(o.Disks, target)
}
