package register

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhoGivesWayAmongDuplicates(t *testing.T) {
	want := Service{Name: "s", Type: "t", Endpoints: []Endpoint{{Interface: "public", URL: "http://h"}}}
	endpoint := func(id, service string) record {
		return record{ID: id, ServiceID: service, Interface: "public", Region: "r"}
	}
	one, two := []record{{ID: "s1"}}, []record{{ID: "s1"}, {ID: "s2"}}
	for name, test := range map[string]struct {
		seen      entry
		made      string
		impatient bool
		removes   string
		contested bool
	}{
		"no duplicate":                           {seen: entry{one, []record{endpoint("e1", "s1")}}, made: "e1"},
		"the higher service":                     {seen: entry{services: two}, made: "s2", removes: "s2"},
		"the lower service waits":                {seen: entry{services: two}, made: "s1", contested: true},
		"the lower service, out of patience":     {seen: entry{services: two}, made: "s1", impatient: true, removes: "s1"},
		"the lower service, if the other's used": {seen: entry{two, []record{endpoint("e1", "s2")}}, made: "s1", removes: "s1"},
		"never one that has endpoints":           {seen: entry{two, []record{endpoint("e1", "s2")}}, made: "s2", impatient: true, contested: true},
		"never another run's":                    {seen: entry{two, []record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, impatient: true, contested: true},
		"the higher endpoint":                    {seen: entry{one, []record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, made: "e2", removes: "e2"},
		"the lower endpoint waits":               {seen: entry{one, []record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, made: "e1", contested: true},
		"the lower endpoint, out of patience":    {seen: entry{one, []record{endpoint("e1", "s1"), endpoint("e2", "s1")}}, made: "e1", impatient: true, removes: "e1"},
	} {
		steps, contested := planDuplicates(want, "r", test.seen, map[string]bool{test.made: true}, !test.impatient)
		removes := ""
		for _, step := range steps {
			removes += step.before.ID
		}
		if removes != test.removes || contested != test.contested {
			t.Errorf("%s: removes %q and contested is %v, want %q and %v", name, removes, contested, test.removes, test.contested)
		}
	}
}

func TestAccountsThatEndTheRunsOwnTokenComeLast(t *testing.T) {
	options := Options{Domain: "d", Users: []User{
		{Name: "self", Password: "x"}, {Name: "old", Item: Item{State: absent}}, {Name: "unreadable", Password: "x", Project: "unwanted"},
		{Name: "new", Password: "x", Project: "p", Role: "r"},
	}}
	want, err := options.accounts()
	if err != nil {
		t.Fatal(err)
	}
	user := func(name Name) ref { return ref{"user", name, "d"} }
	steps, problems := planAccounts(want, directory{
		records: map[ref]record{domainRef("d"): {ID: "d"}, user("self"): {ID: "1"}, user("old"): {ID: "2"}},
		unknown: map[fmt.Stringer]bool{user("unreadable"): true},
	}, accountPolicy{alwaysSetPassword: true, selfID: "1"})
	var got []string
	for _, step := range steps {
		got = append(got, step.op+" "+step.target())
	}
	if diff := cmp.Diff([]string{
		"create_project project p", "create_user user new", "create_role role r", "grant_role role r of user new on project p",
		"delete_user user old", "set_password user self",
	}, got); diff != "" || len(problems) > 0 {
		t.Fatal(diff, problems)
	}
}
