package novacomputedrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/clock"
	"settle/pkg/openstack/nova"
)

// reasonTime is how long nova gets to record why a migration failed, which it does just after it has put the server back.
const reasonTime = 5 * time.Second

// see takes in a move's server. Whatever has put one in ERROR would meet the next too, so that stops new migrations.
func (d *drainer) see(m *move, server nova.Server) {
	m.server = server
	d.passedPreChecks = d.passedPreChecks || m.kind == nova.Live && !m.inPreChecks()
	if server.VMState == "error" && m.powerBefore != "error" {
		m.broken = true
		d.broken = cmp.Or(d.broken, server.Label())
	}
}

// explainFailure is for a server that is at rest although no migration of it has succeeded.
func (d *drainer) explainFailure(ctx context.Context, m *move) error {
	first := m.restedAt.IsZero()
	if first {
		m.restedAt = time.Now()
	}
	switch {
	case m.migration.ID == "" && first:
		// The migrations were read before the server, so only the next look shows that there is none.
		return nil
	case m.migration.ID == "" && m.cause == causeRefused:
		m.fail(causeRefused, m.reason)
	case m.intervened && m.migration.Status == "cancelled":
		m.fail(causeFailed, fmt.Sprintf("the drain aborted its live migration after server_timeout (%g seconds)", d.want.ServerTimeout))
	default:
		reason, err := d.novasReason(ctx, m)
		if reason == "" {
			return err
		}
		m.fail(causeFailed, reason)
	}
	m.again = nextAttempt(d.want, m)
	return nil
}

// novasReason gives "" while nova may still record one.
func (d *drainer) novasReason(ctx context.Context, m *move) (string, error) {
	reason, request, err := evidence.WhyActionFailed(ctx, d.cloud, m.server.ID)
	reason = cmp.Or(reason, m.server.Fault)
	switch {
	case err != nil || reason == "" && time.Since(m.restedAt) < min(reasonTime, clock.Seconds(d.want.ServerTimeout)):
		return "", err
	case reason == "":
		return fmt.Sprintf("its migration ended as %q and nova records no reason; look for %s in the logs of nova-compute and nova-conductor",
			cmp.Or(m.migration.Status, "error"), cmp.Or(request, m.server.ID)), nil
	case strings.Contains(reason, "No valid host") || strings.Contains(reason, "NoValidHost"):
		if obstacle := d.scheduler.Explain(ctx, m.server); obstacle != "" {
			return sentences(reason, "Note that "+obstacle), nil
		}
	}
	return reason, nil
}

// whyFailed is a failed move's reason in the result.
func (m *move) whyFailed(want *options) string {
	reason := m.reason
	switch {
	case m.broken:
		return m.breakage() + ": " + reason
	case m.server.Host != want.Host:
		reason = sentences(reason, fmt.Sprintf("It is now %s on %s", m.server.Status, m.server.Host))
	case m.whyCold != "":
		return sentences("it did not move live: "+m.whyCold, "Nor did it move cold: "+reason)
	case m.cannotGoLive() && want.ColdFallback == "never":
		if m.cause != causeRefused {
			reason = sentences(reason, deviceLimit(m.server.Device))
		}
		reason = sentences(reason, coldHint(m.server))
	}
	if m.failedBefore > 0 {
		return fmt.Sprintf("after %d attempts: %s", m.failedBefore+1, reason)
	}
	return reason
}

func (m *move) breakage() string {
	statuses := map[string]string{"stopped": "SHUTOFF", "resized": "VERIFY_RESIZE"}
	return fmt.Sprintf("it was %s and is now in ERROR on %s", cmp.Or(statuses[m.powerBefore], strings.ToUpper(m.powerBefore)), m.server.Host)
}

// retry is what follows a failed move.
type retry int

const (
	noRetry retry = iota
	// retryAsPlanned is live or cold, by the server's state at that time.
	retryAsPlanned
	// retryCold is cold even if the server runs.
	retryCold
)

// attempts is a move's place among those of its server.
type attempts struct {
	failedBefore int
	again        retry
	// whyCold is why a running server's live migration was given up for this cold one, or "".
	whyCold string
}

func nextAttempt(want *options, m *move) retry {
	mayRepeat := m.failedBefore+1 < want.MaxAttempts
	switch {
	case m.broken || m.server.Host != want.Host:
		return noRetry
	case m.cannotGoLive() && want.mayGoCold(m.server):
		return retryCold
	case m.cause == causeRefused:
		return noRetry
	case mayRepeat && m.whyCold != "":
		return retryCold
	case mayRepeat:
		return retryAsPlanned
	case m.kind == nova.Live && want.ColdFallback == "if_failed" && canGoCold(m.server):
		return retryCold
	}
	return noRetry
}

// cannotGoLive reports that nova has refused a live migration, at once or in the pre-checks of a server with a device.
func (m *move) cannotGoLive() bool {
	return m.kind == nova.Live && (m.cause == causeRefused && m.unsupported || m.server.Device.Limit != nova.NoLimit && m.migration.Status == "error")
}

// repeated is the step of another attempt. The server's owner may have stopped or paused it since the last.
func (s step) repeated(how retry) step {
	if how == retryCold && canGoCold(s.server) {
		s.kind = nova.Cold
	}
	return s
}

func (d *drainer) hasRetries() bool {
	return slices.ContainsFunc(d.moves, func(m *move) bool { return m.again != noRetry })
}
