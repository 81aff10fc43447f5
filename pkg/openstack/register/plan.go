package register

import (
	"fmt"
	"slices"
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
func planService(want Service, region string, seen catalogEntry, repair bool) []catalogStep {
	var steps []catalogStep
	add := func(op string, before, after record) {
		steps = append(steps, catalogStep{op, "service", want.String(), before, after})
	}
	if want.State == absent {
		for _, service := range seen.services {
			add(opDeleteService, service, record{})
		}
		return steps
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

func planEndpoint(service Service, state string, wanted record, existing []record, repair bool) []catalogStep {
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

func endpointLabel(service Service, endpoint record) string {
	return fmt.Sprintf("%s endpoint of %s in %s", endpoint.Interface, service, endpoint.Region)
}

// planDuplicates lists which duplicates this run must remove. It removes only those that it created.
// Keystone records no order of creation, so the lowest id stays. But another run that read before ours existed
// has seen no duplicate, and will never remove its own. So once mayWait is false, ours goes even if its id is lowest.
//
// othersMayRemove says that duplicates remain which another run may yet remove.
func planDuplicates(want Service, region string, seen catalogEntry, created map[string]bool, mayWait bool) (steps []catalogStep, othersMayRemove bool) {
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
