package register

import (
	"fmt"
	"slices"
)

// The accounts' writes.
const (
	opCreateDomain  = "create_domain"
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
	// tryFirst says that the password is set only if it turns out not to work, once the user is enabled.
	tryFirst bool
}

func (s accountStep) target() string {
	if s.subject == (ref{}) {
		return s.grant.String()
	}
	return s.subject.String()
}

// prerequisites adds the subject's domain to needs. Without its id, Keystone would use the default domain.
func (s accountStep) prerequisites() []ref {
	if s.subject.domain == "" {
		return s.needs
	}
	return append([]ref{domainRef(s.subject.domain)}, s.needs...)
}

// problem is an item that cannot be done as Keystone stands.
type problem struct {
	item string
	err  error
}

// accountPolicy says how far a plan may change users that exist.
type accountPolicy struct {
	updatePassword string
	repair         bool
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
	for _, name := range slices.Concat(want.domains, want.roles) {
		if p.known(name) {
			p.create(name)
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
			endingTokens = append(endingTokens, planPassword(user, seen, policy)...)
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

// planPassword lists the step that sets an existing user's password, if one is needed.
func planPassword(user wantedUser, seen directory, policy accountPolicy) []accountStep {
	step := accountStep{op: opSetPassword, subject: user.ref, password: user.password}
	getsEnabled := policy.repair && seen.records[user.ref].Disabled && !seen.records[domainRef(user.domain)].Disabled
	step.tryFirst = policy.updatePassword == whenDifferent && getsEnabled
	needed := policy.updatePassword == always || seen.passwords[user.ref] == passwordRefused || step.tryFirst
	if !needed || !seen.has(user.ref) || user.password == "" {
		return nil
	}
	return []accountStep{step}
}

// known reports whether each name could be looked up.
func (p *accountPlanner) known(names ...ref) bool {
	return !slices.ContainsFunc(names, func(name ref) bool { return p.seen.unknown[name] })
}

func (p *accountPlanner) available(name ref) bool { return p.seen.has(name) || p.planned[name] }

func (p *accountPlanner) refuse(item fmt.Stringer, format string, args ...any) {
	p.problems = append(p.problems, problem{item.String(), fmt.Errorf(format, args...)})
}

// create adds a step for a domain, a project or a role, unless it is there.
func (p *accountPlanner) create(name ref) {
	if p.available(name) {
		return
	}
	op := map[string]string{"domain": opCreateDomain, "project": opCreateProject, "role": opCreateRole}[name.kind]
	p.steps = append(p.steps, accountStep{op: op, subject: name})
	p.planned[name] = true
}

func (p *accountPlanner) addUser(user wantedUser) {
	switch {
	case !p.available(domainRef(user.domain)):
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
	case g.scope.kind == "domain" && !p.available(g.scope):
		p.refuse(g, "the domain %s does not exist", g.scope.name)
	case p.available(g.user):
		p.create(g.role)
		p.create(g.scope)
		p.steps = append(p.steps, accountStep{op: opGrantRole, grant: g, needs: []ref{g.user, g.role, g.scope}})
	case userIsItem:
		// The user's own item has already been reported.
	case !p.available(domainRef(g.user.domain)):
		p.refuse(g, "the domain %s does not exist", g.user.domain)
	default:
		p.refuse(g, "there is no user %s in the domain %s; add them to users", g.user.name, g.user.domain)
	}
}
