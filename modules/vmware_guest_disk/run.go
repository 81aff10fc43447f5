package vmwareguestdisk

import (
	"cmp"
	"context"
	"maps"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/needs"
)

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
