package ready

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/watch"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// Object waits until the object in hand meets the goal, and returns its last version, on failure too. If it does already,
// no request is made. The object must be as the server has stored it, and not a dry run's or a subresource.
func Object(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	var now tracked
	now.see(found.Kind, goal, found.Object)
	if now.verdict.Status == wait.Ready {
		now.warn(s.Run, found.Kind, goal)
		return now.Object, nil
	}
	found.Object = now.Object
	if found.Ref.Name == "" {
		// The server has made up the name.
		found.Ref.Name = now.Name()
	}
	await := ruleOf(found.Kind).await
	if await == nil || goal.IsExplicit() || now.Absence() != "" {
		await = follow
	}
	s.Run.Step(ansible.OpWait)
	object, err := await(ctx, s, found, goal)
	if err == nil {
		s.Run.Step(ansible.OpLookup)
	}
	return found.Kind.Typed(object), ansible.Fail(ansible.OpWait, err)
}

// follow is the wait for an object that shows by itself whether it meets the goal.
func follow(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	var now tracked
	now.see(found.Kind, goal, found.Object)
	var lost wait.Verdict
	w := &waiter{
		session: s, kind: found.Kind, goal: goal, query: kube.Query{Ref: found.Ref}, since: now.ResourceVersion(), failure: goal.failure(),
		focus:     func() kube.Object { return now.Object },
		everyTick: func() { now.see(found.Kind, goal, now.Object) },
		judge: func() wait.Verdict {
			if lost.Over() && !now.verdict.Over() {
				return lost
			}
			return now.verdict
		},
		see: func(update kube.Update) {
			switch current := watch.Current(update); {
			case !now.Exists(), current.UID() == now.UID():
				now.see(found.Kind, goal, current)
			case current.Exists():
				lost = wait.Never(causeReplaced, "someone deleted it and made another of that name during the wait")
			case now.Get("spec.ttlSecondsAfterFinished").Exists():
				lost = wait.Never(causeDeleted, "it was deleted before its end was seen, perhaps by its ttlSecondsAfterFinished. "+
					"Raise that, or let this user list and watch jobs")
			default:
				lost = wait.Never(causeDeleted, "someone deleted it during the wait")
			}
		},
	}
	err := w.until(ctx, goal.Limit)
	if err == nil {
		now.warn(s.Run, found.Kind, goal)
	}
	return now.Object, err
}

// Gone waits until nothing has the object's name, or another object has. It returns the zero Object then, and on failure
// the last version. found.Object is the object before or after its deletion, and only its UID counts.
func Gone(ctx context.Context, s *kube.Session, found kinds.Found, goal Goal) (kube.Object, error) {
	now := found.Object
	if !now.Exists() {
		return now, nil
	}
	w := &waiter{
		session: s, kind: found.Kind, goal: goal, query: kube.Query{Ref: found.Ref}, failure: " was not gone",
		focus: func() kube.Object { return now },
		judge: func() wait.Verdict { return judge.Gone(now) },
		see: func(update kube.Update) {
			if now = found.Kind.Typed(watch.Current(update)); now.UID() != found.Object.UID() {
				now = kube.Object{}
			}
		},
	}
	err := w.until(ctx, goal.Limit)
	return now, err
}

// Kind waits until the server has a kind. One that it has under another version or spelling fails at once.
// The error of a kind that has not come wraps a *kinds.UnknownError.
func Kind(ctx context.Context, finder *kinds.Finder, sought kinds.Sought, goal Goal) (kinds.Kind, error) {
	var kind kinds.Kind
	var missing error
	var sighting wait.Sighting
	poll := &wait.Poll{Interval: goal.pause(), FirstPause: firstPause, Curable: new(kube.Outage).Curable}
	poll.Look = func(ctx context.Context) (_ wait.Verdict, err error) {
		kind, err = finder.Use(ctx, sought, func(kinds.Kind) error { return nil })
		switch unknown := kinds.Unknown(err); {
		case err == nil:
			return wait.Done, nil
		case unknown == nil || unknown.Misnamed():
			return wait.Verdict{}, err
		}
		missing = err
		sighting.Note(err.Error())
		runlog.State(ctx, err.Error())
		return wait.Verdict{}, nil
	}
	err := wait.Until(ctx, goal.Limit, poll, poll.Verdict, func(_ context.Context, end wait.Ending) error {
		switch {
		case end.Lost():
			cause, err := end.Blame("api_unreachable", sighting)
			return ansible.Fail(ansible.OpWait, ansible.Diagnose(err, cause, sighting))
		case end.Err != nil:
			return end.Err
		}
		err := fmt.Errorf("after a wait of %.0f s, %w", goal.Limit.Seconds(), missing)
		return ansible.Fail(ansible.OpWait, ansible.Diagnose(err, "kind_missing", nil))
	})
	return kind, err
}

const firstPause = 50 * time.Millisecond
