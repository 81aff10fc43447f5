// Package vmwareguestdisk is vmware_guest_disk.
package vmwareguestdisk

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/needs"
)

type result struct {
	Changes map[string]any `json:"disk_changes,omitzero" returned:"when the VM was found" doc:"For each entry that changed something, under its index, one of 'Disk created.', 'Disk reconfigured.' and 'Disk deleted.'"`
	Disks   disk.Facts     `json:"disk_data,omitzero" returned:"when the VM was found" doc:"The disks after the task, or in check mode as they are, in the form that vmware_guest_disk_info returns."`
}

// Module is vmware_guest_disk.
var Module = vm.Define(docs, manage)

type options struct {
	vm.Identity
	Disks       []disk.SlotDisk `option:"disk" doc:"The slots to manage. With none, the task only returns disk_data."`
	TaskTimeout int64           `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

func (o *options) Validate() error {
	return errors.Join(o.Identity.Validate(), disk.ValidateSlots(o.Disks), controlchars.Check(o))
}

// ValidateNulls refuses a null in the options that say which VM is to lose a disk.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if !disk.RemovesAny(o.Disks) {
		return nil
	}
	return vm.RefuseNullPlace(&o.Identity, nulls)
}

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	runner := apply.For(s, found, want.TaskTimeout)
	runner.Scope = needs.Scope{VMName: found.VM.Name, DiskKB: disk.LargestKB(want.Disks)}
	err := runner.Change(ctx, func(target change.Target) change.Set { return disk.PlanSlots(want.Disks, target) })
	result.Changes = map[string]any{}
	for _, done := range runner.Done {
		maps.Copy(result.Changes, done.Changes)
	}
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil && runner.VM.Config != nil {
		result.Disks = disk.FactsOf(runner.VM.Config.Hardware.Device)
	}
	return cmp.Or(err, readErr)
}

// IfMissing predicts the change in check mode, if the task has any disk.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	if len(o.Disks) == 0 {
		return vm.ExcuseMissing(run, err)
	}
	return run.Predict(change.OpReconfig, vm.Label(&o.Identity), err)
}
