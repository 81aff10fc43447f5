package openstackhostwait

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/web"
)

// reader keeps the inventory up to date.
type reader struct {
	cloud *openstack.Client
	want  *options
	inventory
}

func (r *reader) read(ctx context.Context) error {
	if err := r.readCompute(ctx); err != nil {
		return err
	}
	if len(r.want.NeutronAgents) > 0 {
		agents, err := neutron.Agents(ctx, r.cloud, "")
		if err != nil {
			return err
		}
		r.agents, _ = lists.Group(agents, func(a neutron.Agent) string { return a.Host })
		for _, agent := range agents {
			r.reports.Note(agentKey(agent), agent.HeartbeatAt, nil)
		}
	}
	if r.want.CinderVolume {
		volumes, err := volumeServices(ctx, r.cloud)
		if err != nil {
			return err
		}
		r.volumes, _ = lists.Group(volumes, volumeService.host)
		for _, volume := range volumes {
			r.reports.Note(volume.key(), volume.updatedAt, volume.enabled)
		}
	}
	return nil
}

func (r *reader) readCompute(ctx context.Context) error {
	services, err := nova.ComputeServices(ctx, r.cloud)
	if err != nil {
		return err
	}
	r.heartbeats.Note(services)
	r.services, _ = lists.Group(services, func(s nova.Service) string { return s.Host })
	providers, err := placement.Providers(ctx, r.cloud)
	if err != nil {
		return err
	}
	r.providers = map[string]bool{}
	for _, provider := range providers {
		r.providers[provider.ID] = true
	}
	return r.readHypervisors(ctx, services, providers)
}

// readHypervisors asks only while a registered host has no known provider, since this is the list that costs nova most.
func (r *reader) readHypervisors(ctx context.Context, services []nova.Service, providers []placement.Provider) error {
	r.unidentified = map[string]bool{}
	hosts := lists.Map(r.want.Hosts, strings.TrimSpace)
	lacking := lists.Keep(hosts, func(host string) bool {
		return len(r.services[host]) > 0 && !nova.AnyInDownCell(r.services[host]) && !r.hasProvider(host)
	})
	switch {
	case len(lacking) == 0:
		return nil
	case nova.AnyInDownCell(services):
		return r.findByName(ctx, lacking, services, providers)
	}
	listed, err := nova.ListNodes(ctx, r.cloud, hosts...)
	if err == nil {
		r.hypervisors = listed
	}
	// The services do not show a down cell that has no mapped host.
	if web.Status(err) == http.StatusInternalServerError && r.findByName(ctx, lacking, services, providers) == nil && len(r.unidentified) == 0 {
		return nil
	}
	return err
}

// findByName stands in for the list, which nova fails while any cell is down. A host that is not mapped has a provider too,
// so unlike nova.NodesOf it first asks for the mapping.
func (r *reader) findByName(ctx context.Context, hosts []string, services []nova.Service, providers []placement.Provider) error {
	for _, host := range hosts {
		delete(r.hypervisors, host)
		// This finds a host that is mapped and has a hypervisor, while another cell is down too. Later microversions lack it.
		request := nova.Get("os-hosts/" + url.PathEscape(host))
		request.Microversion = "2.42"
		mapped, err := r.cloud.Exists(ctx, request)
		if err != nil {
			return fmt.Errorf("another cell is down, so nova lists no hypervisors, and the mapping of %s cannot be read: %w", host, err)
		}
		if !mapped {
			continue
		}
		r.hypervisors[host] = lists.Map(nova.ProvidersByName(providers, services, host), nova.NodeOf)
		if !r.hasProvider(host) {
			r.unidentified[host] = true
		}
	}
	return nil
}

func volumeServices(ctx context.Context, cloud *openstack.Client) ([]volumeService, error) {
	list := openstack.List{Request: openstack.BlockStorage.Request("os-services"), Query: url.Values{"binary": {"cinder-volume"}}, Key: "services"}
	return openstack.All(ctx, cloud, list, func(record gjson.Result) volumeService {
		return volumeService{
			name: openstack.Text(record, "host"), updatedAt: openstack.Text(record, "updated_at"),
			up: record.Get("state").Str == "up", enabled: record.Get("status").Str == "enabled",
		}
	})
}
