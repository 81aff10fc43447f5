// Package novacomputedrain is the module nova_compute_drain: it disables a compute host and moves its servers to other hosts.
package novacomputedrain

import (
	"cmp"
	"context"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/web"
)

type result struct {
	Moved          []moved `json:"moved" doc:"The servers that moved while the task ran, whoever started their migration. In check mode, those that would."`
	Left           []left  `json:"left" doc:"What the drain did not or could not move, and why."`
	DisabledReason string  `json:"disabled_reason" masked:"true" doc:"The reason that stands on the host's service. It is someone else's if they disabled it first."`
}

type moved struct {
	ID        string `json:"id" doc:"The server's id."`
	Name      string `json:"name" doc:"Its name."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status on the new host."`
	Migration string `json:"migration" doc:"One of live and cold."`
	To        string `json:"to" doc:"The new host. In check mode it is empty, unless it is already chosen."`
}

type left struct {
	ID        string `json:"id" doc:"The server's id, or that of an allocation's consumer."`
	Name      string `json:"name" doc:"The server's name. Empty for an allocation that is no server's."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status."`
	Cause     string `json:"cause" doc:"One of stopped, allowed, leaked and unconfirmable, which are no failure, or of migration_failed, refused, unmovable, unconfirmed, migrating, busy, not_started and allocation."`
	Reason    string `json:"reason" masked:"true" doc:"Why, in nova's own words where it gives any."`
}

// Module is nova_compute_drain.
var Module = openstack.Define(docs, manage)

func manage(ctx context.Context, cloud *openstack.Client, want *options, result *result) error {
	run := cloud.Run
	if _, err := cloud.Connect(ctx); err != nil {
		return withCause(err)
	}
	found, err := surveyHost(ctx, cloud, want)
	if ansible.IsMissing(err) {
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
	if disabled, err = disable(ctx, want, found); err != nil {
		return withCause(err)
	}
	result.DisabledReason = disabled.DisabledReason
	if run.CheckMode {
		return foresee(ctx, want, found, result)
	}
	d, wasDisabled := newDrainer(want, found), disabled == found.own
	defer d.report(result)
	if wasDisabled && allMayStay(found.steps) {
		return nil
	}
	if mayBeSilent(want, found, wasDisabled, time.Since(began)) {
		d.heartbeats = nova.Heartbeats{}
	}
	return d.drain(ctx)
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
	if ansible.IsMissing(err) && run.CheckMode {
		run.WarnUnvalidated(err)
		found.services = append(found.services, nova.Service{Host: want.TargetHost, Zone: found.own.Zone, Status: "enabled", State: "up"})
		return nil
	}
	return err
}

// disable returns the service as it is afterwards.
func disable(ctx context.Context, want *options, found survey) (nova.Service, error) {
	if found.own.HoldsHost() {
		if found.own.DisabledReason != want.Reason {
			found.cloud.Run.Warn("The host was already disabled %s, which stands.", found.own.WhyDisabled())
		}
		return found.own, nil
	}
	disabled := found.own
	disabled.Status, disabled.DisabledReason = "disabled", want.Reason
	if err := nova.SetStatus(found.cloud, disabled).Apply(ctx, found.cloud.Run); err != nil {
		return found.own, err
	}
	return disabled, nil
}

func allMayStay(steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return s.action != stay || !harmless(s.cause) })
}
