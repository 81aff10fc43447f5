package drain

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack/internal/nova"
	"settle/pkg/openstack/internal/placement"
	"settle/pkg/openstack/internal/polling"
	"settle/pkg/openstack/internal/rest"
	"settle/pkg/wait"
)

// host is the compute host, and the way to read it.
type host struct {
	cloud     rest.Cloud
	name      string
	providers []string
}

// consumers lists what holds an allocation on the host.
func (h host) consumers(ctx context.Context) ([]string, error) {
	var all []string
	for _, provider := range h.providers {
		consumers, err := placement.Consumers(ctx, h.cloud, provider)
		if err != nil {
			return nil, err
		}
		all = append(all, consumers...)
	}
	return all, nil
}

// survey is all that is read before the first write.
type survey struct {
	host
	snapshot
	services []nova.Service
	own      nova.Service
	steps    []step
	strays   []step
}

func surveyHost(ctx context.Context, cloud rest.Cloud, want *options) (s survey, err error) {
	s.host = host{cloud: cloud, name: want.Host}
	if s.services, err = nova.ComputeServices(ctx, cloud); err != nil {
		return s, err
	}
	if s.own, err = nova.Find(s.services, want.Host); err != nil {
		return s, err
	}
	if s.providers, err = nova.HypervisorsOf(ctx, cloud, want.Host); err != nil {
		return s, err
	}
	if s.migrations, err = nova.ReadMigrations(ctx, cloud, want.Host, nil); err != nil {
		return s, err
	}
	if s.servers, err = nova.ServersOn(ctx, cloud, want.Host); err != nil {
		return s, err
	}
	consumers, err := s.consumers(ctx)
	s.steps = plan(want, s.snapshot)
	s.strays = strayAllocations(s.steps, consumers)
	return s, err
}

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	result.Moved, result.Left = []moved{}, []left{}
	cloud, err := rest.Connect(ctx, run, &want.Connection)
	if err != nil {
		return err
	}
	run.Step(ansible.OpLookup)
	found, err := surveyHost(ctx, cloud, want)
	if nova.IsUnknownHost(err) {
		return run.Predict(nova.StatusOp("disabled"), want.Host, err)
	}
	if err != nil {
		return err
	}
	if err := checkTarget(want, found.services, found.steps); nova.IsUnknownHost(err) && run.CheckMode {
		run.WarnUnvalidated(err)
		found.services = append(found.services, nova.Service{Host: want.TargetHost, Status: "enabled", State: "up"})
	} else if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	disabled := found.own
	defer func() { run.SetDiff(diff(found, disabled, result.Moved)) }()
	if !found.own.Disabled() {
		disabled.Status, disabled.DisabledReason = "disabled", want.Reason
		if err := nova.SetStatus(ctx, run, cloud, disabled); err != nil {
			disabled = found.own
			return err
		}
	} else if found.own.DisabledReason != want.Reason {
		run.Warn("The host was already disabled %s, which stands.", found.own.WhyDisabled())
	}
	result.DisabledReason = disabled.DisabledReason
	if run.CheckMode {
		return foresee(ctx, run, want, found, result)
	}
	return drain(ctx, run, want, found, result)
}

func drain(ctx context.Context, run *ansible.Run, want *options, found survey, result *result) error {
	run.Step(ansible.OpWait)
	d := newDrainer(run, want, found)
	defer func() { result.Moved, result.Left = d.moved(), d.left() }()
	if found.own.Disabled() && len(found.strays) == 0 && d.onlyStopped() {
		return nil
	}
	timeout := wait.Seconds(want.WaitTimeout)
	d.deadline = time.Now().Add(timeout)
	evidence := func(sighting wait.Sighting) any {
		return struct {
			Left []left `json:"left"`
			wait.Sighting
		}{d.left(), sighting}
	}
	verdict, err := polling.Wait{
		Timeout: timeout, Interval: wait.Seconds(want.PollInterval), What: "the host's servers and migrations", Evidence: evidence,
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

// foresee is check mode: it records the writes of the plan, and says what would be left.
func foresee(ctx context.Context, run *ansible.Run, want *options, found survey, result *result) error {
	for _, next := range append(found.steps, found.strays...) {
		if refusal := foreseeRefusal(next, found.own, found.services); next.action == start && refusal != "" {
			next = next.instead(stay, causeRefused, "%s", refusal)
		}
		var ops []string
		switch next.action {
		case start:
			ops = append(ops, startOp(next.kind))
			result.Moved = append(result.Moved, movedOf(next.server, next.kind, want.TargetHost))
		case follow:
			result.Moved = append(result.Moved, movedOf(next.server, next.kind, next.migration.To))
		default:
			result.Left = append(result.Left, next.left())
			continue
		}
		if next.kind == nova.Cold {
			ops = append(ops, opConfirm)
		}
		for _, op := range ops {
			if err := run.Apply(ctx, ansible.Write{Op: op, Target: next.server.Label()}); err != nil {
				return err
			}
		}
	}
	if problems := describe(result.Left); problems != "" {
		run.Warn("As things stand, the host would not become empty: %s.", problems)
	}
	return nil
}

// diff shows the service, and the servers that were on the host and have not moved.
func diff(found survey, service nova.Service, moves []moved) (before, after any) {
	gone := map[string]bool{}
	for _, move := range moves {
		gone[move.ID] = true
	}
	all, staying := []string{}, []string{}
	for _, server := range found.servers {
		all = append(all, server.Label())
		if !gone[server.ID] {
			staying = append(staying, server.Label())
		}
	}
	state := func(service nova.Service, servers []string) any {
		return map[string]any{"status": service.Status, "disabled_reason": service.DisabledReason, "servers": servers}
	}
	return state(found.own, all), state(service, staying)
}
