package guest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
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
		err = j.createVM(ctx, made.steps[0])
	} else {
		err = j.carryOut(ctx, made)
	}
	if reportErr := j.reportInstance(ctx); err == nil {
		return reportErr
	}
	return err
}

func (j *job) validPlan(ctx context.Context) (*plan, error) {
	made, err := j.completePlan(ctx)
	if err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	j.maskSecrets()
	if j.seen.readOnly != nil && (len(made.steps) > 0 || len(made.problems) > 0) {
		return nil, ansible.Fail(ansible.OpLookup, j.seen.readOnly)
	}
	return made, ansible.Fail(ansible.OpValidate, made.err())
}

// announce puts the plan in the result.
func (j *job) announce(made *plan) {
	for _, warning := range made.warnings {
		j.run.Warn("%s", warning)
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

func (j *job) carryOut(ctx context.Context, made *plan) error {
	for _, planned := range made.steps {
		if planned.late != nil && !j.run.CheckMode {
			j.run.Step(planned.op)
			if err := j.refresh(ctx, j.seen.vm.Self); err != nil {
				return err
			}
			needed := planned.late(j.seen.vm)
			if needed == nil {
				continue
			}
			planned, planned.changes = *needed, nil
		}
		j.stale = !j.run.CheckMode
		if _, err := j.perform(ctx, planned); j.want.State == stateAbsent && vsphere.IsGone(err) {
			// Someone else has just removed it.
			return nil
		} else if err != nil {
			return err
		}
		if j.result.Changes != nil {
			maps.Copy(j.result.Changes, planned.changes)
		}
		if planned.then != nil {
			if err := j.await(ctx, *planned.then); err != nil {
				return err
			}
		}
	}
	j.stale = j.stale || len(made.goals) > 0 && !j.run.CheckMode
	return j.await(ctx, made.goals...)
}

// createVM makes the VM, and then gives it whatever it still lacks.
func (j *job) createVM(ctx context.Context, first step) error {
	made, err := j.perform(ctx, first)
	if err != nil {
		j.reportSpec(first.request)
		if made == nil && vsphere.Refused(err) {
			return err
		}
		return j.adviseRerun(err, "The VM may exist")
	}
	if made == nil {
		return ansible.Fail(first.op, errors.New("vSphere reported success but named no new VM; run the task again"))
	}
	clone, cloned := first.request.(*types.CloneVM_Task)
	j.seen.fresh, j.seen.customized = true, cloned && clone.Spec.Customization != nil
	if j.want.WaitForCustomization && !j.seen.customized {
		j.run.Warn("The new VM is not customized, so wait_for_customization has nothing to wait for.")
	}
	return j.adviseRerun(j.finishVM(ctx, *made), "The VM exists now")
}

func (j *job) finishVM(ctx context.Context, ref vsphere.Ref) error {
	if err := j.refresh(ctx, ref); err != nil {
		return fmt.Errorf("cannot read the new VM: %w", err)
	}
	rest, err := j.validPlan(ctx)
	if err != nil {
		return err
	}
	return j.carryOut(ctx, rest)
}

// adviseRerun says how to finish a new VM when the same task would not, since it then finds an existing one.
func (j *job) adviseRerun(err error, lead string) error {
	var changes []string
	if j.want.startsNewVM() && j.want.State != stateOn && j.want.State != stateRestarted {
		changes = append(changes, "state: poweredon")
	}
	if !j.want.Reconfigure && (j.want.State != statePresent || len(changes) > 0) {
		changes = append(changes, "reconfigure: true")
	}
	if err == nil || len(changes) == 0 {
		return err
	}
	return fmt.Errorf("%w. %s; to finish it, run the task again with %s", err, lead, strings.Join(changes, " and "))
}

func (j *job) reportSpec(request any) {
	switch request := request.(type) {
	case *types.CreateVM_Task:
		j.result.CloneMethod, j.result.ConfigSpec = "CreateVM_Task", shownSpec(request.Config)
	case *types.CloneVM_Task:
		j.result.CloneMethod, j.result.ConfigSpec, j.result.CloneSpec = "Clone", shownSpec(request.Spec.Config), shownSpec(request.Spec)
	}
}

func (j *job) reportInstance(ctx context.Context) error {
	if j.seen.vm == nil || j.want.State == stateAbsent {
		return nil
	}
	if j.stale {
		if err := j.refresh(ctx, j.seen.vm.Self); err != nil {
			return ansible.Failf(ansible.OpLookup, "the task's work is done, but the VM cannot be read for the result: %w", err)
		}
	}
	j.result.Instance = instanceOf(j.seen.inventory, j.seen.vm)
	return nil
}
