package vmwareguest

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

// job is one run of vmware_guest.
type job struct {
	run     *ansible.Run
	session *vsphere.Session
	runner  *apply.Runner
	want    *planner.Options
	seen    *planner.Observed
	result  *result
	// goals are the last plan's.
	goals []change.Goal
	// shortfall is the failure that follows the last plan's writes.
	shortfall error
	tags      tagPlan
	// accepted says that a plan has passed the checks.
	accepted bool
}

func manage(ctx context.Context, s *vsphere.Session, want *planner.Options, result *result) error {
	j := &job{run: s.Run, session: s, want: want, result: result}
	j.runner = &apply.Runner{Session: s, TimeoutSeconds: want.TaskTimeout}
	defer j.maskSecrets()
	if err := j.observe(ctx); err != nil {
		return err
	}
	if j.cannotMakeVM() {
		return j.predictForMissingVM()
	}
	err := j.carryOut(ctx)
	if !j.accepted {
		return err
	}
	if j.seen.Created {
		err = j.adviseRerun(err, "The VM exists now")
	}
	if j.runner.VM == nil || want.State == planner.StateAbsent {
		return err
	}
	instance, err := j.runner.Instance(ctx, err)
	// The restoring of power may have read the VM when this read cannot.
	result.Instance = cmp.Or(instance, result.Instance)
	return err
}

func maskGivenSecrets(run *ansible.Run, want *planner.Options, _ *result) error {
	(&job{run: run, want: want}).maskSecrets()
	return nil
}

// validPlan plans for the VM as it was last read. It returns an error if nothing may be written.
func (j *job) validPlan(ctx context.Context) (*planner.Plan, error) {
	j.seen.VM = j.runner.VM
	if err := j.want.RefuseBadValues(j.seen.VM != nil); err != nil {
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
	if err := made.RefuseBadValues(); err != nil {
		return nil, err
	}
	if problems := made.Err(); j.run.CheckMode && ansible.IsMissing(problems) {
		j.run.WarnUnvalidated(problems)
		made.AssumeMissing(j.want, j.seen)
	}
	if err := j.planTags(ctx, made); err != nil {
		return nil, err
	}
	if j.seen.ReadOnly != nil && (made.WouldWrite() || len(j.tags.steps) > 0 || len(made.Unmet) > 0) {
		return nil, ansible.Fail(ansible.OpLookup, j.seen.ReadOnly)
	}
	if err := j.seen.CheckWrites(j.session, made.Writes); err != nil {
		return nil, err
	}
	if err := made.Refusal(j.want); err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	if j.seen.Created {
		// The first plan of a new VM has given them already.
		made.Warnings = nil
	} else {
		j.result.Drift = planner.DriftOf(made)
	}
	// A VM that is to stop does so first, since a failure must not keep it running.
	if err := made.Shortfall(j.want); err != nil && !j.want.Stops() {
		for _, warning := range made.Warnings {
			j.run.Warn("%s", warning)
		}
		return nil, err
	}
	return made, nil
}

// carryOut brings the VM to what the task says, and then waits for the last plan's goals.
func (j *job) carryOut(ctx context.Context) error {
	err := j.runner.Converge(ctx, j.nextPlan, func(write change.Write, machine *vsphere.VM) change.Set {
		return planner.Compare(j.want, j.seen, write, machine)
	})
	err = j.restorePower(ctx, err)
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

// nextPlan gives the runner what is still to do, and keeps what the plan asks for beyond its writes.
func (j *job) nextPlan(ctx context.Context) (change.Set, error) {
	// Whoever has changed the VM may have taken a snapshot of it, or shared a disk.
	j.seen.DiskUses = nil
	made, err := j.validPlan(ctx)
	if err != nil {
		return change.Set{}, err
	}
	if !j.seen.Created {
		j.announce(made)
	}
	j.accepted, j.goals, j.shortfall = true, made.Goals, made.Shortfall(j.want)
	// A later plan finds the VM off, and must still start it.
	j.seen.OwesPowerOn = j.seen.OwesPowerOn || made.RestoresPower
	set := made.Set
	set.Writes = j.withTags(made.Writes)
	if j.seen.VM == nil && len(set.Writes) > 0 && !j.run.CheckMode {
		set.Writes[0].Procedure = func(ctx context.Context) error { return j.createVM(ctx, made.Writes) }
	}
	return set, nil
}

// reportDowntime gives needs_downtime, which stays true once a plan has needed it.
func (j *job) reportDowntime(made *planner.Plan) {
	if j.run.CheckMode || j.want.Downtime != "" {
		j.result.NeedsDowntime = new(made.NeedsDowntime || optional.IsTrue(j.result.NeedsDowntime))
	}
}

// announce puts the plan in the result.
func (j *job) announce(made *planner.Plan) {
	made.WarnOfBadValues(j.want)
	machine, result := j.seen.VM, j.result
	if machine != nil && j.want.Edits() {
		result.Changes = map[string]any{}
	}
	switch {
	case !j.run.CheckMode:
	case machine == nil && len(made.Writes) > 0:
		result.DesiredOperation = "deploy_vm"
	case machine != nil && j.want.State != planner.StatePresent:
		result.VMName, result.CurrentPowerState = machine.Name, strings.ToLower(string(machine.Runtime.PowerState))
		result.DesiredOperation = "set_vm_power_state"
		if j.want.State == planner.StateAbsent {
			result.DesiredOperation = "remove_vm"
		}
	}
}
