package novacomputedrain

import (
	"context"
	"math/rand/v2"
	"time"

	"settle/pkg/clock"
	"settle/pkg/openstack/nova"
)

const opConfirm = "confirm"

// confirm ends a cold migration. nova accepts two confirmations that arrive together, and the second puts the server in ERROR.
// It lets only one request start a migration, so the drain that made that request confirms at once, and any other holds back.
func (d *drainer) confirm(ctx, writeCtx context.Context, m *move) error {
	if m.confirmed || m.server.Status != "VERIFY_RESIZE" || m.server.Task != "" {
		return nil
	}
	if m.looksToHoldBack > 0 {
		return d.holdBack(ctx, m)
	}
	err := d.act(writeCtx, opConfirm, m.server, map[string]any{"confirmResize": nil}, func(ctx context.Context, now nova.Server) (bool, error) {
		migrations, err := nova.ReadMigrations(ctx, d.cloud, d.name, d.migrations)
		status := migrations[now.ID].Status
		return status == "confirming" || status == "confirmed", err
	})
	switch {
	case err == nil:
		m.confirmed = true
	case !aboutTheServer(err):
		return err
	case m.cause == causeUnconfirmed:
		m.fail(causeUnconfirmed, "its migration could not be confirmed: "+err.Error())
	default:
		// Someone else may just have confirmed it, which the next look shows.
		m.cause = causeUnconfirmed
	}
	return nil
}

// randomHoldBack keeps two drains apart that have both adopted a migration.
func randomHoldBack() int { return 3 + rand.N(5) }

// holdBack lets one look pass, which does not count towards server_timeout.
func (d *drainer) holdBack(ctx context.Context, m *move) error {
	m.looksToHoldBack--
	m.since = time.Now()
	pause := min(clock.Seconds(d.want.PollInterval), time.Until(d.deadline))
	if m.looksToHoldBack > 0 || pause <= 0 {
		return nil
	}
	// Two drains that follow one migration soon poll in step.
	return clock.Sleep(ctx, rand.N(pause))
}
