package novacomputeservice

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// remover is state: absent.
type remover struct {
	task
	// services and hypervisors are as they were before any write.
	services    []nova.Service
	hypervisors []nova.Node
}

func (r *remover) remove(ctx context.Context) error {
	err := plan.Converge(ctx, r.cloud.Run, r.readHoldings, r.plan)
	if err != nil || r.cloud.Run.CheckMode && nova.HasHost(r.services, r.want.Host) {
		return err
	}
	return r.checkProviderIsGone(ctx)
}

// plan deletes the service first, since nova may still refuse. A rerun finds the agents without it.
func (r *remover) plan(has holdings) (planned plan.Plan, refusal error) {
	refusal = refuseRemoval(r.want, has, time.Now())
	if has.service == nil && len(has.agents) == 0 {
		refusal = refuseMisnamed(r.want.Host, r.services)
	}
	if has.service != nil {
		planned.Writes = append(planned.Writes, r.deleteService(has))
	}
	binaries := lists.Map(has.agents, func(agent neutron.Agent) string { return agent.Binary })
	for _, agent := range has.agents {
		write := r.deleteAgent(agent)
		write.Differences = []plan.Difference{{Option: "neutron_agents", Before: binaries}}
		planned.Writes = append(planned.Writes, write)
	}
	if len(has.aggregates) > 0 {
		planned.Warn("nova takes the host out of the aggregates %s. If the host returns, add it to them again.", strings.Join(has.aggregates, ", "))
	}
	if near := r.namesakes(); has.service == nil && len(near) > 0 {
		planned.Warn("nova has no service on this host, but has one on %s, which is left as it is. Names must match exactly.", phrase.List(near))
	}
	if has.service == nil && nova.AnyInDownCell(r.services) {
		planned.Warn("A cell is down. If the host has a service there that was never mapped, nova cannot list it, and it stays.")
	}
	if has.service != nil && has.service.ForcedDown {
		planned.Warn("The service is forced down. If nova-compute still runs, its provider comes back within a minute.")
	}
	return planned, refusal
}

// namesakes lists the other hosts whose name differs only in letter case or domain.
func (r *remover) namesakes() phrase.Hint {
	hosts := lists.Map(r.services, func(s nova.Service) string { return s.Host })
	return nova.IndexOf(slices.DeleteFunc(hosts, func(host string) bool { return host == r.want.Host })).Near(r.want.Host)
}

func (r *remover) deleteService(has holdings) plan.Write {
	write := r.cloud.Write("delete_service", r.want.Host, &openstack.Change{
		Request: nova.Request(http.MethodDelete, "os-services/"+url.PathEscape(has.service.ID), nil),
		Done: func(ctx context.Context) (bool, error) {
			services, err := r.readServices(ctx)
			return !nova.HasHost(services, r.want.Host), err
		},
	})
	write.Differences = []plan.Difference{
		{Option: "status", Before: has.service.Status}, {Option: "disabled_reason", Before: has.service.DisabledReason},
		{Option: "availability_zone", Before: has.service.Zone},
	}
	if len(has.aggregates) > 0 {
		write.Differences = append(write.Differences, plan.Difference{Option: "aggregates", Before: has.aggregates})
	}
	write.Recover = func(ctx context.Context, err error) error { return r.blameDownCell(unlessGone(ctx, err)) }
	write.Made = func(context.Context) { r.out.Service = nil }
	return write
}

func (r *remover) deleteAgent(agent neutron.Agent) plan.Write {
	request := openstack.Network.Request("agents/" + url.PathEscape(agent.ID))
	write := r.cloud.Write("delete_agent", agent.Binary+" on "+agent.Host, r.cloud.Deletion(request))
	write.Recover = unlessGone
	write.Made = func(context.Context) { r.out.RemovedAgents = append(r.out.RemovedAgents, agent.Binary) }
	return write
}

// unlessGone makes a deletion that someone else has made first a success with no change.
func unlessGone(_ context.Context, err error) error {
	if openstack.NotFound(err) {
		return nil
	}
	return err
}

// blameDownCell explains the failure of a call by id, for which nova searches the cells in turn, the oldest first.
func (r *remover) blameDownCell(err error) error {
	if web.Status(err) != http.StatusInternalServerError || !nova.AnyInDownCell(r.services) {
		return err
	}
	return ansible.Diagnose(fmt.Errorf("another cell is down, and nova searches it for this host's records; "+
		"bring that cell back, and run the task again: %w", err), "cell_down", nil)
}

// checkProviderIsGone is needed because nova only logs a failure to remove a provider. One that is left blocks a new host of that name.
func (r *remover) checkProviderIsGone(ctx context.Context) error {
	r.cloud.Run.Step("check_provider")
	providers, err := placement.Providers(ctx, r.cloud)
	if err != nil {
		return err
	}
	var left []string
	for _, provider := range providers {
		own, err := r.owns(ctx, provider)
		if err != nil {
			return err
		}
		if own {
			left = append(left, provider.Name+" ("+provider.ID+")")
		}
	}
	if len(left) == 0 {
		return nil
	}
	return ansible.Diagnose(fmt.Errorf("the service of %s is gone, but placement still has its provider %s. Make sure that nova-compute is stopped, "+
		"then delete the provider's allocations and the provider; nova-api's log says why nova could not", r.want.Host, phrase.List(left)),
		"provider_left", map[string]any{"providers": left})
}

func (r *remover) owns(ctx context.Context, provider placement.Provider) (bool, error) {
	if slices.ContainsFunc(r.hypervisors, func(node nova.Node) bool { return node.ID == provider.ID }) {
		return true, nil
	}
	if !mayBelongTo(r.want.Host, provider) || len(r.namesakes()) > 0 {
		return false, nil
	}
	anothersHypervisor, err := r.cloud.Exists(ctx, nova.Get("os-hypervisors/"+url.PathEscape(provider.ID)))
	return !anothersHypervisor, r.blameDownCell(err)
}

// mayBelongTo reports that a provider has a host's name, with or without a domain.
// Once the service is deleted, nothing else links the two.
func mayBelongTo(host string, provider placement.Provider) bool {
	return provider.Name == host || nova.ShortName(provider.Name) == host || provider.Name == nova.ShortName(host)
}
