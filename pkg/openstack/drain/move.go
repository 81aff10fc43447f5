package drain

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/openstack/internal/nova"
	"settle/pkg/openstack/internal/rest"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

func startOp(kind string) string { return kindName(kind) + "_migrate" }

// reasonTime is how long nova gets to record why a migration failed, which it does just after it has put the server back.
const reasonTime = 5 * time.Second

type moveState int

const (
	open moveState = iota
	arrived
	failed
)

// move is one migration off the host that the drain has started or adopted.
type move struct {
	state moveState
	kind  string
	// server is as it was last read, and powerBefore its VMState before the move.
	server      nova.Server
	powerBefore string
	// migration is empty until nova has recorded it. previous is the id of the server's migration before it.
	migration nova.Migration
	previous  string
	since     time.Time
	// copied is the share of the memory that is on the target, such as 45%, or "".
	copied string
	// looksToHoldBack is how many more looks the confirmation is left to whoever started the migration.
	looksToHoldBack int
	// confirmed says that the confirmation was sent, and restedAt when the server was first seen back at rest with no success.
	confirmed bool
	restedAt  time.Time
	// cause and reason say why the move failed. Before that, reason may hold the error that its request got.
	cause, reason string
}

func (m *move) status() string {
	return cmp.Or(m.migration.Status, "starting")
}

func (m *move) progress() string {
	text := fmt.Sprintf("%s: %s migration %s", cmp.Or(m.server.Name, m.server.ID), kindName(m.kind), m.status())
	if m.migration.Status == "running" && m.copied != "" {
		text += " " + m.copied
	}
	return text
}

func (m *move) fail(cause, reason string) { m.state, m.cause, m.reason = failed, cause, reason }

// yieldsTo reports that the move is over and that the server has a newer migration, which the plan then deals with.
func (m *move) yieldsTo(next step) bool {
	return m.state != open && next.migration.ID != m.migration.ID && next.migration.ID != m.previous &&
		(next.migration.Open() || next.migration.To == next.server.Host)
}

func (d *drainer) track(server nova.Server, kind string) *move {
	tracked := &move{kind: kind, server: server, powerBefore: server.VMState, since: time.Now(), looksToHoldBack: randomHoldBack()}
	d.forget(server.ID)
	d.moves = append(d.moves, tracked)
	return tracked
}

func (d *drainer) adopt(ctx context.Context, next step) error {
	server, err := nova.GetServer(ctx, d.cloud, next.server.ID)
	if err == nil && !server.Deleted {
		d.track(server, next.kind).migration = next.migration
	}
	return err
}

// start asks nova for a migration. If it cannot tell whether nova took the request, it follows the server as if so, and never asks again.
func (d *drainer) start(ctx context.Context, next step) error {
	var target any
	if d.want.TargetHost != "" {
		target = d.want.TargetHost
	}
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
	} else if !inDoubt {
		started.looksToHoldBack = 0
	}
	return nil
}

// aboutTheServer tells nova's refusal of one server from a fault that would meet every other too.
func aboutTheServer(err error) bool {
	status := openstack.Status(err)
	return status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusConflict
}

// act sends a server action through the ledger.
func (d *drainer) act(ctx context.Context, op string, server nova.Server, body any, tookEffect func(context.Context, nova.Server) (bool, error)) error {
	return d.run.Apply(ctx, ansible.Write{
		Op: op, Target: server.Label(),
		Do: func(ctx context.Context) error {
			return d.cloud.Send(ctx, nova.Request(http.MethodPost, nova.ServerPath(server.ID)+"/action", body))
		},
		Verify: rest.Verified(func(ctx context.Context) (bool, error) {
			now, err := nova.GetServer(ctx, d.cloud, server.ID)
			if err != nil {
				return false, err
			}
			return tookEffect(ctx, now)
		}),
	})
}

// advance brings an open move up to date. Neither record alone shows its end: the server is on the target
// before its migration is complete, and the migration is confirmed before the server is at rest.
func (d *drainer) advance(ctx, writeCtx context.Context, m *move) error {
	latest := d.migrations[m.server.ID]
	switch {
	case latest.ID == "" || latest.ID == m.previous:
		m.migration = nova.Migration{}
	case movesOff(d.name, latest):
		m.migration, m.kind = latest, latest.Type
	default:
		// Someone else has done something else with it, which the next plan deals with.
		d.forget(m.server.ID)
		return nil
	}
	if m.migration.Open() && !m.migration.AwaitsConfirmation() {
		return d.readProgress(ctx, m)
	}
	server, err := nova.GetServer(ctx, d.cloud, m.server.ID)
	if err != nil {
		return err
	}
	m.server = server
	switch {
	case server.Deleted:
		d.forget(server.ID)
	case m.migration.AwaitsConfirmation():
		return d.confirm(ctx, writeCtx, m)
	case m.migration.Succeeded() && !beingMoved(server) && server.VMState != "resized":
		d.arrive(ctx, m)
	case !m.migration.Succeeded() && server.Task == "":
		return d.explainFailure(ctx, m)
	}
	return nil
}

func (d *drainer) readProgress(ctx context.Context, m *move) error {
	if m.migration.Status != "running" {
		return nil
	}
	copied, err := memoryCopied(ctx, d.cloud, m.migration)
	m.copied = copied
	return err
}

func (d *drainer) arrive(ctx context.Context, m *move) {
	if m.server.VMState == "error" {
		m.fail(causeFailed, fmt.Sprintf("it has moved to %s, and is in ERROR there: %s", m.server.Host, cmp.Or(m.server.Fault, "nova gives no reason")))
		return
	}
	m.state = arrived
	runlog.Milestone(ctx, fmt.Sprintf("%s has moved to %s", cmp.Or(m.server.Name, m.server.ID), m.server.Host))
	if m.powerBefore != "resized" && m.server.VMState != m.powerBefore {
		d.run.Warn("%s was %s before its migration, and is %s now.", m.server.Label(), m.powerBefore, m.server.VMState)
	}
}

// explainFailure is for a server that is at rest although no migration of it has succeeded.
func (d *drainer) explainFailure(ctx context.Context, m *move) error {
	first := m.restedAt.IsZero()
	if first {
		m.restedAt = time.Now()
	}
	if m.migration.ID == "" {
		// The migrations were read before the server, so only the next look shows that there is none.
		if first {
			return nil
		}
		if m.cause == causeRefused {
			m.fail(causeRefused, m.reason)
			return nil
		}
	}
	reason, request, err := whyActionFailed(ctx, d.cloud, m.server.ID)
	if err != nil {
		return err
	}
	reason = cmp.Or(reason, m.server.Fault)
	if reason == "" && time.Since(m.restedAt) < min(reasonTime, wait.Seconds(d.want.ServerTimeout)) {
		return nil
	}
	if reason == "" {
		reason = fmt.Sprintf("its migration ended as %q and nova records no reason; look for %s in the logs of nova-compute and nova-conductor",
			cmp.Or(m.migration.Status, "error"), cmp.Or(request, m.server.ID))
	}
	if m.server.Host != d.name {
		reason += fmt.Sprintf(". It is now %s on %s", m.server.Status, m.server.Host)
	}
	m.fail(causeFailed, reason)
	return nil
}
