package vmwareguestpowerstate

import (
	"cmp"
	"context"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	result.Answer = want.Answer
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	switch {
	case ansible.IsMissing(err) && want.ScheduledAt != nil:
		return run.Predict(opSchedule, vm.Label(&want.Identity), err)
	case ansible.IsMissing(err):
		return run.Predict(change.OpPower, vm.Label(&want.Identity), err)
	case err != nil:
		return err
	}

	// The runner sends each write through the ledger, follows its task, and settles a lost reply or a lost race.
	runner := apply.For(run, client, found, want.TaskTimeout)
	if want.ScheduledAt == nil {
		err = changeNow(ctx, runner, want, found)
	} else {
		result.ScheduledTask = &scheduledTask{taskName(want, found.VM), inUTC(want.ScheduledAt.at), want.ScheduleEnabled.Value}
		err = scheduling{run, client, want, found, result}.converge(ctx)
	}
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil {
		result.Instance = vm.InstanceOf(found.Inventory, runner.VM)
	}
	return cmp.Or(err, readErr)
}

func changeNow(ctx context.Context, runner *apply.Runner, want *options, found vm.Found) error {
	answerer := &answerer{runner: runner, answers: want.Answer}
	runner.Answer = answerer.answerNow
	if answerable(want, found) {
		if err := answerer.unblock(ctx); err != nil {
			return err
		}
	}
	err := runner.Change(ctx, func(target change.Target) change.Set { return plan(want, target) })
	if len(answerer.sent.Differences) > 0 {
		runner.Run.SetDiff(change.Diff(slices.Concat([]change.Write{answerer.sent}, runner.Done, runner.Left)))
	}
	return err
}
