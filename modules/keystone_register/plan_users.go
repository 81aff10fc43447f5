package keystoneregister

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
