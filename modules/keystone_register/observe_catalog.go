package keystoneregister

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// observeServices gives each service's entry by its index, and leaves out those whose look-up failed.
func (j *job) observeServices(ctx context.Context, services []serviceItem) map[int]catalogEntry {
	entries := map[int]catalogEntry{}
	for i, service := range services {
		if j.stopped(ctx) {
			break
		}
		if seen, err := j.observeService(ctx, service, j.region); err != nil {
			j.failLookup(service.String(), err)
		} else {
			entries[i] = seen
		}
	}
	return entries
}

// observeService reads a service and its endpoints: two requests, on a Keystone of any size.
func (k keystone) observeService(ctx context.Context, want serviceItem, region string) (seen catalogEntry, err error) {
	seen.services, err = k.findServices(ctx, string(want.Name), string(want.Type))
	if err != nil || len(seen.services) == 0 {
		return seen, err
	}
	query := url.Values{"service_id": {seen.services[0].ID}}
	if len(seen.services) > 1 {
		// Many runs at once make many duplicates, and one request for each would swamp Keystone.
		query = nil
	}
	found, err := k.list(ctx, "endpoint", query)
	if errors.Is(err, errTruncated) {
		found, seen.cutShort, err = k.findEndpointsSingly(ctx, interfacesOf(want), region, seen.services)
	}
	seen.endpoints = filter(found, func(endpoint record) bool {
		return slices.ContainsFunc(seen.services, func(service record) bool { return service.ID == endpoint.ServiceID })
	})
	return seen, err
}

func (k keystone) findServices(ctx context.Context, name, serviceType string) ([]record, error) {
	found, err := k.list(ctx, "service", url.Values{"name": {name}, "type": {serviceType}})
	return filter(found, func(r record) bool { return r.Name == name && strings.EqualFold(r.Type, serviceType) }), err
}

func (k keystone) findEndpoints(ctx context.Context, like record) ([]record, error) {
	return k.list(ctx, "endpoint", url.Values{"service_id": {like.ServiceID}, "interface": {like.Interface}, "region_id": {like.Region}})
}

// interfacesOf lists those whose endpoints an item may write.
func interfacesOf(want serviceItem) []string {
	if want.State == absent {
		return []string{"admin", "internal", "public"}
	}
	var interfaces []string
	for _, endpoint := range want.Endpoints {
		interfaces = append(interfaces, string(endpoint.Interface))
	}
	return interfaces
}

// findEndpointsSingly stays under a list_limit. It finds the region's endpoints, and whether each service has any.
func (k keystone) findEndpointsSingly(ctx context.Context, interfaces []string, region string, services []record) (all []record, cutShort bool, _ error) {
	for _, service := range services {
		some, err := k.list(ctx, "endpoint", url.Values{"service_id": {service.ID}})
		if err != nil && !errors.Is(err, errTruncated) {
			return nil, false, err
		}
		all, cutShort = append(all, some...), cutShort || err != nil
		for _, iface := range interfaces {
			found, err := k.findEndpoints(ctx, record{ServiceID: service.ID, Interface: iface, Region: region})
			if err != nil {
				return nil, false, err
			}
			all = append(all, found...)
		}
	}
	slices.SortFunc(all, byID)
	return slices.Compact(all), cutShort, nil
}
