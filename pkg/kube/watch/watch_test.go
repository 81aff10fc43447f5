package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// script is a watch that gives one update a second, and then fails with err or stays silent.
type script struct {
	updates []kube.Update
	err     error
}

func (s script) Follow(ctx context.Context, _ kube.Query, _ string, handle func(kube.Update)) error {
	for _, update := range s.updates {
		if err := clock.Sleep(ctx, time.Second); err != nil {
			return err
		}
		handle(update)
	}
	if s.err != nil {
		return s.err
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func changed(name string) kube.Update {
	return kube.Update{Kind: kube.Changed, Object: kube.Parse(`{"metadata":{"name":"` + name + `"}}`)}
}

func spawn(work func()) { go work() }

func TestUntil(t *testing.T) {
	interrupted, resumed, denied := kube.Update{Kind: kube.Interrupted}, kube.Update{Kind: kube.Resumed}, errors.New("denied")
	for _, c := range []struct {
		name, first     string
		watch           script
		optional, ticks bool
		atDeadline      string
		lastLook        error
		want            string
		took, seenAfter time.Duration
	}{
		{name: "ready at once starts no watch", first: "ready", want: "ready, not started"},
		{name: "ready after news", watch: script{updates: []kube.Update{changed("busy"), changed("ready")}}, want: "ready", took: 2 * time.Second, seenAfter: 2 * time.Second},
		{name: "failed", watch: script{updates: []kube.Update{changed("lost")}}, want: "gave up: lost", took: time.Second, seenAfter: time.Second},
		{name: "deadline", watch: script{updates: []kube.Update{changed("busy")}}, want: "expired: busy", took: time.Minute, seenAfter: time.Second},
		{name: "an interruption is no sighting", watch: script{updates: []kube.Update{changed("busy"), interrupted}}, want: "expired: busy", took: time.Minute, seenAfter: time.Second},
		{name: "resuming is a sighting", watch: script{updates: []kube.Update{changed("busy"), interrupted, resumed}}, want: "expired: busy", took: time.Minute, seenAfter: 3 * time.Second},
		{name: "broken watch", watch: script{err: denied}, want: "cannot watch pods: denied"},
		{name: "broken optional watch", watch: script{[]kube.Update{changed("busy"), resumed}, denied}, optional: true, want: "expired: busy", took: time.Minute},
		{name: "ready at the last look", atDeadline: "ready", want: "ready", took: time.Minute},
		{name: "no answer to the last look", lastLook: &web.StatusError{Code: 503}, want: "the server is lost", took: time.Minute},
		{name: "a tick is news", ticks: true, want: "ready", took: 10 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				state, began, got := c.first, time.Now(), "ready, not started"
				loop := New(c.watch, spawn, func() string { return state })
				judge := func(context.Context) wait.Verdict {
					return map[string]wait.Verdict{"ready": wait.Done, "lost": wait.Never("lost", "")}[state]
				}
				loop.Start = func(ctx context.Context) {
					got = "ready"
					query, take := kube.Query{Ref: kube.Pods.In("a")}, func(update kube.Update) { state = update.Object.Name() }
					if c.optional {
						loop.WatchOptional(ctx, query, take)
					} else {
						loop.Watch(ctx, query, "", take)
					}
				}
				loop.ReadAgain = func(context.Context) error {
					state = cmp.Or(c.atDeadline, state)
					return c.lastLook
				}
				explain := func(_ context.Context, end wait.Ending) error {
					switch {
					case end.Lost():
						return errors.New("the server is lost")
					case end.Err != nil:
						return end.Err
					case end.TimedOut:
						return fmt.Errorf("expired: %s", state)
					}
					return fmt.Errorf("gave up: %s", end.Verdict.Cause)
				}
				if c.ticks {
					loop.TickEvery, loop.Tick = 10*time.Second, func(context.Context) { state = "ready" }
				}
				if err := wait.Until(t.Context(), time.Minute, loop, judge, explain); err != nil {
					got = err.Error()
				}
				if took, seenAfter := time.Since(began), loop.Sighting.At.Sub(began); got != c.want || took != c.took || seenAfter != c.seenAfter {
					t.Errorf("got %q after %s, last seen after %s; want %q, %s, %s", got, took, seenAfter, c.want, c.took, c.seenAfter)
				}
			})
		})
	}
}

func TestDrain(t *testing.T) {
	for _, c := range []struct {
		name, awaited string
		took          time.Duration
	}{
		{"ends once it is quiet and has caught up", "second", 2300 * time.Millisecond},
		{"ends at its limit", "never", 5 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				state, began := "", time.Now()
				loop := New(script{updates: []kube.Update{changed("first"), changed("second")}}, spawn, func() string { return state })
				loop.Watch(t.Context(), kube.Query{}, "", func(update kube.Update) { state = update.Object.Name() })
				loop.Drain(t.Context(), 300*time.Millisecond, 5*time.Second, func() bool { return state == c.awaited })
				if took := time.Since(began); took != c.took {
					t.Errorf("took %s, want %s", took, c.took)
				}
			})
		})
	}
}

func TestCurrent(t *testing.T) {
	object := changed("a").Object
	for _, c := range []struct {
		name   string
		update kube.Update
		want   string
	}{
		{"changed", changed("a"), "a"},
		{"listed", kube.Update{Kind: kube.Listed, Items: []kube.Object{object}}, "a"},
		{"not in the list", kube.Update{Kind: kube.Listed}, ""},
		{"deleted", kube.Update{Kind: kube.Deleted, Object: object}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Current(c.update).Name(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
