package keystoneregister

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"settle/pkg/lists"
)

// ref names a domain, project, role or user, or the system.
type ref struct {
	kind string
	name trimmed
	// domain holds a user or a project.
	domain trimmed
}

func (r ref) String() string {
	if r.kind == "system" {
		return "the system"
	}
	return r.kind + " " + string(r.name)
}

func domainRef(name trimmed) ref { return ref{kind: "domain", name: name} }

func roleRef(name trimmed) ref { return ref{kind: "role", name: name} }

// grant is a user's role on a project, a domain or the system.
type grant struct{ user, role, scope ref }

func (g grant) String() string { return fmt.Sprintf("%s of %s on %s", g.role, g.user, g.scope) }

type wantedUser struct {
	ref
	password string
	// projects is all that the user's items name. The first is a new user's default.
	projects []ref
	absent   bool
}

type wantedGrant struct {
	grant
	absent bool
}

// accounts is the wanted domains, users, roles and grants, each named once.
type accounts struct {
	domains []ref
	users   []wantedUser
	roles   []ref
	grants  []wantedGrant
}

func (a *accounts) user(user ref) *wantedUser {
	if i := slices.IndexFunc(a.users, func(u wantedUser) bool { return u.ref == user }); i >= 0 {
		return &a.users[i]
	}
	return nil
}

// accounts gathers the items. Its error lists those that contradict each other.
func (o *options) accounts() (accounts, error) {
	want := accounts{roles: lists.Map(o.Roles, roleRef)}
	want.domains, _ = distinct(lists.Map(o.Domains, domainRef), ref.String)
	var problems []error
	for _, item := range o.Users {
		problems = append(problems, want.addUser(item, o.Domain))
	}
	for _, item := range o.UserRoles {
		scope := ref{kind: "system"}
		if item.Project != "" {
			scope = ref{"project", item.Project, o.Domain}
		} else if item.Domain != "" {
			scope = domainRef(item.Domain)
		}
		problems = append(problems, want.addGrant(wantedGrant{grant{ref{"user", item.User, o.Domain}, roleRef(item.Role), scope}, item.State == absent}))
	}
	return want, errors.Join(problems...)
}

// addUser takes a user more than once, since that is how kolla grants a second role.
func (a *accounts) addUser(item userItem, domain trimmed) error {
	name := ref{"user", item.Name, domain}
	if a.user(name) == nil {
		a.users = append(a.users, wantedUser{ref: name, absent: item.State == absent})
	}
	user := a.user(name)
	user.password = cmp.Or(user.password, item.Password)
	switch {
	case user.absent != (item.State == absent):
		return fmt.Errorf("%s is both present and absent", name)
	case user.absent:
		return nil
	case item.Password != "" && item.Password != user.password:
		return fmt.Errorf("%s is given with two passwords", name)
	case item.Project == "":
		return nil
	}
	project := ref{"project", item.Project, domain}
	user.projects = append(user.projects, project)
	if item.Role == "" {
		return nil
	}
	return a.addGrant(wantedGrant{grant: grant{name, roleRef(item.Role), project}})
}

func (a *accounts) addGrant(wanted wantedGrant) error {
	user := a.user(wanted.user)
	removed := user != nil && user.absent
	switch {
	case removed && !wanted.absent:
		return fmt.Errorf("%s is absent, and so cannot have %s", wanted.user, wanted.role)
	case slices.Contains(a.grants, wantedGrant{wanted.grant, !wanted.absent}):
		return fmt.Errorf("%s is both present and absent", wanted)
	case !removed && !slices.Contains(a.grants, wanted):
		a.grants = append(a.grants, wanted)
	}
	return nil
}
