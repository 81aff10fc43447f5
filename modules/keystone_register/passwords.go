package keystoneregister

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"settle/pkg/openstack"
)

// The values of update_password.
const (
	// mustWork is what leaving it out means: a password is tried, and never set.
	mustWork      = ""
	always        = "always"
	whenDifferent = "when_different"
)

// triesAtOnce lets several of Keystone's workers hash passwords, which is nearly all that a try costs.
const triesAtOnce = 4

// passwordState is what trying a user's password has shown.
type passwordState int

const (
	passwordUntried passwordState = iota
	passwordWorks
	passwordRefused
	// passwordRefusedAgain is one that Keystone refused after this task had set it.
	passwordRefusedAgain
	// passwordUnanswered is a try that Keystone may have counted.
	passwordUnanswered
)

// userPassword goes by the user's id, since two items may name one user in different ways.
type userPassword struct{ userID, password string }

// passwordTry is what the task has learned of a password.
type passwordTry struct {
	state passwordState
	err   error
}

// send asks Keystone once in a task, however often an outage restarts it, since each refusal counts towards a lock-out.
func (t *passwordTry) send(ctx context.Context, client *openstack.Client, given userPassword) {
	if t.state == passwordUnanswered {
		t.err = errors.New("its one try got no answer, and a second could count towards a lock-out; run the task again")
	}
	if t.state != passwordUntried {
		return
	}
	var works bool
	switch works, t.err = client.TryPassword(ctx, given.userID, given.password); {
	case works:
		t.state = passwordWorks
	case t.err == nil:
		t.state = passwordRefused
	case !openstack.TryWasNotCounted(t.err):
		t.state = passwordUnanswered
	}
}

// comparePasswords tries the given passwords if the policy asks for that, and notes the answers in seen.
func (j *job) comparePasswords(ctx context.Context, want accounts, seen directory) {
	policy := j.options.UpdatePassword
	if policy != mustWork && policy != whenDifferent || j.stopped(ctx) {
		return
	}
	var users []wantedUser
	tries := map[userPassword]*passwordTry{}
	for _, user := range want.users {
		found := seen.records[user.ref]
		switch {
		case user.absent, user.password == "", found.ID == "", found.Disabled, seen.disabledAround(user) != ref{}:
		case policy == mustWork && j.Run.CheckMode:
			j.Run.Warn("The password of the %s was not compared, since check runs could lock the user out. "+
				"A real run fails if it does not work.", user)
		default:
			given := userPassword{found.ID, user.password}
			users, tries[given] = append(users, user), &passwordTry{state: j.passwords[given]}
		}
	}
	j.sendAll(ctx, tries)
	for _, user := range users {
		given := userPassword{seen.records[user.ref].ID, user.password}
		try := tries[given]
		j.passwords[given], seen.passwords[user.ref] = try.state, try.state
		if try.err != nil {
			j.failLookup(user.String(), fmt.Errorf("cannot try the password, which update_password: on_create would skip: %w", try.err))
		}
	}
}

func (j *job) sendAll(ctx context.Context, tries map[userPassword]*passwordTry) {
	var running sync.WaitGroup
	slots := make(chan struct{}, triesAtOnce)
	for given, try := range tries {
		slots <- struct{}{}
		running.Add(1)
		j.Run.Go(func() {
			defer func() { <-slots; running.Done() }()
			try.send(ctx, j.Client, given)
		})
	}
	running.Wait()
}

// confirmPassword fails the item if setting a refused password has not helped, since the user still cannot log in.
func (j *job) confirmPassword(ctx context.Context, step accountStep, given userPassword) {
	var try passwordTry
	try.send(ctx, j.Client, given)
	j.passwords[given] = passwordWorks
	switch {
	case try.err != nil:
		j.Run.Warn("The password of the %s was set, and not checked: %v", step.subject, try.err)
	case try.state == passwordRefused:
		j.passwords[given] = passwordRefusedAgain
		j.fail(step.target(), step.op, errRefusedAgain)
	}
}

var errRefusedAgain = errors.New("Keystone still refuses the password that was just set. The user may be locked out, " +
	"or may have to change it at the first login. Exempt the user from that policy, or give update_password: on_create")
