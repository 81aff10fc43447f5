package vmwareguest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
	"settle/pkg/web"
)

// createVM makes the first of a plan's writes, and asks for a new plan for whatever the VM still lacks.
func (j *job) createVM(ctx context.Context, writes []change.Write) error {
	first := writes[0]
	clone, cloned := first.Request.(*types.CloneVM_Task)
	j.runner.Left = writes[1:]
	if cloned && !reflect.ValueOf(*clone.Spec.Config).IsZero() {
		// Until the clone has been read, it may lack any of these settings.
		j.runner.Left = writes
	}
	ref, err := j.runner.Create(ctx, first, j.seen.Source)
	if vsphere.IsFault(err, "DuplicateName") && j.findRival(ctx) {
		return j.adoptVM(ctx, first.Op)
	}
	if err != nil {
		j.reportSpec(first.Request)
		if ref == nil && web.NotApplied(err) {
			return err
		}
		return j.adviseRerun(err, "The VM may exist")
	}
	if ref == nil {
		return ansible.Fail(first.Op, errors.New("vSphere reported success but named no new VM; run the task again"))
	}
	j.seen.Created, j.seen.Customized = true, cloned && clone.Spec.Customization != nil
	j.seen.ClonedUnshown = planner.SendsUnshown(first)
	if j.want.WaitForCustomization && !j.seen.Customized && !j.want.Stops() {
		j.run.Warn("The new VM is not customized, so wait_for_customization has nothing to wait for.")
	}
	if err := j.runner.Read(ctx, *ref); err != nil {
		return fmt.Errorf("cannot read the new VM: %w", err)
	}
	return plan.ErrAgain
}

// findRival reports whether someone else has made the wanted VM since it was looked for.
func (j *job) findRival(ctx context.Context) bool {
	return j.observe(ctx) == nil && j.seen.VM != nil
}

// adoptVM goes on with a VM that someone else has just made, as a rerun would once that is complete.
func (j *job) adoptVM(ctx context.Context, op string) error {
	j.run.Warn("Someone else made the VM while this task was about to, so the task went on with that VM.")
	if j.seen.VM.Config == nil {
		if err := j.runner.Await(ctx, change.Goal{Op: op, Until: change.Created, Limit: clock.Seconds(j.want.TaskTimeout)}); err != nil {
			return err
		}
		if err := j.runner.Read(ctx, j.seen.VM.Self); err != nil {
			return err
		}
	}
	return plan.ErrAgain
}

// adviseRerun says how to finish a new VM when the same task would not, since it then finds an existing one.
func (j *job) adviseRerun(err error, lead string) error {
	changes := rerunOptions(j.want, append(j.tags.writes(), j.runner.Left...))
	if err == nil || len(changes) == 0 {
		return err
	}
	return fmt.Errorf("%w. %s; to finish it, run the task again with %s", err, lead, strings.Join(changes, " and "))
}

// rerunOptions lists what a task must be given to make, on an existing VM, the writes that are left.
func rerunOptions(want *planner.Options, left []change.Write) (needed []string) {
	starts := slices.ContainsFunc(left, func(write change.Write) bool { return write.Op == change.OpPower })
	edits := slices.ContainsFunc(left, func(write change.Write) bool { return write.Op != change.OpPower })
	if starts && want.State != power.StateOn && want.State != power.StateRestarted {
		needed = append(needed, "state: poweredon")
	}
	if edits && !optional.IsTrue(want.Reconfigure) && (want.State != planner.StatePresent || len(needed) > 0) {
		needed = append(needed, "reconfigure: true")
	}
	if planner.SendsUnshown(left...) {
		needed = append(needed, "update_password: always beside each password")
	}
	return needed
}

func (j *job) reportSpec(request any) {
	switch request := request.(type) {
	case *types.CreateVM_Task:
		j.result.CloneMethod, j.result.ConfigSpec = "CreateVM_Task", planner.ShownSpec(request.Config)
	case *types.CreateChildVM_Task:
		j.result.CloneMethod, j.result.ConfigSpec = "CreateVM_Task", planner.ShownSpec(request.Config)
	case *types.CloneVM_Task:
		j.result.CloneMethod, j.result.ConfigSpec, j.result.CloneSpec = "Clone", planner.ShownSpec(request.Spec.Config), planner.ShownSpec(request.Spec)
	}
}
