package keystoneregister

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/plan"
	"settle/pkg/web"
)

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
