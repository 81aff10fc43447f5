package keystoneregister

import (
	"errors"
	"fmt"
	"slices"

	"settle/pkg/openstack"
)

// The catalog's writes.
const (
	opCreateService   = "create_service"
	opUpdateService   = "update_service"
	opDeleteService   = "delete_service"
	opCreateRegion    = "create_region"
	opCreateEndpoint  = "create_endpoint"
	opUpdateEndpoint  = "update_endpoint"
	opDeleteEndpoint  = "delete_endpoint"
	opDeleteDuplicate = "delete_duplicate"
)

// catalogEntry is what Keystone holds for one service. Both lists are sorted by id.
type catalogEntry struct {
	// services has more than one record when there are duplicates.
	services []record
	// endpoints are theirs, in every region.
	endpoints []record
	// cutShort says that Keystone's list_limit may hide endpoints of other regions.
	cutShort bool
}

func (e catalogEntry) endpointsOf(service record) []record {
	return filter(e.endpoints, func(r record) bool { return r.ServiceID == service.ID })
}

func (e catalogEntry) endpointsAt(iface, region string) []record {
	return filter(e.endpoints, func(r record) bool { return r.Interface == iface && r.Region == region })
}

// primary is the service that gets new endpoints: among duplicates, the first with the most.
func (e catalogEntry) primary() record {
	if len(e.services) == 0 {
		return record{}
	}
	return slices.MaxFunc(e.services, func(a, b record) int { return len(e.endpointsOf(a)) - len(e.endpointsOf(b)) })
}

// catalogStep turns one service or endpoint from before into after. The zero record is one that does not exist.
type catalogStep struct {
	op, kind, target string
	before, after    record
}

// planService lists the writes that give one service the wanted state.
func planService(want serviceItem, region string, seen catalogEntry, repair bool) []catalogStep {
	if want.State == absent {
		return planRemoval(want, region, seen)
	}
	var steps []catalogStep
	add := func(op string, before, after record) {
		steps = append(steps, catalogStep{op, "service", want.String(), before, after})
	}
	current := seen.primary()
	wanted := current
	wanted.Name, wanted.Type = string(want.Name), string(want.Type)
	if want.Description != nil {
		wanted.Description = *want.Description
	}
	if current.ID == "" {
		add(opCreateService, record{}, wanted)
	} else if wanted.Description != current.Description {
		add(opUpdateService, current, wanted)
	}
	for _, endpoint := range want.Endpoints {
		after := record{ServiceID: current.ID, Interface: string(endpoint.Interface), Region: region, URL: string(endpoint.URL)}
		steps = append(steps, planEndpoint(want, endpoint.State, after, seen.endpointsAt(after.Interface, region), repair)...)
	}
	return steps
}

// planRemoval takes a service out of one region. Deleting the service takes every region's endpoints along, so that
// waits until no other region has any.
func planRemoval(want serviceItem, region string, seen catalogEntry) []catalogStep {
	var steps []catalogStep
	for _, service := range seen.services {
		all := seen.endpointsOf(service)
		own := filter(all, func(r record) bool { return r.Region == region || region == "" })
		if len(own) == len(all) && !seen.cutShort {
			steps = append(steps, catalogStep{opDeleteService, "service", want.String(), service, record{}})
			continue
		}
		for _, endpoint := range own {
			steps = append(steps, catalogStep{opDeleteEndpoint, "endpoint", endpointLabel(want, endpoint), endpoint, record{}})
		}
	}
	return steps
}

// refuseService says why an item cannot be done as Keystone stands, or gives nil.
func refuseService(want serviceItem, region string, seen catalogEntry, repair bool) error {
	if want.State == absent {
		return refuseRemoval(region, seen)
	}
	if len(seen.services) > 0 && allDisabled(seen.services) {
		return errors.New("the service is disabled in Keystone, so no catalog lists it; enable it there, or skip the item with enabled: false")
	}
	for _, endpoint := range want.Endpoints {
		alike := seen.endpointsAt(string(endpoint.Interface), region)
		if endpoint.State != absent && len(alike) > 0 && allDisabled(alike) && !repair {
			return fmt.Errorf("its %s endpoint in %s is disabled in Keystone, so no catalog lists it; "+
				"give repair: true to enable it, or skip the endpoint with enabled: false", endpoint.Interface, region)
		}
	}
	return nil
}

func refuseRemoval(region string, seen catalogEntry) error {
	const wayOut = "give endpoint_region to say which region it leaves"
	switch regions := regionsOf(seen.endpoints); {
	case region != "":
	case len(regions) > 1:
		return fmt.Errorf("it has endpoints in %s; %s", openstack.ListRegions(regions), wayOut)
	case seen.cutShort:
		return errors.New("Keystone's list_limit may hide endpoints of other regions; " + wayOut)
	}
	return nil
}

func regionsOf(endpoints []record) []string {
	var regions []string
	for _, endpoint := range endpoints {
		if !slices.Contains(regions, endpoint.Region) {
			regions = append(regions, endpoint.Region)
		}
	}
	return regions
}

func planEndpoint(service serviceItem, state string, wanted record, existing []record, repair bool) []catalogStep {
	var steps []catalogStep
	add := func(op string, before, after record) {
		steps = append(steps, catalogStep{op, "endpoint", endpointLabel(service, wanted), before, after})
	}
	if len(existing) == 0 && state != absent {
		add(opCreateEndpoint, record{}, wanted)
	}
	// A client may pick any of several duplicates, so each one gets the URL.
	for i, endpoint := range existing {
		// One enabled endpoint is enough; its duplicates may be disabled on purpose.
		enable := repair && i == 0 && allDisabled(existing)
		wanted.Disabled = endpoint.Disabled && !enable
		if state == absent {
			add(opDeleteEndpoint, endpoint, record{})
		} else if endpoint.URL != wanted.URL || enable {
			add(opUpdateEndpoint, endpoint, wanted)
		}
	}
	return steps
}

func endpointLabel(service serviceItem, endpoint record) string {
	return fmt.Sprintf("%s endpoint of %s in %s", endpoint.Interface, service, endpoint.Region)
}

// planDuplicates lists which duplicates this run must remove. It removes only those that it created.
// Keystone records no order of creation, so the lowest id stays. But another run that read before ours existed
// has seen no duplicate, and will never remove its own. So once mayWait is false, ours goes even if its id is lowest.
//
// othersMayRemove says that duplicates remain which another run may yet remove.
func planDuplicates(want serviceItem, region string, seen catalogEntry, created map[string]bool, mayWait bool) (steps []catalogStep, othersMayRemove bool) {
	if want.State == absent {
		return nil, false
	}
	if len(seen.services) > 1 {
		for i, service := range seen.services {
			// Deleting a service takes its endpoints along, and those may be another run's.
			unused := len(seen.endpointsOf(service)) == 0
			if created[service.ID] && unused && (i > 0 || len(seen.endpoints) > 0 || !mayWait) {
				return []catalogStep{{opDeleteDuplicate, "service", want.String(), service, record{}}}, false
			}
		}
		othersMayRemove = true
	}
	for _, wanted := range want.Endpoints {
		alike := seen.endpointsAt(string(wanted.Interface), region)
		for i, endpoint := range alike {
			switch {
			case !created[endpoint.ID] || len(alike) == 1:
			case i > 0 || !mayWait:
				steps = append(steps, catalogStep{opDeleteDuplicate, "endpoint", endpointLabel(want, endpoint), endpoint, record{}})
			default:
				othersMayRemove = true
			}
		}
	}
	return steps, othersMayRemove
}
