package novacomputedrain

import (
	"slices"

	"settle/pkg/openstack/nova"
)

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
