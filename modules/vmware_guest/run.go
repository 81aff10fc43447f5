package vmwareguest

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

// job is one run of vmware_guest.
type job struct {
	run     *ansible.Run
	session *vsphere.Session
	runner  *apply.Runner
	want    *options
	seen    *observed
	result  *result
	// goals are the last plan's.
	goals []change.Goal
	// shortfall is the failure that follows the last plan's writes.
	shortfall error
	tags      tagPlan
}

func manage(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	j := &job{run: s.Run, session: s, want: want, result: result}
	j.runner = &apply.Runner{Run: s.Run, Session: s, TimeoutSeconds: want.TaskTimeout}
	defer j.maskSecrets()
	if err := j.observe(ctx); err != nil {
		return err
	}
	if j.cannotMakeVM() {
		return j.predictForMissingVM()
	}
	made, err := j.validPlan(ctx)
	if err != nil {
		return err
	}
	j.announce(made)
	if j.seen.VM == nil && len(made.Writes) > 0 && !s.Run.CheckMode {
		err = j.createVM(ctx, made)
	} else {
		err = j.carryOut(ctx, made)
	}
	return cmp.Or(err, j.reportInstance(ctx, err))
}

func maskGivenSecrets(run *ansible.Run, want *options, _ *result) error {
	(&job{run: run, want: want}).maskSecrets()
	return nil
}

// validPlan plans for the VM as it was last read. It returns an error if nothing may be written.
func (j *job) validPlan(ctx context.Context) (*plan, error) {
	j.seen.VM = j.runner.VM
	if err := refuseBadValues(j.want.badValuesFor(j.want.usesOf(j.seen.VM != nil)...)); err != nil {
		return nil, err
	}
	made, err := j.completePlan(ctx)
	if err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	j.maskSecrets()
	if err := j.refuseMaskedEdits(); err != nil {
		return nil, err
	}
	j.reportDowntime(made)
	if err := refuseBadValues(made.badValues); err != nil {
		return nil, err
	}
	j.assumeMissing(made)
	if err := j.planTags(ctx, made); err != nil {
		return nil, err
	}
	if j.seen.ReadOnly != nil && (made.wouldWrite() || len(j.tags.steps) > 0 || len(made.unmet) > 0) {
		return nil, ansible.Fail(ansible.OpLookup, j.seen.ReadOnly)
	}
	if err := j.seen.CheckWrites(j.session, made.Writes); err != nil {
		return nil, err
	}
	if err := made.err(j.want); err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	// A VM that is to stop does so first, since a failure must not keep it running.
	if err := made.shortfall(j.want); err != nil && !j.want.stops() {
		j.warnOf(made)
		return nil, err
	}
	return made, nil
}

// carryOut makes a plan's writes and then waits for its goals.
func (j *job) carryOut(ctx context.Context, made *plan) error {
	j.adopt(made)
	writes, err := j.applyTags(ctx, made.Writes)
	if err != nil {
		return err
	}
	err = j.restorePower(ctx, j.runner.Apply(ctx, writes, j))
	if j.result.Changes != nil {
		for _, done := range j.runner.Done {
			maps.Copy(j.result.Changes, done.Changes)
		}
	}
	if err := cmp.Or(err, j.shortfall); err != nil {
		return err
	}
	return j.runner.Await(ctx, j.goals...)
}

// PlanAgain makes the job a apply.Planner.
func (j *job) PlanAgain(ctx context.Context, _ *vsphere.VM) ([]change.Write, error) {
	// Whoever has changed the VM may have taken a snapshot of it, or shared a disk.
	j.seen.DiskUses = nil
	made, err := j.validPlan(ctx)
	if err != nil {
		return nil, err
	}
	j.warnOf(made)
	j.adopt(made)
	return made.Writes, nil
}

// adopt keeps what a plan asks for beyond its writes. A later plan finds the VM off, and must still start it.
func (j *job) adopt(made *plan) {
	j.goals, j.shortfall = made.goals, made.shortfall(j.want)
	j.seen.owesPowerOn = j.seen.owesPowerOn || made.restoresPower
}

// reportDowntime gives needs_downtime, which stays true once a plan has needed it.
func (j *job) reportDowntime(made *plan) {
	if j.run.CheckMode || j.want.Downtime != "" {
		j.result.NeedsDowntime = new(made.needsDowntime || optional.IsTrue(j.result.NeedsDowntime))
	}
}

// Compare makes the job a apply.Planner. A deferred write grows disks or connects the NICs.
func (j *job) Compare(write change.Write, machine *vsphere.VM) change.Set {
	if write.GrowsDisks {
		return planDisks(j.want, j.seen.Server, machine)
	}
	if write.Deferred {
		return planNICs(j.want.Networks, j.seen.Server, machine)
	}
	if write.Op == change.OpDetachDisks {
		return stillAttached(write, machine.Config)
	}
	return planEdits(j.want, j.seen, machine).Set
}

// warnOf gives a plan's warnings and its drift. The first plan of a new VM has given them already.
func (j *job) warnOf(made *plan) {
	if j.seen.created {
		return
	}
	for _, warning := range made.Warnings {
		j.run.Warn("%s", warning)
	}
	j.result.Drift = driftOf(made)
}

// announce puts the plan in the result.
func (j *job) announce(made *plan) {
	j.warnOf(made)
	for _, text := range describeBadValues(j.want.badValues) {
		j.run.Warn("%s. This run does not use that value, so it goes on.", text)
	}
	j.run.SetDiff(change.Diff(append(j.tags.writes(), made.Writes...)))
	machine, result := j.seen.VM, j.result
	if machine != nil && j.want.edits() {
		result.Changes = map[string]any{}
	}
	switch {
	case !j.run.CheckMode:
	case machine == nil && len(made.Writes) > 0:
		result.DesiredOperation = "deploy_vm"
	case machine != nil && j.want.State != statePresent:
		result.VMName, result.CurrentPowerState = machine.Name, strings.ToLower(string(machine.Runtime.PowerState))
		result.DesiredOperation = "set_vm_power_state"
		if j.want.State == stateAbsent {
			result.DesiredOperation = "remove_vm"
		}
	}
}

// reportInstance puts the VM in the result, after a failure too.
func (j *job) reportInstance(ctx context.Context, failure error) error {
	if j.runner.VM == nil || j.want.State == stateAbsent {
		return nil
	}
	if err := j.runner.ReadForResult(ctx, failure); err != nil {
		return err
	}
	j.result.Instance = vm.InstanceOf(j.seen.Inventory, j.runner.VM)
	return nil
}
