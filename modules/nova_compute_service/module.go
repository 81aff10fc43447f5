// Package novacomputeservice is the module nova_compute_service: it enables, disables or removes a compute host.
package novacomputeservice

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/plan"
)

type options struct {
	nova.Target
	State string `option:"state" default:"enabled" choices:"enabled,disabled,absent" doc:"The state that the service should have."`
	Force bool   `option:"force" default:"false" doc:"Whether to overwrite or undo someone else's disable. Without it, enabled fails on such a host. With absent, whether to remove neutron agents that are still alive; it never removes a service that is up or has servers."`
	openstack.Connection
}

// Validate also trims the host and the reason.
func (o *options) Validate() error { return o.Check() }

// Subject names the host in warnings and in the log.
func (o *options) Subject() string { return o.Host }

type result struct {
	Service       *nova.Service `json:"service" doc:"nova's record as the task leaves it, or null if there is none."`
	RemovedAgents []string      `json:"removed_agents" doc:"The binaries of the neutron agents that the task removed."`
	Aggregates    []string      `json:"aggregates" doc:"With absent, the names of the aggregates that the host was in. nova takes it out of them, and does not put it back when it returns. Otherwise empty."`
	Zone          string        `json:"availability_zone" doc:"With absent, the availability zone that the host was in. Empty otherwise, and if it had no service."`
}

// Module is nova_compute_service.
var Module = openstack.Define(docs, manage)

// task is one run of the module.
type task struct {
	cloud *openstack.Client
	want  *options
	out   *result
}

func manage(ctx context.Context, cloud *openstack.Client, want *options, out *result) error {
	if _, err := cloud.Connect(ctx); err != nil {
		return err
	}
	t := task{cloud, want, out}
	if want.State == "absent" {
		return (&remover{task: t}).remove(ctx)
	}
	return plan.Converge(ctx, cloud.Run, t.readServices, t.planSwitch)
}

func (t task) readServices(ctx context.Context) ([]nova.Service, error) {
	return nova.ComputeServices(ctx, t.cloud)
}

// planSwitch enables or disables the service.
func (t task) planSwitch(services []nova.Service) (planned plan.Plan, err error) {
	service, err := nova.Find(services, t.want.Host)
	if err = ansible.Fail(ansible.OpLookup, err); ansible.IsMissing(err) {
		return plan.Plan{Missing: err, Writes: []plan.Write{{Op: nova.StatusOp(t.want.State), Target: t.want.Host}}}, nil
	}
	if err != nil {
		return planned, err
	}
	t.out.Service = &service
	after, warning := planStatus(t.want, service)
	if after.Status != t.want.State {
		return planned, ansible.Diagnose(fmt.Errorf("%s stays disabled %s. This task's reason is %q, so the disable is someone else's; "+
			"give force: true to undo it", t.want.Host, service.WhyDisabled(), t.want.Reason), "disabled_by_another", nil)
	}
	if !after.Disabled() {
		warning = doubtAboutEnabled(service)
	}
	if after != service {
		write := nova.SetStatus(t.cloud, after)
		write.Differences, write.Made = nova.StatusDifferences(service, after), func(context.Context) { t.out.Service = &after }
		planned = plan.Of(write)
	}
	if warning != "" {
		planned.Warn("%s", warning)
	}
	return planned, nil
}

// planStatus gives the service as it should be, and a warning if someone else's disable stands in the way.
func planStatus(want *options, service nova.Service) (_ nova.Service, warning string) {
	if service.HoldsHost() && service.DisabledReason != want.Reason && !want.Force {
		return service, fmt.Sprintf("The host stays disabled %s. This task's reason is %q, so the disable is someone else's; force overrides it.",
			service.WhyDisabled(), want.Reason)
	}
	service.Status, service.DisabledReason = want.State, ""
	if service.Disabled() {
		service.DisabledReason = want.Reason
	}
	return service, ""
}

// doubtAboutEnabled says why a host may take no servers although the task leaves it enabled, or is "".
func doubtAboutEnabled(service nova.Service) string {
	switch {
	case service.ForcedDown:
		return "The service is forced down, so the host takes no servers. Once nova-compute runs, end that with: openstack compute service set --up"
	case service.State == "down":
		return "The service is down, so the host takes no servers until nova-compute runs."
	case service.DisabledByNova():
		return fmt.Sprintf("nova itself had disabled the host %s, and will again if libvirt still fails.", service.WhyDisabled())
	}
	return ""
}
