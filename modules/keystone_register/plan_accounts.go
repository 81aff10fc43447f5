package keystoneregister

import (
	"fmt"
	"slices"

	"settle/modules/keystone_register/identity"
	"settle/pkg/lists"
	"settle/pkg/plan"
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

// difference is the step's row in the diff. A repair has a key of its own, since the same user's password may be set too.
func (s accountStep) difference() plan.Difference {
	switch s.op {
	case opSetPassword:
		return plan.Difference{Option: s.target(), Before: "present", After: "present, with the given password"}
	case opUpdateUser:
		was, becomes := identity.Fields{}, identity.Fields{}
		if s.enable {
			was["enabled"], becomes["enabled"] = false, true
		}
		for _, project := range s.needs {
			was["default_project"], becomes["default_project"] = nil, project.name
		}
		return plan.Difference{Option: "settings of " + s.target(), Before: was, After: becomes}
	case opDeleteUser, opRevokeRole:
		return plan.Difference{Option: s.target(), Before: "present"}
	}
	return plan.Difference{Option: s.target(), After: "present"}
}

// problem is an item that cannot be done as Keystone stands.
type problem struct {
	item string
	err  error
	// assumedAway says that check mode planned the item all the same, since an earlier task may make what is missing.
	assumedAway bool
}

// accountPolicy says how far a plan may change users that exist.
type accountPolicy struct {
	updatePassword string
	repair         bool
	// selfID is the user who is logged in.
	selfID    string
	checkMode bool
}

type accountPlanner struct {
	accountPolicy
	seen     directory
	steps    []accountStep
	problems []problem
	// planned holds what the steps so far create.
	planned map[ref]bool
	// refused holds the items that have a problem.
	refused map[fmt.Stringer]bool
}

// planAccounts lists the writes in an order that works. An item that has a problem, or that rests on a failed
// look-up, gets no step, not even for its project or role.
func planAccounts(want accounts, seen directory, policy accountPolicy) ([]accountStep, []problem) {
	p := &accountPlanner{accountPolicy: policy, seen: seen, planned: map[ref]bool{}, refused: map[fmt.Stringer]bool{}}
	for _, name := range slices.Concat(want.domains, want.roles) {
		if seen.records[name].Disabled {
			p.refuse(name, "the %s is disabled in Keystone; enable it there, or take it out of domains", name)
		} else if p.known(name) {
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
		case !user.absent && p.accepts(user):
			p.addUser(user)
			if p.setsPassword(user) {
				endingTokens = append(endingTokens, passwordStep(user))
			}
		}
	}
	for _, wanted := range want.grants {
		g := seen.locate(wanted.grant, want)
		switch {
		case seen.unknown[g] || !p.known(g.user, g.role, g.scope):
		case wanted.absent && seen.granted[g]:
			endingTokens = slices.Insert(endingTokens, 0, accountStep{op: opRevokeRole, grant: g})
		case !wanted.absent && !seen.granted[g] && !p.refused[g.user]:
			p.addGrant(g, want.user(g.user) != nil)
		}
	}
	// The steps that end the run's own token come last, since it needs the token for the others.
	own := func(step accountStep) bool {
		return seen.records[step.subject].ID == policy.selfID || seen.records[step.grant.user].ID == policy.selfID
	}
	last := lists.Keep(endingTokens, own)
	return slices.Concat(p.steps, slices.DeleteFunc(endingTokens, own), last), p.problems
}

// known reports whether each name could be looked up.
func (p *accountPlanner) known(names ...ref) bool {
	return !slices.ContainsFunc(names, func(name ref) bool { return p.seen.unknown[name] })
}

func (p *accountPlanner) available(name ref) bool { return p.seen.has(name) || p.planned[name] }

func (p *accountPlanner) refuse(item fmt.Stringer, format string, args ...any) {
	p.problems = append(p.problems, problem{item: item.String(), err: fmt.Errorf(format, args...)})
	p.refused[item] = true
}

// lacks refuses an item that needs something which is missing. In check mode it only notes that.
func (p *accountPlanner) lacks(item fmt.Stringer, format string, args ...any) {
	if !p.checkMode {
		p.refuse(item, format, args...)
		return
	}
	p.problems = append(p.problems, problem{item: item.String(), err: fmt.Errorf(format, args...), assumedAway: true})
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

func (p *accountPlanner) addGrant(g grant, userIsItem bool) {
	switch {
	case g.scope.kind == "domain" && !p.available(g.scope):
		p.lacks(g, "the domain %s does not exist", g.scope.name)
	case p.available(g.user):
	case userIsItem:
		// The user's own item has already been reported.
		return
	case !p.available(domainRef(g.user.domain)):
		p.lacks(g, "the domain %s does not exist", g.user.domain)
	default:
		p.lacks(g, "there is no user %s in the domain %s; add them to users", g.user.name, g.user.domain)
	}
	if p.refused[g] {
		return
	}
	p.create(g.role)
	if g.scope.kind == "project" {
		p.create(g.scope)
	}
	p.steps = append(p.steps, accountStep{op: opGrantRole, grant: g, needs: []ref{g.user, g.role, g.scope}})
}

// accepts refuses a user who could not log in as the item says, and reports whether the item may go ahead.
func (p *accountPlanner) accepts(user wantedUser) bool {
	switch disabled := p.seen.disabledAround(user); {
	case !p.available(domainRef(user.domain)):
		p.lacks(user.ref, "the domain %s does not exist", user.domain)
	case disabled != ref{}:
		p.refuse(user.ref, "the %s is disabled in Keystone; enable it there, or skip the item with enabled: false", disabled)
	case !p.seen.has(user.ref) && user.password == "":
		p.lacks(user.ref, "the user does not exist, and cannot be created without a password")
	case p.seen.records[user.ref].Disabled && !p.repair:
		p.refuse(user.ref, "the user is disabled in Keystone; give repair: true to enable them, or skip the item with enabled: false")
	case p.seen.passwords[user.ref] == passwordRefused && p.updatePassword == mustWork:
		p.refuse(user.ref, "Keystone refuses the given password: it differs or has expired, or the user is locked out. "+
			"Give update_password: when_different to set it, or on_create to leave it")
	case p.seen.passwords[user.ref] == passwordRefusedAgain:
		p.refuse(user.ref, "%w", errRefusedAgain)
	}
	return !p.refused[user.ref]
}

func (p *accountPlanner) addUser(user wantedUser) {
	for _, project := range user.projects {
		p.create(project)
	}
	switch {
	case !p.seen.has(user.ref):
		step := accountStep{op: opCreateUser, subject: user.ref, password: user.password, needs: user.projects[:min(1, len(user.projects))]}
		p.steps = append(p.steps, step)
		p.planned[user.ref] = true
	case p.repair:
		p.repairUser(user)
	}
}

// repairUser leaves a default project that is set, since one user may be in several tasks with different projects.
func (p *accountPlanner) repairUser(user wantedUser) {
	found := p.seen.records[user.ref]
	// A disabled user's password cannot be tried, and may be why they were disabled. Setting it ends no token.
	if found.Disabled && user.password != "" {
		p.steps = append(p.steps, passwordStep(user))
	}
	step := accountStep{op: opUpdateUser, subject: user.ref, enable: found.Disabled}
	if found.DefaultProjectID == "" && len(user.projects) > 0 {
		step.needs = user.projects[:1]
	}
	if step.enable || step.needs != nil {
		p.steps = append(p.steps, step)
	}
}

// setsPassword reports whether update_password asks for an existing, enabled user's password to be set.
func (p *accountPlanner) setsPassword(user wantedUser) bool {
	found := p.seen.records[user.ref]
	asked := p.updatePassword == always || p.seen.passwords[user.ref] == passwordRefused
	return asked && found.ID != "" && !found.Disabled && user.password != ""
}

func passwordStep(user wantedUser) accountStep {
	return accountStep{op: opSetPassword, subject: user.ref, password: user.password}
}
