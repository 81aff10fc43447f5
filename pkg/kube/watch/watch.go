// Package watch is the loop of every wait that follows Kubernetes objects.
//
// Watches and slow reads run in goroutines of their own and post news, so that none of them delays the return.
// All news is applied on the goroutine that called Until, so a wait's state needs no lock.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// Follower is kube.Client.Follow.
type Follower interface {
	Follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) error
}

// Loop is one wait.
type Loop struct {
	// Sighting is the state when the server last answered.
	Sighting wait.Sighting
	// Broken ends the wait. The loop sets it when a watch from Follow ends, and the wait's own code may set it too.
	Broken error

	client   Follower
	spawn    func(func())
	describe func() string
	news     chan func()
}

// New makes a loop. spawn starts a goroutine, as ansible.Run.Go does. describe words the state for the Sighting.
func New(client Follower, spawn func(func()), describe func() string) *Loop {
	return &Loop{client: client, spawn: spawn, describe: describe, news: make(chan func())}
}

// Condition is what a loop waits for. Each function is given a context that ends at the deadline.
type Condition struct {
	Timeout time.Duration
	// Judge is asked at once, and again after each piece of news. The message of a pending verdict goes to the log.
	Judge func(context.Context) wait.Verdict
	// Brief is optional. Unless it returns "", the console shows its words in place of the pending verdict's message.
	Brief func() string
	// Start begins the watches. It is not called if the first verdict ends the wait.
	Start func(context.Context)
	// GiveUp makes the result of a wait whose last verdict is not Ready: that verdict is Failed, the loop is Broken,
	// the deadline has passed (see clock.Expired) or the run was cancelled. It may look again, and return nil.
	GiveUp func(ctx context.Context, last wait.Verdict) error
	// Tick is optional. It is called every TickEvery, for a wait in which silence means something.
	Tick      func(context.Context)
	TickEvery time.Duration
}

func (c Condition) brief() string {
	if c.Brief == nil {
		return ""
	}
	return c.Brief()
}

// Until runs the loop. It returns nil when the verdict is Ready, and otherwise what GiveUp returns.
func (l *Loop) Until(ctx context.Context, condition Condition) error {
	ctx, cancel := clock.WithDeadline(ctx, condition.Timeout)
	defer cancel()
	var ticks <-chan time.Time
	if condition.Tick != nil {
		ticks = time.Tick(condition.TickEvery)
	}
	l.NoteSighting()
	for started := false; ; started = true {
		verdict := condition.Judge(ctx)
		if verdict.Status == wait.Ready {
			return nil
		}
		if verdict.Over() || l.Broken != nil || ctx.Err() != nil {
			return condition.GiveUp(ctx, verdict)
		}
		if verdict.Message != "" {
			runlog.StateInBrief(ctx, verdict.Message, cmp.Or(condition.brief(), verdict.Message))
		}
		if !started {
			condition.Start(ctx)
		}
		select {
		case apply := <-l.news:
			apply()
		case <-ticks:
			condition.Tick(ctx)
		case <-ctx.Done():
		}
	}
}

// NoteSighting records that the server has just shown the present state.
func (l *Loop) NoteSighting() { l.Sighting.Note(l.describe()) }

// Follow watches what the wait depends on until ctx ends, from the resourceVersion since or with "" from a list.
// handle gets the updates Listed, Changed and Deleted. A watch that cannot go on breaks the loop.
func (l *Loop) Follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) {
	l.spawn(func() {
		err := l.client.Follow(ctx, query, since, func(update kube.Update) {
			if update.Kind == kube.Interrupted {
				return
			}
			l.Post(ctx, func() {
				if update.Kind != kube.Resumed {
					handle(update)
				}
				l.NoteSighting()
			})
		})
		l.Post(ctx, func() { l.Broken = fmt.Errorf("cannot watch %s: %w", query.Plural, err) })
	})
}

// FollowOptional is Follow for what the wait can do without. A refusal ends only this watch, and its updates are no sightings.
func (l *Loop) FollowOptional(ctx context.Context, query kube.Query, handle func(kube.Update)) {
	l.spawn(func() {
		_ = l.client.Follow(ctx, query, "", func(update kube.Update) {
			if update.Kind != kube.Interrupted && update.Kind != kube.Resumed {
				l.Post(ctx, func() { handle(update) })
			}
		})
	})
}

// Post is called from another goroutine, to have the loop call apply. Once ctx has ended, apply is dropped.
func (l *Loop) Post(ctx context.Context, apply func()) {
	unlessEnded := func() {
		if ctx.Err() == nil {
			apply()
		}
	}
	select {
	case l.news <- unlessEnded:
	case <-ctx.Done():
	}
}

// Drain lets Judge catch up with watches that lag. It applies news until there has been none for quiet
// and caughtUp says yes, or for limit at most.
func (l *Loop) Drain(ctx context.Context, quiet, limit time.Duration, caughtUp func() bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		select {
		case apply := <-l.news:
			apply()
		case <-time.After(quiet):
			if caughtUp() {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// Objects lists the objects that an update holds, a deleted one included.
func Objects(update kube.Update) []kube.Object {
	if update.Object.Exists() {
		return []kube.Object{update.Object}
	}
	return update.Items
}

// Current is what has the name now, after an update of a query for one name. It is the zero Object if nothing does.
func Current(update kube.Update) kube.Object {
	objects := Objects(update)
	if len(objects) == 0 || update.Kind == kube.Deleted {
		return kube.Object{}
	}
	return objects[0]
}
