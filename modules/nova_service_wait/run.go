package novaservicewait

import (
	"context"
	"errors"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/polling"
	"settle/pkg/openstack/rest"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

func run(ctx context.Context, run *ansible.Run, options *options, result *result) error {
	w := &waiter{options: options, heartbeats: nova.Heartbeats{}, forgivesUnregistered: run.CheckMode && options.FailOnMissing}
	w.record(nil)
	defer func() { *result = w.latest.result }()
	if len(options.Hosts) == 0 {
		return nil
	}
	client, err := openstack.NewClient(&options.Connection, run)
	if err != nil {
		return err
	}
	w.list = (&lister{cloud: rest.Cloud{Client: client}, binary: options.Binary}).list
	run.Step(ansible.OpWait)
	verdict, err := w.await(ctx)
	if verdict.Status == wait.Ready && len(w.latest.Missing) > 0 {
		run.WarnUnvalidated(errors.New(w.latest.describe(options.Binary)))
	}
	if err != nil || verdict.Status == wait.Ready {
		return err
	}
	text := fmt.Sprintf("after %g seconds, %s", options.WaitTimeout, verdict.Message)
	if options.FailOnMissing {
		return ansible.Diagnose(errors.New(text), verdict.Cause, w.latest)
	}
	run.Warn("Hosts are missing: %s.", text)
	return nil
}

// waiter polls, and keeps what the latest answer said.
type waiter struct {
	options    *options
	list       func(context.Context) ([]nova.Service, error)
	heartbeats nova.Heartbeats
	latest     assessment
	// forgivesUnregistered is for check mode, in which the task that would start a service has not done so.
	forgivesUnregistered bool
}

func (w *waiter) record(services []nova.Service) {
	var isUp func(nova.Service) bool
	switch w.options.Require {
	case "up":
		isUp = nova.Service.SendsHeartbeats
	case "heartbeat":
		w.heartbeats.Note(services)
		isUp = w.heartbeats.Heard
	}
	w.latest = assess(w.options.Hosts, isUp, services)
}

func (w *waiter) await(ctx context.Context) (wait.Verdict, error) {
	return polling.Wait{
		Timeout: clock.Seconds(w.options.WaitTimeout), Interval: clock.Seconds(w.options.PollInterval), Look: w.poll,
		What:    "nova's services",
		WhySlow: "One possible cause is a cell's database that hangs, which delays each list by 60 seconds",
		Evidence: func(sighting wait.Sighting) any {
			return struct {
				assessment
				wait.Sighting
			}{w.latest, sighting}
		},
	}.Until(ctx)
}

func (w *waiter) poll(ctx context.Context) (wait.Verdict, error) {
	services, err := w.list(ctx)
	if err != nil {
		return wait.Verdict{}, err
	}
	w.record(services)
	runlog.State(ctx, fmt.Sprintf("%d registered, %d missing: %s", len(w.latest.Registered), len(w.latest.Missing), phrase.List(w.latest.Missing)))
	if w.forgivesUnregistered && !w.latest.anyCellDown && len(w.latest.Unregistered) == len(w.latest.Missing) {
		return wait.Done, nil
	}
	return w.latest.verdict(w.options.Binary), nil
}
