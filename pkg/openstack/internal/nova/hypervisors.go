package nova

import (
	"context"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
	"settle/pkg/openstack/internal/rest"
)

// Hypervisors returns the ids of the hypervisors of each host, which are those of their providers in placement.
// nova lists a hypervisor only once its host is mapped to a cell.
func Hypervisors(ctx context.Context, cloud rest.Cloud) (map[string][]string, error) {
	// nova drops the unmapped hosts from a full page, and then takes it for the last.
	return hypervisors(ctx, cloud, rest.List{Marker: "id", UnreliableLinks: true})
}

// HypervisorsOf is Hypervisors for one host. The whole list costs nova some queries for each host in the cloud,
// so it first searches by name, although a hypervisor need not be named after its host.
func HypervisorsOf(ctx context.Context, cloud rest.Cloud, host string) ([]string, error) {
	found, err := hypervisors(ctx, cloud, rest.List{Query: url.Values{"hypervisor_hostname_pattern": {ShortName(host)}}})
	// nova answers 400 to a name with characters that no hypervisor's has.
	if rest.NotFound(err) || openstack.Status(err) == http.StatusBadRequest || err == nil && len(found[host]) == 0 {
		found, err = Hypervisors(ctx, cloud)
	}
	return found[host], err
}

func hypervisors(ctx context.Context, cloud rest.Cloud, list rest.List) (map[string][]string, error) {
	list.Request, list.Key = Request(http.MethodGet, "os-hypervisors/detail", nil), "hypervisors"
	list.Timeout = listTimeout
	found := map[string][]string{}
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		host := rest.Text(record, "service.host")
		found[host] = append(found[host], rest.Text(record, "id"))
		return true
	})
	return found, err
}

// HasHypervisor reports whether nova lists a hypervisor with that id.
func HasHypervisor(ctx context.Context, cloud rest.Cloud, id string) (bool, error) {
	_, err := cloud.Get(ctx, Request(http.MethodGet, "os-hypervisors/"+url.PathEscape(id), nil))
	if rest.NotFound(err) {
		return false, nil
	}
	return err == nil, err
}
