package nova

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/placement"
	"settle/pkg/web"
)

// Node is a hypervisor. Its id is that of its provider in placement, and its Type is such as QEMU or ironic.
type Node struct{ ID, Type string }

// ListNodes gives the hypervisors of each host. If only one host is wanted, it first searches by that name, although a
// hypervisor need not be named after its host: the whole list costs nova some queries for each host in the cloud.
// nova lists a hypervisor only once its host is mapped to a cell, and answers 500 while any cell is down.
func ListNodes(ctx context.Context, cloud *openstack.Client, wanted ...string) (map[string][]Node, error) {
	if len(wanted) == 1 {
		found, err := listNodes(ctx, cloud, openstack.OnePage, url.Values{"hypervisor_hostname_pattern": {ShortName(wanted[0])}})
		// nova answers 400 to a name with characters that no hypervisor's has.
		if len(found[wanted[0]]) > 0 || err != nil && !web.HasStatus(err, http.StatusNotFound, http.StatusBadRequest) {
			return found, err
		}
	}
	// nova drops the unmapped hosts from a full page, and then takes it for the last.
	return listNodes(ctx, cloud, openstack.ByMarkerUntilEmpty, nil)
}

func listNodes(ctx context.Context, cloud *openstack.Client, paging openstack.Paging, query url.Values) (map[string][]Node, error) {
	found := map[string][]Node{}
	err := cloud.List(ctx, ListOf("os-hypervisors/detail", "hypervisors", paging, query), func(record gjson.Result) bool {
		host := openstack.Text(record, "service.host")
		found[host] = append(found[host], Node{ID: openstack.Text(record, "id"), Type: openstack.Text(record, "hypervisor_type")})
		return true
	})
	return found, err
}

// NodesOf finds a host's hypervisors even while another cell is down. It then looks in placement, by the names that
// ProvidersByName takes, and fails with the cause cell_down if none fits.
func NodesOf(ctx context.Context, cloud *openstack.Client, services []Service, host string, nodeNames ...string) ([]Node, error) {
	missing := ansible.Diagnose(fmt.Errorf("a cell is down, so nova lists no hypervisors, and placement has no provider "+
		"that is named after %s; bring that cell back", host), "cell_down", nil)
	if !AnyInDownCell(services) {
		listed, err := ListNodes(ctx, cloud, host)
		// The services do not show a down cell that has no mapped host.
		if web.Status(err) != http.StatusInternalServerError {
			return listed[host], err
		}
		missing = err
	}
	providers, err := placement.Providers(ctx, cloud)
	if err != nil {
		return nil, err
	}
	if own := ProvidersByName(providers, services, host, nodeNames...); len(own) > 0 {
		return lists.Map(own, NodeOf), nil
	}
	return nil, missing
}

// NodeOf is what a provider tells of its hypervisor.
func NodeOf(provider placement.Provider) Node {
	// Only the ironic driver names a node by its id.
	if provider.Name == provider.ID {
		return Node{ID: provider.ID, Type: "ironic"}
	}
	return Node{ID: provider.ID}
}

// ProvidersByName picks a host's providers without asking nova. They have one of nodeNames, which its servers and
// migrations give, or else the host's name: in any letter case, and with or without a domain unless that is another host's.
func ProvidersByName(providers []placement.Provider, services []Service, host string, nodeNames ...string) []placement.Provider {
	wanted := strings.ToLower(host) + "."
	for _, fits := range []func(name string) bool{
		func(name string) bool { return slices.Contains(nodeNames, name) },
		func(name string) bool { return name == host },
		func(name string) bool {
			folded := strings.ToLower(name) + "."
			return (strings.HasPrefix(folded, wanted) || strings.HasPrefix(wanted, folded)) && !HasHost(services, name)
		},
	} {
		if own := lists.Keep(providers, func(p placement.Provider) bool { return fits(p.Name) }); len(own) > 0 {
			return own
		}
	}
	return nil
}
