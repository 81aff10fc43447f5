package keystoneregister

import (
	"errors"
	"fmt"
	"slices"

	"settle/modules/keystone_register/identity"
	"settle/pkg/lists"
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

// catalogStep turns one service or endpoint from before into after. The zero record is one that does not exist.
type catalogStep struct {
	op, kind, target string
	before, after    identity.Record
}

// inDiff is a record's part in the diff, or nil if it does not exist.
func (s catalogStep) inDiff(r identity.Record) any {
	switch {
	case r == identity.Record{}:
		return nil
	case s.kind == "service":
		return map[string]string{"description": r.Description}
	case r.Disabled:
		return r.URL + " (disabled)"
	}
	return r.URL
}

// planService lists the writes that give one service the wanted state.
func planService(want serviceItem, region string, seen identity.Entry, repair bool) []catalogStep {
	if want.State == absent {
		return planRemoval(want, region, seen)
	}
	var steps []catalogStep
	add := func(op string, before, after identity.Record) {
		steps = append(steps, catalogStep{op, "service", want.String(), before, after})
	}
	current := seen.Primary()
	wanted := current
	wanted.Name, wanted.Type = string(want.Name), string(want.Type)
	if want.Description != nil {
		wanted.Description = *want.Description
	}
	if current.ID == "" {
		add(opCreateService, identity.Record{}, wanted)
	} else if wanted.Description != current.Description {
		add(opUpdateService, current, wanted)
	}
	for _, endpoint := range want.Endpoints {
		after := identity.Record{ServiceID: current.ID, Interface: string(endpoint.Interface), Region: region, URL: string(endpoint.URL)}
		steps = append(steps, planEndpoint(want, endpoint.State, after, seen.EndpointsAt(after.Interface, region), repair)...)
	}
	return steps
}

// planRemoval takes a service out of one region. Deleting the service takes every region's endpoints along, so that
// waits until no other region has any.
func planRemoval(want serviceItem, region string, seen identity.Entry) []catalogStep {
	var steps []catalogStep
	for _, service := range seen.Services {
		all := seen.EndpointsOf(service)
		own := lists.Keep(all, func(r identity.Record) bool { return r.Region == region || region == "" })
		if len(own) == len(all) && !seen.CutShort {
			steps = append(steps, catalogStep{opDeleteService, "service", want.String(), service, identity.Record{}})
			continue
		}
		for _, endpoint := range own {
			steps = append(steps, catalogStep{opDeleteEndpoint, "endpoint", endpointLabel(want, endpoint), endpoint, identity.Record{}})
		}
	}
	return steps
}

// refuseService says why an item cannot be done as Keystone stands, or gives nil.
func refuseService(want serviceItem, region string, seen identity.Entry, repair bool) error {
	if want.State == absent {
		return refuseRemoval(region, seen)
	}
	if allDisabled(seen.Services) {
		return errors.New("the service is disabled in Keystone, so no catalog lists it; enable it there, or skip the item with enabled: false")
	}
	for _, endpoint := range want.Endpoints {
		alike := seen.EndpointsAt(string(endpoint.Interface), region)
		if endpoint.State != absent && allDisabled(alike) && !repair {
			return fmt.Errorf("its %s endpoint in %s is disabled in Keystone, so no catalog lists it; "+
				"give repair: true to enable it, or skip the endpoint with enabled: false", endpoint.Interface, region)
		}
	}
	return nil
}

func refuseRemoval(region string, seen identity.Entry) error {
	const wayOut = "give endpoint_region to say which region it leaves"
	switch regions := seen.Regions(); {
	case region != "":
	case len(regions) > 1:
		return fmt.Errorf("it has endpoints in %s; %s", openstack.ListRegions(regions), wayOut)
	case seen.CutShort:
		return errors.New("Keystone's list_limit may hide endpoints of other regions; " + wayOut)
	}
	return nil
}

func allDisabled(records []identity.Record) bool {
	return len(records) > 0 && !slices.ContainsFunc(records, func(r identity.Record) bool { return !r.Disabled })
}

func planEndpoint(service serviceItem, state string, wanted identity.Record, existing []identity.Record, repair bool) []catalogStep {
	var steps []catalogStep
	add := func(op string, before, after identity.Record) {
		steps = append(steps, catalogStep{op, "endpoint", endpointLabel(service, wanted), before, after})
	}
	if len(existing) == 0 && state != absent {
		add(opCreateEndpoint, identity.Record{}, wanted)
	}
	// A client may pick any of several duplicates, so each one gets the URL.
	for i, endpoint := range existing {
		// One enabled endpoint is enough; its duplicates may be disabled on purpose.
		enable := repair && i == 0 && allDisabled(existing)
		wanted.Disabled = endpoint.Disabled && !enable
		if state == absent {
			add(opDeleteEndpoint, endpoint, identity.Record{})
		} else if endpoint.URL != wanted.URL || enable {
			add(opUpdateEndpoint, endpoint, wanted)
		}
	}
	return steps
}

func endpointLabel(service serviceItem, endpoint identity.Record) string {
	return fmt.Sprintf("%s endpoint of %s in %s", endpoint.Interface, service, endpoint.Region)
}

// planDuplicates lists which duplicates this run must remove. It removes only those that it created.
// Keystone records no order of creation, so the lowest id stays. But another run that read before ours existed
// has seen no duplicate, and will never remove its own. So once mayWait is false, ours goes even if its id is lowest.
//
// othersMayRemove says that duplicates remain which another run may yet remove.
func planDuplicates(want serviceItem, region string, seen identity.Entry, created map[string]bool, mayWait bool) (steps []catalogStep, othersMayRemove bool) {
	if want.State == absent {
		return nil, false
	}
	if len(seen.Services) > 1 {
		for i, service := range seen.Services {
			// Deleting a service takes its endpoints along, and those may be another run's.
			unused := len(seen.EndpointsOf(service)) == 0
			if created[service.ID] && unused && (i > 0 || len(seen.Endpoints) > 0 || !mayWait) {
				return []catalogStep{{opDeleteDuplicate, "service", want.String(), service, identity.Record{}}}, false
			}
		}
		othersMayRemove = true
	}
	for _, wanted := range want.Endpoints {
		alike := seen.EndpointsAt(string(wanted.Interface), region)
		for i, endpoint := range alike {
			switch {
			case !created[endpoint.ID] || len(alike) == 1:
			case i > 0 || !mayWait:
				steps = append(steps, catalogStep{opDeleteDuplicate, "endpoint", endpointLabel(want, endpoint), endpoint, identity.Record{}})
			default:
				othersMayRemove = true
			}
		}
	}
	return steps, othersMayRemove
}
