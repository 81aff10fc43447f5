package identity

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/openstack"
)

// Entry is what Keystone's catalog holds for one service. Both lists are sorted by id.
type Entry struct {
	// Services has more than one record when there are duplicates.
	Services []Record
	// Endpoints are theirs, in every region.
	Endpoints []Record
	// CutShort says that Keystone's list_limit may hide endpoints of other regions.
	CutShort bool
}

// EndpointsOf are those of one of the services.
func (e Entry) EndpointsOf(service Record) []Record {
	return lists.Keep(e.Endpoints, func(r Record) bool { return r.ServiceID == service.ID })
}

// EndpointsAt are those of one interface in one region.
func (e Entry) EndpointsAt(iface, region string) []Record {
	return lists.Keep(e.Endpoints, func(r Record) bool { return r.Interface == iface && r.Region == region })
}

// Regions are those that have an endpoint, each once.
func (e Entry) Regions() []string {
	return slices.Compact(slices.Sorted(slices.Values(lists.Map(e.Endpoints, func(r Record) string { return r.Region }))))
}

// Primary is the service that gets new endpoints: among duplicates, the first with the most.
func (e Entry) Primary() Record {
	if len(e.Services) == 0 {
		return Record{}
	}
	return slices.MaxFunc(e.Services, func(a, b Record) int { return len(e.EndpointsOf(a)) - len(e.EndpointsOf(b)) })
}

// ReadEntry reads a service and its endpoints: two requests, on a Keystone of any size. Under a list_limit, it is sure
// to find only the endpoints of those interfaces in that region.
func (k Keystone) ReadEntry(ctx context.Context, name, serviceType, region string, interfaces []string) (seen Entry, err error) {
	seen.Services, err = k.findServices(ctx, name, serviceType)
	if err != nil || len(seen.Services) == 0 {
		return seen, err
	}
	query := url.Values{"service_id": {seen.Services[0].ID}}
	if len(seen.Services) > 1 {
		// Many runs at once make many duplicates, and one request for each would swamp Keystone.
		query = nil
	}
	found, err := k.list(ctx, "endpoint", query)
	if errors.Is(err, openstack.ErrTruncated) {
		found, seen.CutShort, err = k.findEndpointsSingly(ctx, interfaces, region, seen.Services)
	}
	seen.Endpoints = lists.Keep(found, func(endpoint Record) bool {
		return slices.ContainsFunc(seen.Services, func(service Record) bool { return service.ID == endpoint.ServiceID })
	})
	return seen, err
}

func (k Keystone) findServices(ctx context.Context, name, serviceType string) ([]Record, error) {
	found, err := k.list(ctx, "service", url.Values{"name": {name}, "type": {serviceType}})
	return lists.Keep(found, func(r Record) bool { return r.Name == name && strings.EqualFold(r.Type, serviceType) }), err
}

func (k Keystone) findEndpoints(ctx context.Context, like Record) ([]Record, error) {
	return k.list(ctx, "endpoint", url.Values{"service_id": {like.ServiceID}, "interface": {like.Interface}, "region_id": {like.Region}})
}

// findEndpointsSingly stays under a list_limit. It finds the region's endpoints, and whether each service has any.
func (k Keystone) findEndpointsSingly(ctx context.Context, interfaces []string, region string, services []Record) (all []Record, cutShort bool, _ error) {
	for _, service := range services {
		some, err := k.list(ctx, "endpoint", url.Values{"service_id": {service.ID}})
		if err != nil && !errors.Is(err, openstack.ErrTruncated) {
			return nil, false, err
		}
		all, cutShort = append(all, some...), cutShort || err != nil
		for _, iface := range interfaces {
			found, err := k.findEndpoints(ctx, Record{ServiceID: service.ID, Interface: iface, Region: region})
			if err != nil {
				return nil, false, err
			}
			all = append(all, found...)
		}
	}
	return onceEachByID(all), cutShort, nil
}

// Turn is the change that turns a service or an endpoint from before into after.
func (k Keystone) Turn(kind string, before, after Record) *openstack.Change {
	switch {
	case after == Record{}:
		return k.Deletion(At(kind+"s", before.ID))
	case kind == "service" && before.ID == "":
		fields := Fields{"name": after.Name, "type": after.Type, "description": after.Description}
		return Creation(kind, fields, func(ctx context.Context) (bool, error) {
			found, err := k.findServices(ctx, after.Name, after.Type)
			return len(found) > 0, err
		})
	case kind == "service":
		return k.Update(kind, before.ID, Fields{"description": after.Description}, func(now Record) bool { return now.Description == after.Description })
	case before.ID == "":
		fields := Fields{"service_id": after.ServiceID, "interface": after.Interface, "region_id": after.Region, "url": after.URL}
		return Creation(kind, fields, func(ctx context.Context) (bool, error) {
			found, err := k.findEndpoints(ctx, after)
			return len(found) > 0, err
		})
	}
	fields := Fields{"url": after.URL}
	if before.Disabled && !after.Disabled {
		fields["enabled"] = true
	}
	return k.Update(kind, before.ID, fields, func(now Record) bool { return now.URL == after.URL && now.Disabled == after.Disabled })
}
