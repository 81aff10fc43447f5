package register

import (
	"fmt"
	"slices"
)

// The accounts' writes.
const (
	opCreateProject = "create_project"
	opCreateRole    = "create_role"
	opCreateUser    = "create_user"
	opUpdateUser    = "update_user"
	opDeleteUser    = "delete_user"
	opSetPassword   = "set_password"
	opGrantRole     = "grant_role"
	opRevokeRole    = "revoke_role"
)

// accountStep is one write, to a subject or to a grant.
type accountStep struct {
	op      string
	subject ref
	grant   grant
	// needs is what must exist first. For a new or an updated user, it is the default project to set.
	needs    []ref
	password string
	// enable says that an updated user is disabled now.
	enable bool
}

func (s accountStep) target() string {
	if s.subject == (ref{}) {
		return s.grant.String()
	}
	return s.subject.String()
}

// problem is an item that cannot be done as Keystone stands.
type problem struct {
	item string
	err  error
}

// accountPolicy says how far a plan may change users that exist.
type accountPolicy struct {
	alwaysSetPassword, repair bool
	// selfID is the user who is logged in.
	selfID string
}

type accountPlanner struct {
	seen     directory
	steps    []accountStep
	problems []problem
	// planned holds what the steps so far create.
	planned map[ref]bool
}

// planAccounts lists the writes in an order that works. An item that has a problem, or that rests on a failed
// look-up, gets no step, not even for its project or role.
func planAccounts(want accounts, seen directory, policy accountPolicy) ([]accountStep, []problem) {
	p := &accountPlanner{seen: seen, planned: map[ref]bool{}}
	for _, role := range want.roles {
		if p.known(role) {
			p.create(role)
		}
	}
	// Deleting a user, setting a password and revoking a role each end that user's tokens.
	var endingTokens []accountStep
	for _, user := range want.users {
		switch {
		case !p.known(append([]ref{user.ref}, user.projects...)...):
		case user.absent && seen.has(user.ref):
			endingTokens = append(endingTokens, accountStep{op: opDeleteUser, subject: user.ref})
		case !user.absent:
			p.addUser(user)
			if policy.repair && seen.has(user.ref) {
				p.repairUser(user)
			}
			if policy.alwaysSetPassword && seen.has(user.ref) && user.password != "" {
				endingTokens = append(endingTokens, accountStep{op: opSetPassword, subject: user.ref, password: user.password})
			}
		}
	}
	for _, wanted := range want.grants {
		g := seen.locate(wanted.grant, want)
		switch {
		case seen.unknown[g] || !p.known(g.user, g.role, g.scope):
		case wanted.absent && seen.granted[g]:
			endingTokens = slices.Insert(endingTokens, 0, accountStep{op: opRevokeRole, grant: g})
		case !wanted.absent && !seen.granted[g]:
			p.addGrant(g, want.user(g.user) != nil)
		}
	}
	// The steps that end the run's own token come last, since it needs the token for the others.
	for _, own := range []bool{false, true} {
		for _, step := range endingTokens {
			isOwn := seen.records[step.subject].ID == policy.selfID || seen.records[step.grant.user].ID == policy.selfID
			if isOwn == own {
				p.steps = append(p.steps, step)
			}
		}
	}
	return p.steps, p.problems
}

// known reports whether each name could be looked up.
func (p *accountPlanner) known(names ...ref) bool {
	return !slices.ContainsFunc(names, func(name ref) bool { return p.seen.unknown[name] })
}

func (p *accountPlanner) available(name ref) bool { return p.seen.has(name) || p.planned[name] }

func (p *accountPlanner) refuse(item fmt.Stringer, format string, args ...any) {
	p.problems = append(p.problems, problem{item.String(), fmt.Errorf(format, args...)})
}

// create adds a step for a project or a role, unless it is there.
func (p *accountPlanner) create(name ref) {
	if p.available(name) {
		return
	}
	op := opCreateRole
	if name.kind == "project" {
		op = opCreateProject
	}
	p.steps = append(p.steps, accountStep{op: op, subject: name})
	p.planned[name] = true
}

func (p *accountPlanner) addUser(user wantedUser) {
	switch {
	case !p.seen.has(domainRef(user.domain)):
		p.refuse(user, "the domain %s does not exist", user.domain)
		return
	case !p.seen.has(user.ref) && user.password == "":
		p.refuse(user, "the user does not exist, and cannot be created without a password")
		return
	}
	for _, project := range user.projects {
		p.create(project)
	}
	if !p.seen.has(user.ref) {
		step := accountStep{op: opCreateUser, subject: user.ref, password: user.password, needs: user.projects[:min(1, len(user.projects))]}
		p.steps = append(p.steps, step)
		p.planned[user.ref] = true
	}
}

// repairUser leaves a default project that is set, since one user may be in several tasks with different projects.
func (p *accountPlanner) repairUser(user wantedUser) {
	found := p.seen.records[user.ref]
	step := accountStep{op: opUpdateUser, subject: user.ref, enable: found.Disabled}
	if found.DefaultProjectID == "" && len(user.projects) > 0 {
		step.needs = user.projects[:1]
	}
	if step.enable || step.needs != nil {
		p.steps = append(p.steps, step)
	}
}

func (p *accountPlanner) addGrant(g grant, userIsItem bool) {
	switch {
	case g.scope.kind == "domain" && !p.seen.has(g.scope):
		p.refuse(g, "the domain %s does not exist", g.scope.name)
	case p.available(g.user):
		p.create(g.role)
		p.create(g.scope)
		p.steps = append(p.steps, accountStep{op: opGrantRole, grant: g, needs: []ref{g.user, g.role, g.scope}})
	case userIsItem:
		// The user's own item has already been reported.
	case !p.seen.has(domainRef(g.user.domain)):
		p.refuse(g, "the domain %s does not exist", g.user.domain)
	default:
		p.refuse(g, "there is no user %s in the domain %s; add them to users", g.user.name, g.user.domain)
	}
}
