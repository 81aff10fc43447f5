package openstackhostwait

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/web"
)

// readHypervisors asks only while a registered host has no known provider, since this is the list that costs nova most.
func (r *reader) readHypervisors(ctx context.Context, services []nova.Service, providers []placement.Provider) error {
	r.unidentified = map[string]bool{}
	var lacking []string
	for _, host := range r.want.Hosts {
		name := strings.TrimSpace(host)
		if records := r.services[name]; len(records) > 0 && !slices.ContainsFunc(records, nova.Service.InDownCell) && !r.hasProvider(name) {
			lacking = append(lacking, name)
		}
	}
	switch {
	case len(lacking) == 0:
		return nil
	case slices.ContainsFunc(services, nova.Service.InDownCell):
		return r.findByName(ctx, lacking, services, providers)
	}
	err := r.listHypervisors(ctx, lacking)
	// The services do not show a down cell that has no mapped host.
	if web.Status(err) == http.StatusInternalServerError && r.findByName(ctx, lacking, services, providers) == nil && len(r.unidentified) == 0 {
		return nil
	}
	return err
}

func (r *reader) listHypervisors(ctx context.Context, lacking []string) (err error) {
	var listed map[string][]string
	if len(r.want.Hosts) == 1 {
		listed = map[string][]string{}
		listed[lacking[0]], err = nova.HypervisorsOf(ctx, r.cloud, lacking[0])
	} else {
		listed, err = nova.Hypervisors(ctx, r.cloud)
	}
	if err == nil {
		r.hypervisors = listed
	}
	return err
}

// findByName stands in for the list, which nova fails while any cell is down. A host that is not mapped has a provider too,
// so it first asks for the mapping.
func (r *reader) findByName(ctx context.Context, hosts []string, services []nova.Service, providers []placement.Provider) error {
	for _, host := range hosts {
		delete(r.hypervisors, host)
		mapped, err := nova.IsMapped(ctx, r.cloud, host)
		if err != nil {
			return fmt.Errorf("another cell is down, so nova lists no hypervisors, and the mapping of %s cannot be read: %w", host, err)
		}
		if !mapped {
			continue
		}
		for _, provider := range nova.ProvidersByName(providers, services, host) {
			r.hypervisors[host] = append(r.hypervisors[host], provider.ID)
		}
		if !r.hasProvider(host) {
			r.unidentified[host] = true
		}
	}
	return nil
}
