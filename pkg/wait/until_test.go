package wait_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
	"settle/pkg/wait"
)

// pushing is a source that reports once and then falls silent, unless it breaks.
type pushing struct {
	breaks   error
	lastLook func() error
}

func (p pushing) Follow(ctx context.Context, over func() bool) error {
	if over() || p.breaks != nil {
		return p.breaks
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (p pushing) LookAgain(_ context.Context, over func() bool) error {
	err := p.lastLook()
	if err == nil {
		over()
	}
	return err
}

type fault struct{ error }

func (fault) IsAnswer()       {}
func (fault) Transient() bool { return true }

func TestWhoIsBlamedForTheEndOfAWait(t *testing.T) {
	denied, busy := errors.New("denied"), wait.NotYet("busy", "it is busy")
	for name, c := range map[string]struct {
		breaks, lastErr error
		last            wait.Verdict
		// stop ends the run's context after a second.
		stop error
		want string
	}{
		"the object, if the server answers":   {last: busy, want: "busy"},
		"the object, as the last look shows":  {last: wait.Never("gone", "it is gone"), want: "gone"},
		"nobody, if it is ready by then":      {last: wait.Done},
		"the server, if it does not answer":   {lastErr: io.EOF, want: "lost"},
		"the request, if the look is refused": {lastErr: denied, want: "request_failed"},
		"the request, if the server faults":   {lastErr: fault{denied}, want: "request_failed"},
		"the request, if the source breaks":   {breaks: denied, last: wait.Done, want: "request_failed"},
		"a cancelled run takes no last look":  {stop: context.Canceled, last: wait.Done, want: "cancelled"},
		"an outer deadline takes one":         {stop: clock.ErrDeadline, last: wait.Done},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				if c.stop != nil {
					time.AfterFunc(time.Second, func() { cancel(c.stop) })
				}
				now, got := busy, ""
				source := pushing{c.breaks, func() error { now = c.last; return c.lastErr }}
				err := wait.Until(ctx, time.Minute, source, func(context.Context) wait.Verdict { return now }, func(_ context.Context, end wait.Ending) (err error) {
					if got, err = end.Blame("lost", wait.Sighting{}); end.Cancelled {
						got = "cancelled"
					}
					return err
				})
				if got != c.want || (err == nil) != (c.want == "") {
					t.Errorf("the cause is %q with %v, want %q", got, err, c.want)
				}
			})
		})
	}
}
