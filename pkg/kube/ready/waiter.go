package ready

import (
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/ready/why"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

const (
	causeDeleted  = "deleted"
	causeReplaced = "replaced"
	// tick is how often a wait looks at the pods. One that ends before the first makes no request for them.
	tick = 500 * time.Millisecond
)

// waiter is what all waits on objects do alike. Only its loop's goroutine touches it.
type waiter struct {
	session *kube.Session
	kind    kinds.Kind
	goal    Goal
	query   kube.Query
	// since is the version to watch from, or "" to read first.
	since string
	// failure follows the subject in a message.
	failure string
	// see takes the news, judge says where the wait stands, and focus gives the object that the verdict is about.
	see   func(kube.Update)
	judge func() wait.Verdict
	focus func() kube.Object
	// everyTick is optional.
	everyTick func()

	loop *watch.Loop
	// family follows the pods of the object in focus.
	family     *why.Family
	stopFamily context.CancelFunc
	// trouble is what they showed at the last tick, and fault the latest trouble that was more than slowness.
	trouble, fault wait.Verdict
	// stuck says that they showed nothing that a moment more would mend.
	stuck bool
}

func (w *waiter) until(ctx context.Context, limit time.Duration) error {
	w.session.Run.Step(ansible.OpWait)
	follower := watch.OrPoll(w.session.Client, w.goal.pause())
	w.loop = watch.New(follower, w.session.Run.Go, func() string { return w.progress(w.judge()) })
	w.loop.Start = func(ctx context.Context) { w.loop.Watch(ctx, w.query, w.since, w.see) }
	w.loop.ReadAgain = func(ctx context.Context) error {
		update, err := watch.Read(ctx, w.session.Client, w.query)
		if err == nil {
			w.see(update)
		}
		return err
	}
	w.loop.Tick, w.loop.TickEvery = w.lookAtPods, tick
	logged := w.loop.Logging(func(context.Context) wait.Verdict {
		verdict := w.verdict()
		verdict.Message = w.progress(verdict)
		return verdict
	})
	if err := wait.Until(ctx, limit, w.loop, logged, w.explain); err != nil {
		return ansible.Fail(ansible.OpWait, err)
	}
	w.session.Run.Step(ansible.OpLookup)
	return nil
}

// verdict is judge's, unless the pods show that waiting cannot help.
func (w *waiter) verdict() wait.Verdict {
	verdict := w.judge()
	switch {
	case verdict.Over(), !w.family.IsOf(w.focus()):
	case w.trouble.Over() && (!w.goal.IsExplicit() || w.goal.aboutStatus()):
		return wait.Never(w.trouble.Cause, "%s", verdict.Message)
	case w.stuck && verdict.Cause == judge.Overdue:
		verdict.Status = wait.Failed
	}
	return verdict
}

func (w *waiter) progress(verdict wait.Verdict) string {
	if verdict.Message == "" {
		return ""
	}
	text := w.subject() + ": " + verdict.Message
	if w.trouble.Cause != "" {
		text += "; " + w.trouble.Message
	}
	return text
}

func (w *waiter) subject() string {
	ref := w.query.Ref
	if object := w.focus(); object.Exists() {
		ref.Namespace, ref.Name = object.Text("metadata.namespace"), object.Name()
	}
	if ref.Name == "" {
		return w.kind.Name
	}
	return w.kind.Describe(ref)
}

func (w *waiter) lookAtPods(ctx context.Context) {
	if w.everyTick != nil {
		w.everyTick()
	}
	object := w.focus()
	if w.family != nil && !w.family.IsOf(object) {
		w.stopFamily()
		w.family, w.trouble, w.fault, w.stuck = nil, wait.Verdict{}, wait.Verdict{}, false
	}
	if object.Absence() != "" {
		return
	}
	if w.family == nil {
		w.family = why.FamilyOf(object, ruleOf(w.kind).pods)
		ctx, w.stopFamily = context.WithCancel(ctx)
		w.family.Follow(ctx, w.loop)
	}
	if w.trouble, w.stuck = w.family.Trouble(object); isFault(w.trouble.Cause) {
		w.fault = w.trouble
	}
}

func isFault(cause string) bool { return cause != "" && cause != judge.NotReady }

// explain words a wait that has failed, lost its server, expired or been cancelled.
func (w *waiter) explain(look context.Context, end wait.Ending) error {
	prefix, object := w.subject()+w.failure, w.focus()
	if end.TimedOut {
		prefix += fmt.Sprintf(" within %.0f s", w.goal.Limit.Seconds())
	}
	if end.Err != nil && !end.Cancelled && !end.Verdict.Over() {
		cause, err := end.Blame("api_unreachable", w.loop.Sighting)
		facts := why.EvidenceFrom(object)
		facts.Sighting = w.loop.Sighting
		return ansible.Diagnose(fmt.Errorf("%s: %w", prefix, err), cause, facts)
	}
	verdict, facts := why.Explain(look, w.session, object, ruleOf(w.kind).pods, w.verdict())
	// A Job that fails deletes the pods that still run, and with them the reason.
	explains := func(pod why.PodFacts) bool { return isFault(pod.Cause) }
	if verdict.Cause == "job_failed" && w.fault.Cause != "" && !slices.ContainsFunc(facts.Pods, explains) {
		verdict.Message += ". Before that: " + w.fault.Message
	}
	return ansible.Diagnose(fmt.Errorf("%s: %s", prefix, verdict.Message), verdict.Cause, facts)
}

func (g Goal) failure() string {
	if g.IsExplicit() {
		return " did not reach the awaited state"
	}
	return " did not become ready"
}

// tracked is one object in a wait.
type tracked struct {
	judge.Seen
	since   time.Time
	verdict wait.Verdict
}

func (t *tracked) see(kind kinds.Kind, goal Goal, object kube.Object) {
	if t.Object = kind.Typed(object); t.First.UID() != object.UID() || !t.First.Exists() {
		t.First, t.since = t.Object, time.Now()
	}
	t.Waited = time.Since(t.since)
	t.verdict = goal.judge(kind, t.Seen)
}

// warn tells what a user should know of an object that has passed.
func (t *tracked) warn(run *ansible.Run, kind kinds.Kind, goal Goal) {
	switch {
	case t.verdict.Message != "":
		ref := kind.Collection(t.Text("metadata.namespace")).Named(t.Name())
		run.Warn("%s counts as done: %s.", kind.Describe(ref), t.verdict.Message)
	case goal.judgedNothing(kind, t.Object):
		run.Warn("Nothing was judged in the wait for a %s, since it has no status with a Ready condition or an observedGeneration. "+
			"To wait for its controller, give wait_condition or wait_for.", kind.Name)
	}
}
