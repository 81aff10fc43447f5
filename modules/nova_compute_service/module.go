// Package novacomputeservice is the module nova_compute_service: it enables, disables or removes a compute host.
package novacomputeservice

import (
	"context"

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
