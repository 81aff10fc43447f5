package wait

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
)

func TestPoll(t *testing.T) {
	type look = func(context.Context) (Verdict, error)
	answer := func(verdict Verdict, err error) look {
		return func(context.Context) (Verdict, error) { return verdict, err }
	}
	notYet, never, errDenied := NotYet("busy", "it is busy"), Never("gone", "it is gone"), errors.New("denied")
	busy, ready, outage := answer(notYet, nil), answer(Done, nil), answer(Verdict{}, io.EOF)
	frozen := func(ctx context.Context) (Verdict, error) {
		<-ctx.Done()
		return Verdict{}, ctx.Err()
	}
	type limitedPoll struct {
		limit time.Duration
		Poll
	}
	usual, atOnce := limitedPoll{10 * time.Second, Poll{Interval: 4 * time.Second}}, limitedPoll{0, Poll{Interval: time.Second}}
	patient := usual
	patient.Overrun = func() (context.Context, context.CancelFunc) {
		return context.WithTimeout(context.Background(), 30*time.Second)
	}
	for _, c := range []struct {
		name string
		poll limitedPoll
		// The last of the looks is repeated.
		looks    []look
		cancelAt time.Duration
		want     Ending
		// seconds has the start of each look, and then the end of the wait.
		seconds []int
	}{
		{name: "ready at once", poll: usual, looks: []look{ready}, want: Ending{Verdict: Done}, seconds: []int{0, 0}},
		{name: "ready after an outage", poll: usual, looks: []look{busy, outage, ready}, want: Ending{Verdict: Done}, seconds: []int{0, 4, 8, 8}},
		{name: "ready at the last look", poll: usual, looks: []look{busy, busy, busy, ready}, want: Ending{Verdict: Done}, seconds: []int{0, 4, 8, 10, 10}},
		{name: "a failed verdict outweighs a curable error", poll: usual, looks: []look{answer(never, io.EOF)}, want: Ending{Verdict: never, Err: io.EOF}, seconds: []int{0, 0}},
		{name: "an error that cannot be cured", poll: usual, looks: []look{answer(Verdict{}, errDenied)}, want: Ending{Err: errDenied}, seconds: []int{0, 0}},
		{name: "the wait's own idea of curable", poll: limitedPoll{clock.Forever, Poll{Interval: time.Second, Curable: func(error) bool { return true }}},
			looks: []look{answer(Verdict{}, errDenied), ready}, want: Ending{Verdict: Done}, seconds: []int{0, 1, 1}},
		{name: "a past outage is not blamed", poll: usual, looks: []look{outage, busy}, want: Ending{Verdict: notYet, TimedOut: true}, seconds: []int{0, 4, 8, 10, 10}},
		{name: "the pauses double", poll: limitedPoll{12 * time.Second, Poll{FirstPause: time.Second, Interval: 4 * time.Second}},
			looks: []look{busy}, want: Ending{Verdict: notYet, TimedOut: true}, seconds: []int{0, 1, 3, 7, 11, 12, 12}},
		{name: "a frozen server", poll: usual, looks: []look{frozen}, want: Ending{Err: context.DeadlineExceeded, TimedOut: true}, seconds: []int{0, 10, 15}},
		{name: "a first look that overruns is the last", poll: patient, looks: []look{frozen},
			want: Ending{Err: context.DeadlineExceeded, TimedOut: true}, seconds: []int{0, 30}},
		{name: "a later look does not overrun", poll: patient, looks: []look{busy, frozen, ready}, want: Ending{Verdict: Done}, seconds: []int{0, 4, 10, 10}},
		{name: "no time to wait", poll: atOnce, looks: []look{busy}, want: Ending{Verdict: notYet, TimedOut: true}, seconds: []int{0, 0}},
		{name: "no time to wait, and an outage", poll: atOnce, looks: []look{outage}, want: Ending{Err: io.EOF, TimedOut: true}, seconds: []int{0, 0, 0}},
		{name: "cancelled in a pause", poll: usual, looks: []look{busy}, cancelAt: time.Second,
			want: Ending{Verdict: notYet, Err: context.Canceled, Cancelled: true}, seconds: []int{0, 1}},
		{name: "cancelled in a look", poll: usual, looks: []look{frozen}, cancelAt: time.Second, want: Ending{Err: context.Canceled, Cancelled: true}, seconds: []int{0, 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if c.cancelAt > 0 {
					time.AfterFunc(c.cancelAt, cancel)
				}
				start := time.Now()
				var seconds []int
				c.poll.Look = func(ctx context.Context) (Verdict, error) {
					seconds = append(seconds, int(time.Since(start).Seconds()))
					return c.looks[min(len(seconds), len(c.looks))-1](ctx)
				}
				got := Ending{Verdict: Done}
				_ = Until(ctx, c.poll.limit, &c.poll, c.poll.Verdict, func(_ context.Context, end Ending) error {
					got = end
					return nil
				})
				seconds = append(seconds, int(time.Since(start).Seconds()))
				if got != c.want || !slices.Equal(seconds, c.seconds) {
					t.Errorf("it gives %+v at %v, want %+v at %v", got, seconds, c.want, c.seconds)
				}
			})
		})
	}
}
