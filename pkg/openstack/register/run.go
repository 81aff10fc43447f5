package register

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// job is one try at the registration. It records each failure and goes on, until going on is pointless.
type job struct {
	keystone
	run    *ansible.Run
	result *Result
	region string
	repair bool
	// regionExists is nil until an endpoint needs the region.
	regionExists *bool
	diff         *difference
	// fatal is the failure after which no more requests are made.
	fatal error
	// unanswered counts the failures in a row that waiting may cure, and outage is the latest of them.
	unanswered int
	outage     error
}

func run(ctx context.Context, run *ansible.Run, options *Options, result *Result) error {
	if len(options.Services)+len(options.Users)+len(options.Roles)+len(options.UserRoles) == 0 {
		return nil
	}
	client, err := openstack.NewClient(&options.Connection, run)
	if err != nil {
		return err
	}
	region := cmp.Or(string(options.EndpointRegion), client.Region())
	if region == "" && slices.ContainsFunc(options.Services, func(s Service) bool { return len(s.Endpoints) > 0 }) {
		return ansible.Failf(ansible.OpValidate, "endpoints need a region; give endpoint_region or region_name")
	}
	diff := &difference{}
	for {
		*result = Result{Tries: result.Tries + 1}
		j := &job{keystone: keystone{client}, run: run, result: result, region: region, repair: options.Repair, diff: diff}
		err := j.try(ctx, options)
		if ctx.Err() != nil || !j.worthRetrying() || result.Tries > options.OutageRetries {
			return err
		}
		runlog.State(ctx, fmt.Sprintf("try %d met an outage: %v", result.Tries, err))
		if wait.Sleep(ctx, wait.Seconds(options.OutageDelay)) != nil {
			return err
		}
	}
}

func (j *job) worthRetrying() bool {
	// Check mode changes nothing, so a second try would plan the same writes again.
	planned := j.run.CheckMode && j.diff.before != nil
	return wait.Transient(j.reason()) && !planned
}

// reason is the failure that gives the try its diagnosis, or nil if only single items were refused.
func (j *job) reason() error { return cmp.Or(j.fatal, j.outage) }

func (j *job) try(ctx context.Context, options *Options) error {
	j.run.Step(ansible.OpConnect)
	token, err := connect(ctx, j.client)
	if err != nil {
		j.fatal = err
		return ansible.Diagnose(err, openstack.Cause(err), nil)
	}
	j.register(ctx, options, token)
	if j.diff.before != nil {
		j.run.SetDiff(j.diff.before, j.diff.after)
	}
	return j.verdict(ctx)
}

func connect(ctx context.Context, client *openstack.Client) (*openstack.Token, error) {
	if err := wait.Briefly(ctx, wait.Transient, func() error {
		_, err := client.Endpoint(ctx, openstack.Identity)
		return err
	}); err != nil {
		return nil, err
	}
	return client.Login(ctx)
}

func (j *job) register(ctx context.Context, options *Options, token *openstack.Token) {
	j.run.Step(ansible.OpLookup)
	entries := j.observeServices(ctx, options.Services)
	want, _ := options.accounts()
	seen := j.observeAccounts(ctx, want, token)
	if j.stopped(ctx) {
		return
	}
	steps, problems := planAccounts(want, seen, accountPolicy{options.UpdatePassword == "always", j.repair, token.User.ID})
	for _, found := range problems {
		j.fail(found.item, ansible.OpValidate, found.err)
	}
	for i, service := range options.Services {
		if entry, observed := entries[i]; observed {
			j.applyService(ctx, service, entry)
		}
	}
	j.applyAccounts(ctx, steps, seen)
	j.reportUsers(want, seen)
}

// observeServices gives each service's entry by its index, and leaves out those whose look-up failed.
func (j *job) observeServices(ctx context.Context, services []Service) map[int]entry {
	entries := map[int]entry{}
	for i, service := range services {
		if j.stopped(ctx) {
			break
		}
		if seen, err := j.observeService(ctx, service, j.region); err != nil {
			j.failLookup(service.String(), err)
		} else {
			entries[i] = seen
		}
	}
	return entries
}

func (j *job) apply(ctx context.Context, w write) (gjson.Result, error) {
	reply, err := j.keystone.apply(ctx, j.run, w)
	if err == nil {
		j.unanswered = 0
	}
	return reply, err
}

func (j *job) stopped(ctx context.Context) bool { return j.fatal != nil || ctx.Err() != nil }

// answered reports whether Keystone itself replied to the request, so that another request may fare better.
func answered(err error) bool {
	return openstack.Status(err) != 0 && openstack.Status(err) != http.StatusUnauthorized && !wait.Transient(err)
}

func (j *job) fail(item, op string, err error) {
	j.result.Failures = append(j.result.Failures, Failure{item, op, err.Error()})
	if wait.Transient(err) {
		j.unanswered, j.outage = j.unanswered+1, err
	}
	// Each further item would only wait for its own time-out.
	_, silent := errors.AsType[silenceError](err)
	if silent || wait.Abandoned(err) || j.unanswered > 1 || openstack.LoginFailed(err) || openstack.Status(err) == http.StatusUnauthorized {
		j.fatal = err
	}
}

// failLookup also stops the run, before its first write, if Keystone cannot be reached.
func (j *job) failLookup(item string, err error) {
	if j.fail(item, ansible.OpLookup, err); wait.Transient(err) {
		j.fatal = err
	}
}

func (j *job) skip(item, op, lacking string) {
	j.fail(item, op, errors.New("skipped, since "+lacking+" failed"))
}

func (j *job) warnAbout(item string, alike []record, repaired bool) {
	if len(alike) > 1 {
		var ids []string
		for _, duplicate := range alike {
			ids = append(ids, duplicate.ID)
		}
		j.run.Warn("The %s exists %d times, as %s. Unless another run is at work, delete all but one.", item, len(alike), strings.Join(ids, ", "))
	}
	if allDisabled(alike) && !repaired {
		j.run.Warn("The %s is disabled in Keystone, and stays so.", item)
	}
}

// verdict is the task's error, under the first failure's op. Items that failed alike share one reason.
func (j *job) verdict(ctx context.Context) error {
	const most = 5
	failures := j.result.Failures
	if len(failures) == 0 {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return nil
	}
	var reasons, sentences []string
	items := map[string][]string{}
	for _, failure := range failures {
		if items[failure.Msg] == nil {
			reasons = append(reasons, failure.Msg)
		}
		items[failure.Msg] = append(items[failure.Msg], failure.Item)
	}
	for _, reason := range reasons[:min(len(reasons), most)] {
		sentences = append(sentences, strings.Join(items[reason], ", ")+": "+reason)
	}
	if len(reasons) > most {
		sentences = append(sentences, fmt.Sprintf("and more; failures lists all %d", len(failures)))
	}
	err := ansible.Fail(failures[0].Op, errors.New(strings.Join(sentences, "; ")))
	if j.fatal != nil {
		err = fmt.Errorf("%w. Any remaining items were not tried", err)
	}
	if reason := j.reason(); reason != nil {
		return ansible.Diagnose(err, openstack.Cause(reason), nil)
	}
	return err
}

// difference holds the writes that were made, or in check mode planned, by their targets.
type difference struct{ before, after map[string]any }

// add takes nil for what does not exist.
func (d *difference) add(target string, before, after any) {
	if d.before == nil {
		d.before, d.after = map[string]any{}, map[string]any{}
	}
	if before != nil {
		d.before[target] = before
	}
	if after != nil {
		d.after[target] = after
	}
}
