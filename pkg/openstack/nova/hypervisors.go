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
	"settle/pkg/openstack/placement"
	"settle/pkg/openstack/rest"
	"settle/pkg/web"
)

// Node is a hypervisor. Its id is that of its provider in placement, and its Type is such as QEMU or ironic.
type Node struct{ ID, Type string }

// Hypervisors returns the ids of the hypervisors of each host.
// nova lists a hypervisor only once its host is mapped to a cell, and lists none while any cell is down.
func Hypervisors(ctx context.Context, cloud rest.Cloud) (map[string][]string, error) {
	nodes, err := allNodes(ctx, cloud)
	ids := map[string][]string{}
	for host, own := range nodes {
		ids[host] = nodeIDs(own)
	}
	return ids, err
}

// HypervisorsOf is Hypervisors for one host.
func HypervisorsOf(ctx context.Context, cloud rest.Cloud, host string) ([]string, error) {
	nodes, err := listedNodesOf(ctx, cloud, host)
	return nodeIDs(nodes), err
}

// NodesOf finds a host's hypervisors even while another cell is down. It then looks in placement, by the names that
// ProvidersByName takes, and fails with the cause cell_down if none fits.
func NodesOf(ctx context.Context, cloud rest.Cloud, services []Service, host string, nodeNames ...string) ([]Node, error) {
	missing := ansible.Diagnose(fmt.Errorf("a cell is down, so nova lists no hypervisors, and placement has no provider "+
		"that is named after %s; bring that cell back", host), "cell_down", nil)
	if !slices.ContainsFunc(services, Service.InDownCell) {
		nodes, err := listedNodesOf(ctx, cloud, host)
		// The services do not show a down cell that has no mapped host.
		if web.Status(err) != http.StatusInternalServerError {
			return nodes, err
		}
		missing = err
	}
	providers, err := placement.Providers(ctx, cloud)
	if err != nil {
		return nil, err
	}
	var nodes []Node
	for _, provider := range ProvidersByName(providers, services, host, nodeNames...) {
		node := Node{ID: provider.ID}
		// Only the ironic driver names a node by its id.
		if provider.Name == provider.ID {
			node.Type = "ironic"
		}
		nodes = append(nodes, node)
	}
	if len(nodes) == 0 {
		return nil, missing
	}
	return nodes, nil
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
		if own := slices.DeleteFunc(slices.Clone(providers), func(p placement.Provider) bool { return !fits(p.Name) }); len(own) > 0 {
			return own
		}
	}
	return nil
}

// listedNodesOf first searches by name, although a hypervisor need not be named after its host.
// The whole list costs nova some queries for each host in the cloud.
func listedNodesOf(ctx context.Context, cloud rest.Cloud, host string) ([]Node, error) {
	found, err := listNodes(ctx, cloud, rest.List{Query: url.Values{"hypervisor_hostname_pattern": {ShortName(host)}}})
	// nova answers 400 to a name with characters that no hypervisor's has.
	if rest.NotFound(err) || web.Status(err) == http.StatusBadRequest || err == nil && len(found[host]) == 0 {
		found, err = allNodes(ctx, cloud)
	}
	return found[host], err
}

func allNodes(ctx context.Context, cloud rest.Cloud) (map[string][]Node, error) {
	// nova drops the unmapped hosts from a full page, and then takes it for the last.
	return listNodes(ctx, cloud, rest.List{Marker: "id", UnreliableLinks: true})
}

func listNodes(ctx context.Context, cloud rest.Cloud, list rest.List) (map[string][]Node, error) {
	list.Request, list.Key = Request(http.MethodGet, "os-hypervisors/detail", nil), "hypervisors"
	list.Timeout = listTimeout
	found := map[string][]Node{}
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		host := rest.Text(record, "service.host")
		found[host] = append(found[host], Node{ID: rest.Text(record, "id"), Type: rest.Text(record, "hypervisor_type")})
		return true
	})
	return found, err
}

func nodeIDs(nodes []Node) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}

// HasHypervisor reports whether nova lists a hypervisor with that id.
func HasHypervisor(ctx context.Context, cloud rest.Cloud, id string) (bool, error) {
	_, err := cloud.Get(ctx, Request(http.MethodGet, "os-hypervisors/"+url.PathEscape(id), nil))
	if rest.NotFound(err) {
		return false, nil
	}
	return err == nil, err
}
