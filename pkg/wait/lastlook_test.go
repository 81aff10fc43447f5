package wait_test

import (
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
	"settle/pkg/wait"
)

func TestTheLastLookOutlivesTheDeadlineAndSaysWhatWasSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sighting wait.Sighting
		sighting.Note("Pending")
		ctx, stop := clock.WithDeadline(t.Context(), time.Minute)
		defer stop()
		<-ctx.Done()
		look, cancel := wait.LastLook(ctx)
		defer cancel()
		<-look.Done()
		want := "the server stopped answering during the wait: the server did not answer in time. Last seen 1m5s ago, at 2000-01-01T00:00:00Z: Pending"
		if got := sighting.Lost(look.Err()).Error(); got != want {
			t.Errorf("got %q", got)
		}
	})
}
