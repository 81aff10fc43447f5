package keystoneregister

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/modules/keystone_register/identity"
)

func TestWhichDuplicateIsRemoved(t *testing.T) {
	want := serviceItem{Name: "s", Type: "t", Endpoints: []endpointItem{{Interface: "public", URL: "http://h"}}}
	endpoint := func(id, service string) identity.Record {
		return identity.Record{ID: id, ServiceID: service, Interface: "public", Region: "r"}
	}
	one, two := []identity.Record{{ID: "s1"}}, []identity.Record{{ID: "s1"}, {ID: "s2"}}
	for name, test := range map[string]struct {
		seen            identity.Entry
		created         string
		waitIsOver      bool
		removes         string
		othersMayRemove bool
	}{
		"no duplicate":                           {seen: identity.Entry{Services: one, Endpoints: []identity.Record{endpoint("e1", "s1")}}, created: "e1"},
		"the higher service":                     {seen: identity.Entry{Services: two}, created: "s2", removes: "s2"},
		"the lower service waits":                {seen: identity.Entry{Services: two}, created: "s1", othersMayRemove: true},
		"the lower service, after the wait":      {seen: identity.Entry{Services: two}, created: "s1", waitIsOver: true, removes: "s1"},
		"the lower service, if the other's used": {seen: identity.Entry{Services: two, Endpoints: []identity.Record{endpoint("e1", "s2")}}, created: "s1", removes: "s1"},
		"never one that has endpoints":           {seen: identity.Entry{Services: two, Endpoints: []identity.Record{endpoint("e1", "s2")}}, created: "s2", waitIsOver: true, othersMayRemove: true},
		"never another run's":                    {seen: identity.Entry{Services: two, Endpoints: []identity.Record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, waitIsOver: true, othersMayRemove: true},
		"the higher endpoint":                    {seen: identity.Entry{Services: one, Endpoints: []identity.Record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, created: "e2", removes: "e2"},
		"the lower endpoint waits":               {seen: identity.Entry{Services: one, Endpoints: []identity.Record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, created: "e1", othersMayRemove: true},
		"the lower endpoint, after the wait":     {seen: identity.Entry{Services: one, Endpoints: []identity.Record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, created: "e1", waitIsOver: true, removes: "e1"},
	} {
		t.Run(name, func(t *testing.T) {
			steps, othersMayRemove := planDuplicates(want, "r", test.seen, map[string]bool{test.created: true}, !test.waitIsOver)
			removes := ""
			for _, step := range steps {
				removes += step.before.ID
			}
			if removes != test.removes || othersMayRemove != test.othersMayRemove {
				t.Errorf("removes %q and othersMayRemove is %v, want %q and %v", removes, othersMayRemove, test.removes, test.othersMayRemove)
			}
		})
	}
}

func TestPlanService(t *testing.T) {
	service := []identity.Record{{ID: "s1", Description: "old"}}
	endpoint := func(id, region, url string, disabled bool) identity.Record {
		return identity.Record{ID: id, ServiceID: "s1", Interface: "public", Region: region, URL: url, Disabled: disabled}
	}
	holding := func(endpoints ...identity.Record) identity.Entry {
		return identity.Entry{Services: service, Endpoints: endpoints}
	}
	gone := serviceItem{itemState: itemState{State: absent}}
	here, far := endpoint("e1", "r", "http://old", false), endpoint("e2", "far", "http://old", false)
	public := serviceItem{Endpoints: []endpointItem{{Interface: "public", URL: "http://new"}}}
	for name, test := range map[string]struct {
		want   serviceItem
		seen   identity.Entry
		repair bool
		steps  []string
	}{
		"nothing exists":                {want: public, steps: []string{"create_service ", "create_endpoint "}},
		"nothing differs":               {want: public, seen: holding(endpoint("e1", "r", "http://new", false))},
		"another description":           {want: serviceItem{Description: new("new")}, seen: holding(), steps: []string{"update_service s1"}},
		"an endpoint in another region": {want: public, seen: holding(endpoint("e1", "far", "http://new", false)), steps: []string{"create_endpoint "}},
		"each duplicate gets the URL": {want: public, seen: holding(endpoint("e1", "r", "http://old", false), endpoint("e2", "r", "http://old", false)),
			steps: []string{"update_endpoint e1", "update_endpoint e2"}},
		"only repair enables an endpoint": {want: public, seen: holding(endpoint("e1", "r", "http://new", true))},
		"repair enables one duplicate": {want: public, repair: true, seen: holding(endpoint("e1", "r", "http://new", true), endpoint("e2", "r", "http://new", true)),
			steps: []string{"update_endpoint e1"}},
		"an absent endpoint": {want: serviceItem{Endpoints: []endpointItem{{Interface: "public", itemState: itemState{State: absent}}}},
			seen: holding(endpoint("e1", "r", "http://old", false), endpoint("e2", "far", "http://old", false)), steps: []string{"delete_endpoint e1"}},
		"an absent service":                   {want: serviceItem{itemState: itemState{State: absent}}, seen: holding(), steps: []string{"delete_service s1"}},
		"an absent service of this region":    {want: gone, seen: holding(here), steps: []string{"delete_service s1"}},
		"an absent service of two regions":    {want: gone, seen: holding(here, far), steps: []string{"delete_endpoint e1"}},
		"an absent service of another region": {want: gone, seen: holding(far)},
		"an absent service with a duplicate in another region": {want: gone, steps: []string{"delete_service s0"},
			seen: identity.Entry{Services: []identity.Record{{ID: "s0"}, {ID: "s1"}}, Endpoints: []identity.Record{far}}},
		"an absent service that is gone": {want: serviceItem{itemState: itemState{State: absent}}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, step := range planService(test.want, "r", test.seen, test.repair) {
				got = append(got, step.op+" "+step.before.ID)
			}
			if diff := cmp.Diff(test.steps, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
