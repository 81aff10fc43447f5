package novacomputedrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/polling"
	"settle/pkg/openstack/rest"
	"settle/pkg/wait"
	"settle/pkg/web"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	result.Moved, result.Left = []moved{}, []left{}
	cloud, err := rest.Connect(ctx, run, &want.Connection)
	if err != nil {
		return withCause(err)
	}
	run.Step(ansible.OpLookup)
	found, err := surveyHost(ctx, cloud, want)
	if nova.IsUnknownHost(err) {
		return run.Predict(nova.StatusOp("disabled"), want.Host, err)
	}
	if err != nil {
		return withCause(err)
	}
	if err := validate(run, want, &found); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	disabled := found.own
	defer func() { run.SetDiff(diff(found, disabled, result.Moved)) }()
	began := time.Now()
	if disabled, err = disable(ctx, run, want, found); err != nil {
		return withCause(err)
	}
	result.DisabledReason = disabled.DisabledReason
	if run.CheckMode {
		return foresee(ctx, run, want, found, result)
	}
	d, wasDisabled := newDrainer(run, want, found), disabled == found.own
	defer d.report(result)
	if wasDisabled && allMayStay(found.steps) {
		return nil
	}
	if mayBeSilent(want, found, wasDisabled, time.Since(began)) {
		d.heartbeats = nova.Heartbeats{}
	}
	return drain(ctx, d)
}

// withCause gives a request's failure outside the wait the cause that it would have inside.
func withCause(err error) error {
	if web.Status(err) == 0 && !web.LoginFailed(err) && !web.Transient(err) {
		return err
	}
	return ansible.Diagnose(err, openstack.Cause(err), nil)
}

// validate adds a target_host that check mode takes on trust to the services.
func validate(run *ansible.Run, want *options, found *survey) error {
	if err := cmp.Or(checkDriver(*found), checkNames(want, found.servers)); err != nil {
		return err
	}
	err := checkTarget(want, found.services, found.steps)
	if nova.IsUnknownHost(err) && run.CheckMode {
		run.WarnUnvalidated(err)
		found.services = append(found.services, nova.Service{Host: want.TargetHost, Zone: found.own.Zone, Status: "enabled", State: "up"})
		return nil
	}
	return err
}

// disable returns the service as it is afterwards.
func disable(ctx context.Context, run *ansible.Run, want *options, found survey) (nova.Service, error) {
	if holdsHost(found.own) {
		if found.own.DisabledReason != want.Reason {
			run.Warn("The host was already disabled %s, which stands.", found.own.WhyDisabled())
		}
		return found.own, nil
	}
	disabled := found.own
	disabled.Status, disabled.DisabledReason = "disabled", want.Reason
	if err := nova.SetStatus(ctx, run, found.cloud, disabled); err != nil {
		return found.own, err
	}
	return disabled, nil
}

// holdsHost reports a disable that nova will not undo by itself.
func holdsHost(service nova.Service) bool { return service.Disabled() && !service.DisabledByNova() }

func allMayStay(steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return s.action != stay || !harmless(s.cause) })
}

func drain(ctx context.Context, d *drainer) error {
	d.run.Step(ansible.OpWait)
	want := d.want
	timeout := clock.Seconds(want.WaitTimeout)
	d.deadline = time.Now().Add(timeout)
	evidence := func(sighting wait.Sighting) any {
		return struct {
			Left []left `json:"left"`
			wait.Sighting
		}{d.left(), sighting}
	}
	verdict, err := polling.Wait{
		Timeout: timeout, Interval: clock.Seconds(want.PollInterval), What: "the host's servers and migrations", Evidence: evidence,
		// The deadline does not cut a write short, which would leave its outcome unknown.
		Look: func(look context.Context) (wait.Verdict, error) { return d.look(look, ctx) },
	}.Until(ctx)
	switch {
	case err != nil || verdict.Status == wait.Ready:
		return err
	case verdict.Status == wait.Pending:
		err = fmt.Errorf("%s is not empty after %g seconds: %s. Run the task again to go on", want.Host, want.WaitTimeout, describe(d.left()))
	default:
		err = fmt.Errorf("%s %s", want.Host, verdict.Message)
	}
	return ansible.Diagnose(err, verdict.Cause, evidence(wait.Sighting{}))
}
