package clock_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
)

func TestCleanupOutlivesItsRunForALimitedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		cleanup, cancel := clock.Cleanup(run)
		defer cancel()
		started := time.Now()
		<-cleanup.Done()
		if took := time.Since(started); took != time.Minute+clock.CleanupTime || clock.Expired(run) {
			t.Errorf("it lasted %s", took)
		}
	})
}

func TestHugeSecondsDoNotOverflow(t *testing.T) {
	if clock.Seconds(int64(1)<<62) < 24*time.Hour || clock.Seconds(0.5) != 500*time.Millisecond {
		t.Error(clock.Seconds(int64(1)<<62), clock.Seconds(0.5))
	}
}
