// Package watch is the loop of every wait that follows Kubernetes objects.
//
// Watches and slow reads run in goroutines of their own and post news, so that none of them delays the return.
// All news is applied on the goroutine that called wait.Until, so a wait's state needs no lock.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"settle/pkg/kube"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// Follower is kube.Client.Follow.
type Follower interface {
	Follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) error
}

// Loop is the wait.Source of one wait.
type Loop struct {
	// Start begins the watches. It is not called if the first verdict ends the wait.
	Start func(context.Context)
	// ReadAgain reads, after the deadline, what the watches should have brought.
	ReadAgain func(context.Context) error
	// Tick is optional. It is called every TickEvery, for a wait in which silence means something.
	Tick      func(context.Context)
	TickEvery time.Duration
	// Brief is optional. Unless it returns "", the console shows its words in place of a pending verdict's message.
	Brief func() string

	// Sighting is the state when the server last answered.
	Sighting wait.Sighting
	// Broken ends the wait, as the Ending's Err. The loop sets it when a Watch ends, and the wait's own code may too.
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

// Follow makes it a Source.
func (l *Loop) Follow(ctx context.Context, over func() bool) error {
	var ticks <-chan time.Time
	if l.Tick != nil {
		ticks = time.Tick(l.TickEvery)
	}
	l.NoteSighting()
	for started := false; !over() && l.Broken == nil && ctx.Err() == nil; started = true {
		if !started {
			l.Start(ctx)
		}
		select {
		case apply := <-l.news:
			apply()
		case <-ticks:
			l.Tick(ctx)
		case <-ctx.Done():
		}
	}
	return l.Broken
}

// LookAgain makes it a Source.
func (l *Loop) LookAgain(ctx context.Context, over func() bool) error {
	err := l.ReadAgain(ctx)
	if !web.Transient(err) {
		over()
	}
	return cmp.Or(err, l.Broken)
}

// Logging is judge, and also writes the message of each verdict after which the wait goes on to the log.
func (l *Loop) Logging(judge func(context.Context) wait.Verdict) func(context.Context) wait.Verdict {
	return func(ctx context.Context) wait.Verdict {
		verdict := judge(ctx)
		if verdict.Over() || verdict.Message == "" || l.Broken != nil || ctx.Err() != nil {
			return verdict
		}
		brief := verdict.Message
		if l.Brief != nil {
			brief = cmp.Or(l.Brief(), brief)
		}
		runlog.StateInBrief(ctx, verdict.Message, brief)
		return verdict
	}
}

// NoteSighting records that the server has just shown the present state.
func (l *Loop) NoteSighting() { l.Sighting.Note(l.describe()) }

// Watch follows what the wait depends on until ctx ends, from the resourceVersion since or with "" from a list.
// handle gets the updates Listed, Changed and Deleted. A watch that cannot go on breaks the loop.
func (l *Loop) Watch(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) {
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

// WatchOptional is Watch for what the wait can do without. A refusal ends only this watch, and its updates are no sightings.
func (l *Loop) WatchOptional(ctx context.Context, query kube.Query, handle func(kube.Update)) {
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

// Drain lets a judge catch up with watches that lag. It applies news until there has been none for quiet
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
