// Package placement reads resource providers and their allocations. The API's first version has all that it needs.
package placement

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
)

// Provider is a resource provider. A hypervisor's has that hypervisor's id and name.
type Provider struct{ ID, Name string }

// Providers lists every provider.
func Providers(ctx context.Context, cloud *openstack.Client) ([]Provider, error) {
	list := openstack.List{Request: openstack.Placement.Request("resource_providers"), Key: "resource_providers"}
	return openstack.All(ctx, cloud, list, func(record gjson.Result) Provider {
		return Provider{ID: openstack.Text(record, "uuid"), Name: openstack.Text(record, "name")}
	})
}

// Consumers lists the ids of the servers and migrations that hold an allocation on a provider.
func Consumers(ctx context.Context, cloud *openstack.Client, provider string) ([]string, error) {
	reply, err := cloud.Read(ctx, openstack.Placement.Request("resource_providers/"+url.PathEscape(provider)+"/allocations"))
	switch {
	case openstack.NotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !reply.Get("allocations").IsObject():
		return nil, errors.New("the reply from the placement endpoint has no allocations; check its URL in the catalog")
	}
	return slices.Collect(maps.Keys(reply.Get("allocations").Map())), nil
}
