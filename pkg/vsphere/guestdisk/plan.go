package guestdisk

import (
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/storage"
)

func (o *options) plan(target change.Target) change.Set {
	return storage.PlanSlots(o.Disks, target)
}
