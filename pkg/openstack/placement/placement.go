// Package placement reads resource providers and their allocations. The API's first version has all that it needs.
package placement

import (
	"context"
	"errors"
	"net/url"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
	"settle/pkg/openstack/rest"
)

// Provider is a resource provider. A hypervisor's has that hypervisor's id and name.
type Provider struct{ ID, Name string }

// Providers lists every provider.
func Providers(ctx context.Context, cloud rest.Cloud) ([]Provider, error) {
	list := rest.List{Request: openstack.Request{Service: openstack.Placement, Path: "resource_providers"}, Key: "resource_providers"}
	return rest.All(ctx, cloud, list, func(record gjson.Result) Provider {
		return Provider{ID: rest.Text(record, "uuid"), Name: rest.Text(record, "name")}
	})
}

// Consumers lists the ids of the servers and migrations that hold an allocation on a provider.
func Consumers(ctx context.Context, cloud rest.Cloud, provider string) ([]string, error) {
	reply, err := cloud.Get(ctx, openstack.Request{Service: openstack.Placement, Path: "resource_providers/" + url.PathEscape(provider) + "/allocations"})
	switch {
	case rest.NotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !reply.Get("allocations").IsObject():
		return nil, errors.New("the reply from the placement endpoint has no allocations; check its URL in the catalog")
	}
	var consumers []string
	for consumer := range reply.Get("allocations").Map() {
		consumers = append(consumers, consumer)
	}
	return consumers, nil
}
