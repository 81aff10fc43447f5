package keystoneregister

import (
	"fmt"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/modules/keystone_register/identity"
)

func TestPlanAccounts(t *testing.T) {
	user, project := ref{"user", "u", "d"}, ref{"project", "p", "d"}
	member := grant{user, roleRef("r"), project}
	all := map[ref]identity.Record{user: {ID: "1"}, project: {ID: "2"}, roleRef("r"): {ID: "3"}}
	item := []userItem{{Name: "u", Password: "x", Project: "p", Role: "r"}}
	for name, test := range map[string]struct {
		options  options
		records  map[ref]identity.Record
		granted  bool
		password passwordState
		policy   accountPolicy
		// want has the steps, and then the problems.
		want []string
	}{
		"nothing exists": {options: options{Users: item},
			want: []string{"create_project project p", "create_user user u", "create_role role r", "grant_role role r of user u on project p"}},
		"nothing differs":        {options: options{Users: item}, records: all, granted: true},
		"only the grant is gone": {options: options{Users: item}, records: all, want: []string{"grant_role role r of user u on project p"}},
		"the password is always set": {options: options{Users: item}, records: all, granted: true, policy: accountPolicy{updatePassword: always},
			want: []string{"set_password user u"}},
		"a password that works":              {options: options{Users: item}, records: all, granted: true, policy: accountPolicy{updatePassword: whenDifferent}, password: passwordWorks},
		"a password that could not be tried": {options: options{Users: item}, records: all, granted: true, policy: accountPolicy{updatePassword: whenDifferent}},
		"a password that was refused": {options: options{Users: item}, records: all, granted: true, policy: accountPolicy{updatePassword: whenDifferent}, password: passwordRefused,
			want: []string{"set_password user u"}},
		"a grant on a new domain": {options: options{Domains: []trimmed{"far", "d", "far"}, UserRoles: []grantItem{{User: "u", Role: "r", Domain: "far"}}}, records: all,
			want: []string{"create_domain domain far", "grant_role role r of user u on domain far"}},
		"repair sets a default project": {options: options{Users: item}, records: all, granted: true, policy: accountPolicy{repair: true},
			want: []string{"update_user user u"}},
		"a new user with no password": {options: options{Users: []userItem{{Name: "u", Project: "p", Role: "r"}}},
			want: []string{"user u: the user does not exist, and cannot be created without a password"}},
		"a grant to nobody": {options: options{UserRoles: []grantItem{{User: "u", Role: "r", System: "all"}}},
			want: []string{"role r of user u on the system: there is no user u in the domain d; add them to users"}},
		"a grant on a missing domain": {options: options{UserRoles: []grantItem{{User: "u", Role: "r", Domain: "far"}}}, records: all,
			want: []string{"role r of user u on domain far: the domain far does not exist"}},
		"an absent grant": {options: options{UserRoles: []grantItem{{User: "u", Role: "r", Project: "p", itemState: itemState{State: absent}}}}, records: all, granted: true,
			want: []string{"revoke_role role r of user u on project p"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.options.Domain, test.policy.selfID = "d", "self"
			want, err := test.options.accounts()
			if err != nil {
				t.Fatal(err)
			}
			seen := newDirectory()
			maps.Copy(seen.records, test.records)
			seen.records[domainRef("d")], seen.granted[member] = identity.Record{ID: "d"}, test.granted
			seen.passwords[user] = test.password
			steps, problems := planAccounts(want, seen, test.policy)
			var got []string
			for _, step := range steps {
				got = append(got, step.op+" "+step.target())
			}
			for _, found := range problems {
				got = append(got, found.item+": "+found.err.Error())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAccountsThatEndTheRunsOwnTokenComeLast(t *testing.T) {
	options := options{Domain: "d", Users: []userItem{
		{Name: "self", Password: "x"}, {Name: "old", itemState: itemState{State: absent}}, {Name: "unreadable", Password: "x", Project: "unwanted"},
		{Name: "new", Password: "x", Project: "p", Role: "r"},
	}}
	want, err := options.accounts()
	if err != nil {
		t.Fatal(err)
	}
	user := func(name trimmed) ref { return ref{"user", name, "d"} }
	steps, problems := planAccounts(want, directory{
		records: map[ref]identity.Record{domainRef("d"): {ID: "d"}, user("self"): {ID: "1"}, user("old"): {ID: "2"}},
		unknown: map[fmt.Stringer]bool{user("unreadable"): true},
	}, accountPolicy{updatePassword: always, selfID: "1"})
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
