package k8sdrain

import (
	"testing"
	"time"

	"settle/pkg/clock"
)

func TestLimit(t *testing.T) {
	for _, row := range []struct {
		name    string
		timeout *int
		limit   time.Duration
		waits   bool
	}{
		{"left out", nil, 300 * time.Second, false},
		{"zero", new(0), clock.Forever, true},
		{"given", new(7), 7 * time.Second, true},
	} {
		given := deleteOptions{WaitTimeout: row.timeout}
		if limit, waits := given.limit(), given.waitsForPods(); limit != row.limit || waits != row.waits {
			t.Errorf("%s: the limit is %s, and it waits for pods: %v", row.name, limit, waits)
		}
	}
}
