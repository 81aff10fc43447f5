package novacomputedrain

import (
	"testing"

	"settle/pkg/openstack/nova"
)

func TestWhatFollowsAFailedMove(t *testing.T) {
	running, stopped := nova.Server{Host: "here", VMState: "active"}, nova.Server{Host: "here", VMState: "stopped"}
	for name, test := range map[string]struct {
		fallback string
		failed   move
		want     retry
	}{
		"a rollback":                     {"if_failed", move{kind: nova.Live, server: running}, retryAsPlanned},
		"the last rollback":              {"if_failed", move{kind: nova.Live, server: running, attempts: attempts{failedBefore: 1}}, retryCold},
		"a rollback is no refusal":       {"if_refused", move{kind: nova.Live, server: running, attempts: attempts{failedBefore: 1}}, noRetry},
		"a stopped one, which may start": {"never", move{kind: nova.Cold, server: stopped}, retryAsPlanned},
		"a locked one":                   {"if_failed", move{kind: nova.Live, server: running, cause: causeRefused}, noRetry},
		"an unsupported one":             {"if_refused", move{kind: nova.Live, server: running, cause: causeRefused, unsupported: true}, retryCold},
		"a failed fallback":              {"if_failed", move{kind: nova.Cold, server: running, attempts: attempts{failedBefore: 2, whyCold: "x"}}, noRetry},
		"one that is elsewhere":          {"if_failed", move{kind: nova.Live, server: nova.Server{Host: "there", VMState: "active"}}, noRetry},
	} {
		want := &options{Target: nova.Target{Host: "here"}, MaxAttempts: 2, ColdFallback: test.fallback}
		if got := nextAttempt(want, &test.failed); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
