package vmwareguestpowerstate

import (
	"context"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	// The runner sends each write through the ledger, follows its task, and settles a lost reply or a lost race.
	runner := apply.For(s, found, want.TaskTimeout)
	var err error
	if want.ScheduledAt == nil {
		err = changeNow(ctx, runner, want, found)
	} else {
		result.ScheduledTask = &scheduledTask{taskName(want, found.VM), inUTC(want.ScheduledAt.at), want.ScheduleEnabled.Value}
		err = changeLater(ctx, s, found, want, result)
	}
	result.Instance, err = runner.Instance(ctx, err)
	return err
}

func echoAnswer(_ *ansible.Run, want *options, result *result) error {
	result.Answer = want.Answer
	return nil
}

// IfMissing predicts the change in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	if o.ScheduledAt != nil {
		return run.Predict(opSchedule, vm.Label(&o.Identity), err)
	}
	return run.Predict(change.OpPower, vm.Label(&o.Identity), err)
}

func changeNow(ctx context.Context, runner *apply.Runner, want *options, found vm.Found) error {
	answerer := &answerer{runner: runner, answers: want.Answer}
	runner.Answer = answerer.answerNow
	if answerable(want, found) {
		if err := answerer.unblock(ctx); err != nil {
			return err
		}
	}
	err := runner.Change(ctx, func(target change.Target) change.Set { return planPower(want, target) })
	if len(answerer.sent) > 0 {
		runner.Session.Run.SetDiff(plan.Diff(slices.Concat(answerer.sent, change.Removed(runner.Done), change.Removed(runner.Left))...))
	}
	return err
}
