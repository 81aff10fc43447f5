package guest

import (
	"cmp"
	"context"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

// job is one run of vmware_guest.
type job struct {
	run    *ansible.Run
	client *vsphere.Client
	want   *Options
	seen   *observed
	result *Result
	// firstTaskTime is when the server queued this run's first task.
	firstTaskTime *time.Time
	// stale says that the VM may have changed since it was read.
	stale bool
	// done and left are the steps that have been taken, and those still to take.
	done, left []step
	// refusals counts the writes that lost a race.
	refusals int
	// lastLookEnds is when a run that has failed stops reading, so that a frozen server cannot hold it up.
	lastLookEnds time.Time
}

func manage(ctx context.Context, run *ansible.Run, want *Options, result *Result) error {
	j := &job{run: run, want: want, result: result}
	j.maskSecrets()
	defer j.maskSecrets()
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	j.client, j.seen = client, newObserved(client)
	run.Step(ansible.OpLookup)
	if err := j.observe(ctx); err != nil {
		return err
	}
	made, err := j.validPlan(ctx)
	if err != nil {
		return err
	}
	j.announce(made)
	if j.seen.vm == nil && len(made.steps) > 0 && !run.CheckMode {
		err = j.createVM(ctx, made)
	} else {
		err = j.carryOut(ctx, made)
	}
	if err != nil && j.lastLookEnds.IsZero() {
		j.lastLookEnds = time.Now().Add(wait.LastLookTime)
	}
	return cmp.Or(err, j.reportInstance(ctx))
}

func (j *job) validPlan(ctx context.Context) (*plan, error) {
	if err := refuseBadValues(j.want.badValuesFor(j.want.usesOf(j.seen.vm != nil)...)); err != nil {
		return nil, err
	}
	made, err := j.completePlan(ctx)
	if err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	j.maskSecrets()
	if err := refuseBadValues(made.badValues); err != nil {
		return nil, err
	}
	if j.seen.readOnly != nil && (len(made.steps) > 0 || len(made.problems) > 0) {
		return nil, ansible.Fail(ansible.OpLookup, j.seen.readOnly)
	}
	return made, ansible.Fail(ansible.OpValidate, made.err())
}

// warnOf gives a plan's warnings. The first plan of a new VM has given them already.
func (j *job) warnOf(made *plan) {
	if j.seen.fresh {
		return
	}
	for _, warning := range made.warnings {
		j.run.Warn("%s", warning)
	}
	j.result.Drift = made.drift
}

// announce puts the plan in the result.
func (j *job) announce(made *plan) {
	j.warnOf(made)
	for _, text := range describeBadValues(j.want.badValues) {
		j.run.Warn("%s. This run does not use that value, so it goes on.", text)
	}
	j.run.SetDiff(made.diff())
	vm, result := j.seen.vm, j.result
	if vm != nil && j.want.edits() {
		result.Changes = map[string]any{}
	}
	switch {
	case !j.run.CheckMode:
	case vm == nil && len(made.steps) > 0:
		result.DesiredOperation = "deploy_vm"
	case vm != nil && j.want.State != statePresent:
		result.VMName, result.CurrentPowerState = vm.Name, strings.ToLower(string(vm.Runtime.PowerState))
		result.DesiredOperation = "set_vm_power_state"
		if j.want.State == stateAbsent {
			result.DesiredOperation = "remove_vm"
		}
	}
}

// withinLastLook keeps a read that follows a wait's deadline within the time of that wait's last look.
func (j *job) withinLastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.lastLookEnds.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, j.lastLookEnds)
}

func (j *job) reportInstance(ctx context.Context) error {
	if j.seen.vm == nil || j.want.State == stateAbsent {
		return nil
	}
	if j.stale {
		ctx, cancel := j.withinLastLook(ctx)
		defer cancel()
		if err := j.refresh(ctx, j.seen.vm.Self); err != nil {
			return ansible.Failf(ansible.OpLookup, "the task's work is done, but the VM cannot be read for the result: %w", err)
		}
	}
	j.result.Instance = instanceOf(j.seen.inventory, j.seen.vm)
	return nil
}
