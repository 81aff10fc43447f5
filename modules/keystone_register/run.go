package keystoneregister

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// job is one try at the registration. It records each failure and goes on, until going on is pointless.
type job struct {
	keystone
	run    *ansible.Run
	result *result
	region string
	repair bool
	// regionExists is nil until an endpoint needs the region.
	regionExists *bool
	diff         *difference
	// passwords holds what this and earlier tries have learned.
	passwords map[userPassword]passwordState
	// stopReason is the failure after which no more requests are made.
	stopReason error
	// outagesInARow counts the consecutive failures that waiting may cure, and outage is the latest of them.
	outagesInARow int
	outage        error
}

func run(ctx context.Context, run *ansible.Run, options *options, out *result) error {
	if len(options.Services)+len(options.Users)+len(options.Roles)+len(options.UserRoles)+len(options.Domains) == 0 {
		return nil
	}
	client, err := openstack.NewClient(&options.Connection, run)
	if err != nil {
		return err
	}
	region := cmp.Or(string(options.EndpointRegion), client.Region())
	if region == "" && slices.ContainsFunc(options.Services, func(s serviceItem) bool { return len(s.Endpoints) > 0 }) {
		return ansible.Failf(ansible.OpValidate, "endpoints need a region; give endpoint_region or region_name")
	}
	diff, passwords := &difference{}, map[userPassword]passwordState{}
	for {
		*out = result{Tries: out.Tries + 1}
		j := &job{keystone: keystone{client}, run: run, result: out, region: region, repair: options.Repair, diff: diff, passwords: passwords}
		err := j.try(ctx, options)
		if ctx.Err() != nil || !j.worthRetrying() || out.Tries > options.OutageRetries {
			return err
		}
		runlog.State(ctx, fmt.Sprintf("try %d met an outage: %v", out.Tries, err))
		if clock.Sleep(ctx, clock.Seconds(options.OutageDelay)) != nil {
			return err
		}
	}
}

// worthRetrying reports whether the try ended in an outage that another try may get past.
func (j *job) worthRetrying() bool {
	// Check mode changes nothing, so a second try would plan the same writes again.
	planned := j.run.CheckMode && j.diff.before != nil
	return web.Transient(j.diagnosed()) && !planned
}

func (j *job) try(ctx context.Context, options *options) error {
	j.run.Step(ansible.OpConnect)
	token, err := connect(ctx, j.client)
	if err != nil {
		return j.failToConnect(err)
	}
	j.register(ctx, options, token)
	if j.stopReason != nil && !j.client.Answered() {
		// With a kept token, the first read meets what a login would have met.
		*j.result = result{Tries: j.result.Tries}
		return j.failToConnect(j.stopReason)
	}
	if j.diff.before != nil {
		j.run.SetDiff(j.diff.before, j.diff.after)
	}
	return j.taskError(ctx)
}

func (j *job) failToConnect(err error) error {
	j.stopReason = err
	return ansible.Diagnose(ansible.Fail(ansible.OpConnect, err), openstack.Cause(err), nil)
}

// connect logs in, and checks that the catalog has Keystone.
func connect(ctx context.Context, client *openstack.Client) (*openstack.Token, error) {
	err := web.RetryRead(ctx, web.Transient, func() error {
		_, err := client.Endpoint(ctx, openstack.Identity)
		return err
	})
	if err != nil {
		return nil, err
	}
	return client.Login(ctx)
}

func (j *job) register(ctx context.Context, options *options, token *openstack.Token) {
	j.run.Step(ansible.OpLookup)
	entries := j.observeServices(ctx, options.Services)
	// Validate has already refused items that contradict each other.
	want, _ := options.accounts()
	seen := j.observeAccounts(ctx, want, token)
	j.comparePasswords(ctx, options.UpdatePassword, want, seen)
	if j.stopped(ctx) {
		return
	}
	steps, problems := planAccounts(want, seen, accountPolicy{
		updatePassword: options.UpdatePassword, repair: j.repair, selfID: token.User.ID, checkMode: j.run.CheckMode,
	})
	for _, found := range problems {
		if found.assumedAway {
			j.run.WarnUnvalidated(fmt.Errorf("%s: %w", found.item, found.err))
		} else {
			j.fail(found.item, ansible.OpValidate, found.err)
		}
	}
	for i, service := range options.Services {
		if entry, observed := entries[i]; observed {
			j.applyService(ctx, service, entry)
		}
	}
	j.applyAccounts(ctx, steps, seen)
	j.reportAccounts(want, seen)
}

func (j *job) apply(ctx context.Context, w write) (gjson.Result, error) {
	reply, err := j.keystone.apply(ctx, j.run, w)
	if err == nil {
		j.outagesInARow = 0
	}
	return reply, err
}

func (j *job) warnOfDuplicates(item string, alike []record) {
	if len(alike) > 1 {
		var ids []string
		for _, duplicate := range alike {
			ids = append(ids, duplicate.ID)
		}
		j.run.Warn("The %s exists %d times, as %s. Unless another run is at work, delete all but one.", item, len(alike), strings.Join(ids, ", "))
	}
}
