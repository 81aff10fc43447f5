package keystoneregister

import (
	"context"
	"fmt"

	"settle/modules/keystone_register/identity"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/plan"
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
