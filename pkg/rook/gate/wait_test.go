package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/rook"
)

func TestUntil(t *testing.T) {
	type answer struct {
		blocker *rook.Blocker
		err     error
	}
	errDenied := errors.New("denied")
	busy, outage := answer{blocker: &rook.Blocker{Cause: "operator_busy", Message: "it is busy"}}, answer{err: io.EOF}
	for _, c := range []struct {
		name string
		// The last of the answers is repeated.
		answers        []answer
		cancelAt       time.Duration
		cause, message string
		err            error
	}{
		{name: "nothing blocks after an outage", answers: []answer{busy, outage, {}}},
		{name: "a time-out gives the last blocker", answers: []answer{outage, busy}, cause: "operator_busy"},
		{name: "a silent server is not taken for the last blocker", answers: []answer{busy, outage}, cause: "unreachable", message: "it is busy"},
		{name: "an error that is no outage", answers: []answer{busy, {err: errDenied}}, err: errDenied},
		{name: "an outage that is marked final", answers: []answer{{err: Final(io.EOF)}, {}}, err: io.EOF},
		{name: "a cancelled run", answers: []answer{busy}, cancelAt: time.Second, cause: "operator_busy", err: context.Canceled},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if c.cancelAt > 0 {
					time.AfterFunc(c.cancelAt, cancel)
				}
				looks, waiting := 0, Wait{Outages: new(rook.Outages)}
				blocker, err := waiting.Until(ctx, time.Minute, func(context.Context) (*rook.Blocker, error) {
					looks++
					next := c.answers[min(looks, len(c.answers))-1]
					return next.blocker, next.err
				})
				got := cmp.Or(blocker, new(rook.Blocker))
				if got.Cause != c.cause || !strings.Contains(got.Message, c.message) || !errors.Is(err, c.err) {
					t.Errorf("it gives %+v, %v", blocker, err)
				}
			})
		})
	}
}
