package vmwaredeployovf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

// mostRounds is how often a run looks for the VM, while other runs make it or fail to.
const mostRounds = 4

type job struct {
	run     *ansible.Run
	session *vsphere.Session
	want    *options
	// found has the VM once there is one, and image is nil until it is needed.
	found vm.Found
	image *appliance.Image
	// imported is the import that this run has made or planned.
	imported []change.Write
	// plannedName is that of the VM which check mode would make.
	plannedName string
}

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	j := &job{run: s.Run, session: s, want: want}
	defer j.maskSecrets()
	if err := j.findOrImport(ctx); err != nil {
		return err
	}
	if j.found.VM == nil {
		out.Instance = &instance{Instance: vm.Instance{Name: j.plannedName}, planned: true}
		return j.showStart(ctx)
	}
	runner := apply.For(j.session, j.found, want.TaskTimeout)
	err := j.start(ctx, runner)
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil {
		out.Instance = &instance{Instance: *vm.InstanceOf(j.found.Inventory, runner.VM)}
	}
	return cmp.Or(err, readErr)
}

func maskGivenSecrets(run *ansible.Run, want *options, _ *result) error {
	run.AddURL(want.URL)
	(&job{run: run, want: want}).maskSecrets()
	return nil
}

func (j *job) maskSecrets() {
	passwords := passwordsOf(j.found.VM)
	if j.image != nil {
		passwords = append(passwords, j.image.Passwords...)
	}
	for _, secret := range secretsOf(j.want.Properties, passwords) {
		j.run.AddSecret(secret)
	}
}

// findOrImport leaves the VM in found, unless check mode has only planned it.
func (j *job) findOrImport(ctx context.Context) (err error) {
	for range mostRounds {
		j.run.Step(ansible.OpLookup)
		if j.found, err = j.find(ctx, j.want.Name); err != nil || j.found.VM != nil {
			return err
		}
		err = j.deploy(ctx)
		// Another run has taken the name since we looked.
		if !vsphere.IsFault(err, "DuplicateName") || !ansible.IsRefused(err) {
			return err
		}
	}
	return err
}

// find waits out an import of the VM that is under way, since vSphere removes the VM if that fails.
func (j *job) find(ctx context.Context, name string) (vm.Found, error) {
	search := vm.Search{Identity: j.want.identity(name), Warn: j.run.Warn, Pool: j.want.placement().ResourcePool, Also: inventory.Scan{Compute: true}}
	for range mostRounds {
		found, err := vm.Find(ctx, j.session, search)
		if err != nil || found.VM == nil {
			return found, err
		}
		other, err := importOf(ctx, j.session, found.VM)
		switch {
		case vsphere.IsGone(err):
			continue
		case err != nil || other == nil || other.State == types.TaskInfoStateSuccess:
			return found, err
		case j.run.CheckMode:
			j.run.Warn("Another run's import of this VM has not succeeded so far, and a real run would wait for its end.")
			return found, nil
		}
		follower := task.Attempt{Session: j.session, TimeoutSeconds: j.want.TaskTimeout}
		err = follower.Finish(ctx, other.Task)
		if follower.State == task.Failed {
			err = awaitRemoval(ctx, j.session, found.VM.Self)
		}
		if err != nil && !errors.Is(err, task.ErrLost) {
			return found, ansible.Failf(ansible.OpWait, "another run's import of %s has not ended: %w", name, err)
		}
	}
	return vm.Found{}, fmt.Errorf("other runs keep importing %s", name)
}

// owns reports whether this run, or an earlier one, has imported the VM.
func (j *job) owns(machine *vsphere.VM) bool {
	return len(j.imported) > 0 || isMarked(machine)
}

func (j *job) planStart(target change.Target) change.Set {
	if !j.owns(target.VM) {
		return planNamesake(target)
	}
	return planStart(j.want, target, j.session.Content.About)
}

// showStart records what would follow an import that check mode has not made.
func (j *job) showStart(ctx context.Context) error {
	set := j.planStart(unmadeVM(j.found.Server))
	j.run.SetDiff(plan.Diff(change.Removed(slices.Concat(j.imported, set.Writes))...))
	for _, write := range set.Writes {
		if err := j.run.Apply(ctx, ansible.Write{Op: write.Op, Target: j.imported[0].Target}); err != nil {
			return err
		}
	}
	return j.accept(set)
}

func (j *job) start(ctx context.Context, runner *apply.Runner) error {
	var unawaited []change.Write
	err := runner.Change(ctx, func(target change.Target) change.Set {
		set := j.planStart(target)
		unawaited = nil
		if last := len(set.Writes) - 1; set.Plans(change.OpPower) && !j.want.Wait && !j.want.WaitForIP && j.found.ReadOnly == nil {
			set.Writes, unawaited = set.Writes[:last], set.Writes[last:]
		}
		return set
	})
	j.run.SetDiff(plan.Diff(change.Removed(slices.Concat(j.imported, runner.Done, runner.Left, unawaited))...))
	if err != nil {
		return err
	}
	if len(unawaited) > 0 {
		write := unawaited[0]
		return j.run.Apply(ctx, ansible.Write{Op: write.Op, Target: runner.Path(), Do: func(ctx context.Context) error {
			_, err := task.Start(ctx, j.session, write.Request)
			return err
		}})
	}
	return runner.Await(ctx, waits(j.want, runner.VM, j.owns(runner.VM))...)
}

func (j *job) accept(set change.Set) error {
	for _, warning := range set.Warnings {
		j.run.Warn("%s", warning)
	}
	return ansible.Fail(ansible.OpValidate, set.Err())
}
