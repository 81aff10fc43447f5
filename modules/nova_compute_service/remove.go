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
	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/openstack/rest"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// remover is state: absent.
type remover struct {
	run      *ansible.Run
	cloud    rest.Cloud
	want     *options
	services []nova.Service
}

// remove deletes the service first, since nova may still refuse. A rerun finds the agents without it.
func (r remover) remove(ctx context.Context, result *result) error {
	has, err := r.readHoldings(ctx)
	result.Service, result.Aggregates = has.service, append(result.Aggregates, has.aggregates...)
	if has.service != nil {
		result.Zone = has.service.Zone
	}
	if err != nil {
		return err
	}
	refusal := refuseRemoval(r.want, has, time.Now())
	if has.service == nil && len(has.agents) == 0 {
		refusal = refuseMisnamed(r.want.Host, r.services)
	}
	if refusal != nil {
		return ansible.Fail(ansible.OpValidate, refusal)
	}
	r.announce(has)
	if has.service != nil {
		if err := r.deleteService(ctx, has.service.ID); err != nil {
			return err
		}
		result.Service = nil
	}
	for _, agent := range has.agents {
		if err := r.deleteAgent(ctx, agent); err != nil {
			return err
		}
		result.RemovedAgents = append(result.RemovedAgents, agent.Binary)
	}
	if r.run.CheckMode && has.service != nil {
		return nil
	}
	return r.checkProviderIsGone(ctx, has.hypervisors)
}

// announce sets the diff and the warnings.
func (r remover) announce(has holdings) {
	before := map[string]any{}
	if has.service != nil {
		before = statusOf(*has.service)
		before["availability_zone"] = has.service.Zone
	}
	if len(has.aggregates) > 0 {
		before["aggregates"] = has.aggregates
		r.run.Warn("nova takes the host out of the aggregates %s. If the host returns, add it to them again.", strings.Join(has.aggregates, ", "))
	}
	var agents []string
	for _, agent := range has.agents {
		agents = append(agents, agent.Binary)
	}
	if len(agents) > 0 {
		before["neutron_agents"] = agents
	}
	if len(before) > 0 {
		r.run.SetDiff(before, map[string]any{})
	}
	if near := r.namesakes(); has.service == nil && len(near) > 0 {
		r.run.Warn("nova has no service on this host, but has one on %s, which is left as it is. Names must match exactly.", strings.Join(near, ", "))
	}
	if has.service == nil && r.anyCellIsDown() {
		r.run.Warn("A cell is down. If the host has a service there that was never mapped, nova cannot list it, and it stays.")
	}
	if has.service != nil && has.service.ForcedDown {
		r.run.Warn("The service is forced down. If nova-compute still runs, its provider comes back within a minute.")
	}
}

// namesakes lists the other hosts whose name differs only in letter case or domain.
func (r remover) namesakes() []string {
	index := nova.NameIndex{}
	for _, service := range r.services {
		if service.Host != r.want.Host {
			index.Add(service.Host)
		}
	}
	return index.Near(r.want.Host)
}

func (r remover) deleteService(ctx context.Context, id string) error {
	request := nova.Request(http.MethodDelete, "os-services/"+url.PathEscape(id), nil)
	return r.blameDownCell(r.cloud.Remove(ctx, r.run, "delete_service", r.want.Host, request, func(ctx context.Context) (bool, error) {
		services, err := nova.ComputeServices(ctx, r.cloud)
		return !nova.HasHost(services, r.want.Host), err
	}))
}

func (r remover) anyCellIsDown() bool {
	return slices.ContainsFunc(r.services, nova.Service.InDownCell)
}

// blameDownCell explains the failure of a call by id, for which nova searches the cells in turn, the oldest first.
func (r remover) blameDownCell(err error) error {
	if web.Status(err) != http.StatusInternalServerError || !r.anyCellIsDown() {
		return err
	}
	return ansible.Diagnose(fmt.Errorf("another cell is down, and nova searches it for this host's records; "+
		"bring that cell back, and run the task again: %w", err), "cell_down", nil)
}

func (r remover) deleteAgent(ctx context.Context, agent neutron.Agent) error {
	request := openstack.Request{Service: openstack.Network, Path: "agents/" + url.PathEscape(agent.ID)}
	return r.cloud.Remove(ctx, r.run, "delete_agent", agent.Binary+" on "+agent.Host, request, func(ctx context.Context) (bool, error) {
		_, err := r.cloud.Get(ctx, request)
		if rest.NotFound(err) {
			return true, nil
		}
		return false, err
	})
}

// checkProviderIsGone is needed because nova only logs a failure to remove a provider. One that is left blocks a new host of that name.
func (r remover) checkProviderIsGone(ctx context.Context, hypervisors []nova.Node) error {
	r.run.Step("check_provider")
	providers, err := placement.Providers(ctx, r.cloud)
	if err != nil {
		return err
	}
	var left []string
	for _, provider := range providers {
		own, err := r.owns(ctx, provider, hypervisors)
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

func (r remover) owns(ctx context.Context, provider placement.Provider, hypervisors []nova.Node) (bool, error) {
	if slices.ContainsFunc(hypervisors, func(node nova.Node) bool { return node.ID == provider.ID }) {
		return true, nil
	}
	if !mayBelongTo(r.want.Host, provider) || len(r.namesakes()) > 0 {
		return false, nil
	}
	anothersHypervisor, err := nova.HasHypervisor(ctx, r.cloud, provider.ID)
	return !anothersHypervisor, r.blameDownCell(err)
}
