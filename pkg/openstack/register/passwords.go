package register

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
)

// The values of update_password, beside on_create.
const (
	always        = "always"
	whenDifferent = "when_different"
)

// passwordState is what trying a user's password has shown.
type passwordState int

const (
	passwordUntried passwordState = iota
	passwordWorks
	passwordRefused
)

// tryPasswords tries the given password of each existing user who can log in at all, and notes the answers in seen.
func (j *job) tryPasswords(ctx context.Context, want accounts, seen directory) {
	for _, user := range want.users {
		found := seen.records[user.ref]
		switch {
		case j.stopped(ctx), user.absent, user.password == "", found.ID == "":
		case seen.records[domainRef(user.domain)].Disabled:
			j.run.Warn("The password of the %s was neither tried nor set, since the domain %s is disabled.", user, user.domain)
		case found.Disabled && !j.repair:
			j.run.Warn("The password of the %s was neither tried nor set, since the user is disabled.", user)
		case !found.Disabled:
			state, err := j.tryPassword(ctx, found.ID, user.password)
			seen.passwords[user.ref] = state
			if err != nil {
				j.failLookup(user.String(), err)
			}
		}
	}
}

// tryPassword asks Keystone once in a task, however often an outage restarts it, since each refusal counts towards a lock-out.
func (j *job) tryPassword(ctx context.Context, userID, password string) (passwordState, error) {
	if state := j.passwords[userID]; state != passwordUntried {
		return state, nil
	}
	works, err := j.client.TryPassword(ctx, userID, password)
	if err != nil {
		return passwordUntried, fmt.Errorf("cannot try the password: %w", err)
	}
	j.passwords[userID] = passwordRefused
	if works {
		j.passwords[userID] = passwordWorks
	}
	return j.passwords[userID], nil
}

// needsPassword decides on a user whom this run has just enabled, and whose password could not be tried before.
func (j *job) needsPassword(ctx context.Context, step accountStep, seen directory) bool {
	if seen.records[step.subject].Disabled {
		j.skip(step.target(), step.op, "enabling the user")
		return false
	}
	state, err := j.tryPassword(ctx, seen.records[step.subject].ID, step.password)
	if err != nil {
		j.fail(step.target(), ansible.OpLookup, err)
	}
	return state == passwordRefused
}

// confirmPassword warns if setting a refused password has not helped, since every later run would then set it again.
func (j *job) confirmPassword(ctx context.Context, step accountStep, userID string) {
	delete(j.passwords, userID)
	state, err := j.tryPassword(ctx, userID, step.password)
	switch {
	case err != nil:
		j.run.Warn("The password of the %s was set, and not checked: %v", step.subject, err)
	case state == passwordRefused:
		j.run.Warn("Keystone still refuses the %s with the password that was just set, so every run will set it again. "+
			"The user may be locked out, or may have to change the password at the first login.", step.subject)
	}
}
