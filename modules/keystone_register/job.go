package keystoneregister

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"settle/modules/keystone_register/identity"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// job is one try at the registration. It records each failure and goes on, until going on is pointless.
type job struct {
	identity.Keystone
	// batch and passwords hold what this and earlier tries have written and learned.
	batch     *plan.Batch
	passwords map[userPassword]passwordState
	options   *options
	result    *result
	token     *openstack.Token
	region    string
	// regionExists is nil until an endpoint needs the region.
	regionExists *bool
	// stopReason is the failure after which no more requests are made.
	stopReason error
	// outagesInARow counts the consecutive failures that waiting may cure, and outage is the latest of them.
	outagesInARow int
	outage        error
}

// try makes the failure to connect the task's, since no item is to blame for it.
func (j *job) try(ctx context.Context) error {
	if j.token, j.stopReason = j.Connect(ctx, openstack.Identity); j.stopReason == nil {
		j.register(ctx)
		// With a kept token, the first read meets what a login would have met.
		if j.stopReason == nil || j.Answered() {
			return j.taskError(ctx)
		}
	}
	*j.result = result{Tries: j.result.Tries}
	return ansible.Diagnose(ansible.Fail(ansible.OpConnect, j.stopReason), openstack.Cause(j.stopReason), nil)
}

// register reads all that it needs before its first write, and leaves out the services whose look-up failed.
func (j *job) register(ctx context.Context) {
	// Validate has already refused items that contradict each other.
	want, _ := j.options.accounts()
	var seen directory
	read := func(ctx context.Context) ([]*serviceJob, error) {
		services := j.observeServices(ctx)
		seen = j.observeAccounts(ctx, want)
		j.comparePasswords(ctx, want, seen)
		return services, j.mayGoOn(ctx)
	}
	planAll := func(services []*serviceJob) (plan.Plan, error) { return j.planAll(services, want, seen), nil }
	// Its only error is errStopped, since each failure is recorded with its item.
	if plan.ConvergeItem(ctx, j.batch, read, planAll) == nil {
		j.reportAccounts(want, seen)
	}
}

func (j *job) observeServices(ctx context.Context) (services []*serviceJob) {
	for _, want := range j.options.Services {
		if j.stopped(ctx) {
			break
		}
		s := &serviceJob{job: j, want: want, created: map[string]bool{}, tried: map[catalogStep]bool{}}
		var err error
		if s.seen, err = s.readEntry(ctx); err != nil {
			j.failLookup(want.String(), err)
		} else {
			services = append(services, s)
		}
	}
	return services
}

// planAll puts the services first. Each has a plan of its own, which may take several rounds.
func (j *job) planAll(services []*serviceJob, want accounts, seen directory) plan.Plan {
	steps, problems := planAccounts(want, seen, accountPolicy{
		updatePassword: j.options.UpdatePassword, repair: j.options.Repair, selfID: j.token.User.ID, checkMode: j.Run.CheckMode,
	})
	for _, found := range problems {
		if found.assumedAway {
			j.Run.WarnUnvalidated(fmt.Errorf("%s: %w", found.item, found.err))
		} else {
			j.fail(found.item, ansible.OpValidate, found.err)
		}
	}
	writes := lists.Map(services, func(s *serviceJob) plan.Write {
		return plan.Write{Op: ansible.OpLookup, Target: s.want.String(), Procedure: s.converge}
	})
	return plan.Of(append(writes, j.accountWrites(steps, seen)...)...)
}

// diagnosed is the failure that gives the try its diagnosis, or nil if only single items were refused.
func (j *job) diagnosed() error { return cmp.Or(j.stopReason, j.outage) }

func (j *job) stopped(ctx context.Context) bool { return j.stopReason != nil || ctx.Err() != nil }

// errStopped ends what has not had its turn when the try stops. It is no failure of that item.
var errStopped = errors.New("the try has stopped")

func (j *job) mayGoOn(ctx context.Context) error {
	if j.stopped(ctx) {
		return errStopped
	}
	return nil
}

// note hears how a write has ended.
func (j *job) note(write plan.Write, err error) {
	if err != nil && !errors.Is(err, errStopped) {
		j.fail(write.Target, write.Op, err)
	} else if err == nil && write.Procedure == nil {
		j.outagesInARow = 0
	}
}

// rejected reports whether Keystone is working and said no to this request, so that another request may succeed.
func rejected(err error) bool {
	return web.Status(err) != 0 && web.Status(err) != http.StatusUnauthorized && !web.Transient(err)
}

// fail records an item's failure, and stops the try if Keystone is away or no longer accepts the login.
func (j *job) fail(item, op string, err error) {
	j.result.Failures = append(j.result.Failures, failure{item, op, err.Error()})
	if web.Transient(err) {
		j.outagesInARow, j.outage = j.outagesInARow+1, err
	}
	// If Keystone is away, each remaining item would only wait for its own time-out.
	_, unreadable := errors.AsType[openstack.UnreadableError](err)
	away := unreadable || web.Abandoned(err) || j.outagesInARow > 1
	loggedOut := web.LoginFailed(err) || web.Status(err) == http.StatusUnauthorized
	if away || loggedOut {
		j.stopReason = err
	}
}

// failLookup also stops the run, before its first write, if Keystone cannot be reached.
func (j *job) failLookup(item string, err error) {
	j.fail(item, ansible.OpLookup, err)
	if web.Transient(err) || !j.Answered() {
		j.stopReason = err
	}
}

func skipped(lacking string) error { return errors.New("skipped, since " + lacking + " failed") }

// taskError is the task's error, under the first failure's op.
func (j *job) taskError(ctx context.Context) error {
	failures := j.result.Failures
	if len(failures) == 0 {
		return context.Cause(ctx)
	}
	err := ansible.Fail(failures[0].Op, errors.New(summarize(failures)))
	if j.stopReason != nil {
		err = fmt.Errorf("%w. Any remaining items were not tried", err)
	}
	if reason := j.diagnosed(); reason != nil {
		return ansible.Diagnose(err, openstack.Cause(reason), nil)
	}
	return err
}

// summarize words the failures. Items that failed alike share one reason.
func summarize(failures []failure) string {
	const most = 5
	alike, reasons := lists.Group(failures, func(f failure) string { return f.Msg })
	sentences := lists.Map(reasons[:min(len(reasons), most)], func(reason string) string {
		return strings.Join(lists.Map(alike[reason], func(f failure) string { return f.Item }), ", ") + ": " + reason
	})
	if len(reasons) > most {
		sentences = append(sentences, fmt.Sprintf("and more; failures lists all %d", len(failures)))
	}
	return strings.Join(sentences, "; ")
}
