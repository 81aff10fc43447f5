package register

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// observeService reads a service and its endpoints: two requests, on a Keystone of any size.
func (k keystone) observeService(ctx context.Context, want Service, region string) (seen entry, err error) {
	if seen.services, err = k.findServices(ctx, string(want.Name), string(want.Type)); err != nil || len(seen.services) == 0 {
		return seen, err
	}
	query := url.Values{"service_id": {seen.services[0].ID}}
	if len(seen.services) > 1 {
		// Many runs at once make many duplicates, and one request for each would swamp Keystone.
		query = nil
	}
	found, err := k.list(ctx, "endpoint", query)
	if errors.Is(err, errTruncated) {
		found, err = k.findEndpointsSingly(ctx, want, region, seen.services)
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

// findEndpointsSingly stays under a list_limit. It finds the wanted endpoints, and whether each service has any.
func (k keystone) findEndpointsSingly(ctx context.Context, want Service, region string, services []record) ([]record, error) {
	var all []record
	for _, service := range services {
		some, err := k.list(ctx, "endpoint", url.Values{"service_id": {service.ID}})
		if err != nil && !errors.Is(err, errTruncated) {
			return nil, err
		}
		all = append(all, some...)
		for _, endpoint := range want.Endpoints {
			found, err := k.findEndpoints(ctx, record{ServiceID: service.ID, Interface: string(endpoint.Interface), Region: region})
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	slices.SortFunc(all, byID)
	return slices.Compact(all), nil
}

type fields = map[string]any

// catalogWrite is the request for a step.
func (k keystone) catalogWrite(step catalogStep) write {
	after, path := step.after, pathOf(step.kind+"s", step.before.ID)
	w := write{op: step.op, target: step.target, method: http.MethodPost, path: step.kind + "s"}
	switch step.op {
	case opCreateService:
		w.body = fields{"service": fields{"name": after.Name, "type": after.Type, "description": after.Description}}
		w.done = func(ctx context.Context) (bool, error) {
			found, err := k.findServices(ctx, after.Name, after.Type)
			return len(found) > 0, err
		}
	case opCreateEndpoint:
		w.body = fields{"endpoint": fields{"service_id": after.ServiceID, "interface": after.Interface, "region_id": after.Region, "url": after.URL}}
		w.done = func(ctx context.Context) (bool, error) {
			found, err := k.findEndpoints(ctx, after)
			return len(found) > 0, err
		}
	case opUpdateService:
		w.method, w.path, w.body = http.MethodPatch, path, fields{"service": fields{"description": after.Description}}
		w.done = func(ctx context.Context) (bool, error) {
			now, err := k.get(ctx, step.kind, step.before.ID)
			return now.ID != "" && now.Description == after.Description, err
		}
	case opUpdateEndpoint:
		changes := fields{"url": after.URL}
		if step.before.Disabled && !after.Disabled {
			changes["enabled"] = true
		}
		w.method, w.path, w.body = http.MethodPatch, path, fields{"endpoint": changes}
		w.done = func(ctx context.Context) (bool, error) {
			now, err := k.get(ctx, step.kind, step.before.ID)
			return now.ID != "" && now.URL == after.URL && now.Disabled == after.Disabled, err
		}
	default:
		return k.removal(step.op, step.target, path)
	}
	return w
}

func (k keystone) regionWrite(region string) write {
	return write{
		op: opCreateRegion, target: "region " + region, method: http.MethodPost, path: "regions", body: fields{"region": fields{"id": region}},
		done: func(ctx context.Context) (bool, error) { return k.exists(ctx, pathOf("regions", region)) },
	}
}
