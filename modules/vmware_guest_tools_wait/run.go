package vmwareguesttoolswait

import (
	"cmp"
	"context"
	"errors"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
)

func inform(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	if vmread.OutOfTouch(found.VM) != "" {
		s.Run.Warn("%s", vm.StaleWords(found.VM))
	}

	runner := apply.For(s, found, want.Timeout)
	var err error
	switch verdict := judge(found.VM); {
	case verdict.Status == wait.Ready:
	case verdict.Status == wait.Failed:
		err = ansible.Fail(ansible.OpWait, ansible.Diagnose(errors.New(verdict.Message), verdict.Cause, nil))
	case s.Run.CheckMode:
		s.Run.Warn("Check mode does not wait, and %s.", verdict.Message)
	default:
		err = runner.Await(ctx, change.Goal{Op: ansible.OpWait, Until: change.ToolsRunning, Limit: clock.Seconds(want.Timeout)})
	}
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil {
		result.Instance = vm.InstanceOf(found.Inventory, runner.VM)
	}
	return cmp.Or(err, readErr)
}

// IfMissing only warns in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return vm.ExcuseMissing(run, err)
}
