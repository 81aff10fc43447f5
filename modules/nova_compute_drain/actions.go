package novacomputedrain

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/optional"
	"settle/pkg/web"
)

func startOp(kind string) string { return kindName(kind) + "_migrate" }

func (d *drainer) mayStart() bool { return d.broken == "" && d.freeSlots() > 0 && d.hasSteps(start) }

func (d *drainer) freeSlots() int {
	free := d.want.MaxParallel
	for _, move := range d.openMoves() {
		// A fault in nova's pre-checks breaks each server that meets it, so the first goes through them alone.
		if !d.passedPreChecks && move.inPreChecks() && time.Since(move.since) < d.want.settleLimit() {
			return 0
		}
		if !move.disagreesFor(settleTime) {
			free--
		}
	}
	for _, next := range d.steps {
		// One that goes on for long with no open record is only stuck in that state.
		if next.action == await && beingMoved(next.server) && (next.migration.Open() || d.waited(next.server.ID, next.cause) < settleTime) {
			free--
		}
	}
	return free
}

func (m *move) inPreChecks() bool {
	return m.kind == nova.Live && slices.Contains([]string{"", "accepted", "error"}, m.migration.Status)
}

// startMoves fills the free slots, and reports whether it tried to.
func (d *drainer) startMoves(ctx, writeCtx context.Context) (attempted bool, err error) {
	for d.mayStart() && time.Now().Before(d.deadline) {
		at := slices.IndexFunc(d.steps, func(s step) bool { return s.action == start })
		// The list is some seconds old, and nova would also migrate a server that has just gone elsewhere.
		now, err := nova.GetServer(ctx, d.cloud, d.steps[at].server.ID)
		if err != nil || now != d.steps[at].server {
			return true, err
		}
		if err := d.start(writeCtx, d.steps[at]); err != nil {
			return true, err
		}
		d.steps, attempted = slices.Delete(d.steps, at, at+1), true
	}
	return attempted, nil
}

// start asks nova for a migration. If it cannot tell whether nova took the request, it follows the server as if so, and never asks again.
func (d *drainer) start(ctx context.Context, next step) error {
	target := optional.OrNil(d.want.TargetHost)
	body := map[string]any{"migrate": map[string]any{"host": target}}
	if next.kind == nova.Live {
		body = map[string]any{"os-migrateLive": map[string]any{"host": target, "block_migration": "auto"}}
	}
	inDoubt := false
	err := d.act(ctx, startOp(next.kind), next.server, body, func(ctx context.Context, now nova.Server) (bool, error) {
		// Of two requests at once, nova answers one with 500. So the migration that shows may be another drain's.
		inDoubt = true
		if beingMoved(now) || !now.Deleted && now.Host != d.name {
			return true, nil
		}
		migrations, err := nova.ReadMigrations(ctx, d.cloud, d.name, d.migrations)
		return migrations[now.ID].ID != next.migration.ID, err
	})
	if err != nil && ansible.IsRefused(err) && !aboutTheServer(err) {
		return err
	}
	started := d.track(next.server, next.kind)
	started.previous = next.migration.ID
	if err != nil {
		// After a 409 too, since someone else may just have asked for the same.
		started.cause, started.reason = causeRefused, err.Error()
		started.unsupported = web.Status(err) == http.StatusBadRequest
	} else if !inDoubt {
		started.looksToHoldBack = 0
	}
	return nil
}

// aboutTheServer tells nova's refusal of one server from a fault that would meet every other too.
func aboutTheServer(err error) bool {
	return web.HasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusConflict)
}

// act sends a server action through the ledger.
func (d *drainer) act(ctx context.Context, op string, server nova.Server, body any, tookEffect func(context.Context, nova.Server) (bool, error)) error {
	request := nova.Request(http.MethodPost, nova.ServerPath(server.ID)+"/action", body)
	done := func(ctx context.Context) (bool, error) {
		now, err := nova.GetServer(ctx, d.cloud, server.ID)
		if err != nil {
			return false, err
		}
		return tookEffect(ctx, now)
	}
	return d.cloud.Write(op, server.Label(), &openstack.Change{Request: request, Done: done}).Apply(ctx, d.cloud.Run)
}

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
