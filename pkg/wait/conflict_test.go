package wait_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/wait"
)

var errBusy, errDenied = errors.New("busy"), errors.New("denied")

func busy(err error) bool { return !errors.Is(err, errDenied) }

func TestConflictsAreRetriedForALimitedTime(t *testing.T) {
	for name, c := range map[string]struct {
		conflicts  int
		then, want error
	}{
		"they pass":              {conflicts: 3},
		"another error ends it":  {3, errDenied, errDenied},
		"they outlast the limit": {conflicts: 1000, want: errBusy},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started, tries := time.Now(), 0
				err := wait.RetryConflicts(t.Context(), time.Minute, busy, func() error {
					if tries++; tries <= c.conflicts {
						return errBusy
					}
					return c.then
				})
				if !errors.Is(err, c.want) || time.Since(started) > time.Minute+2*time.Second {
					t.Errorf("got %v after %d tries and %s", err, tries, time.Since(started))
				}
			})
		})
	}
}
