package novacomputedrain

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/openstack/nova"
	"settle/pkg/runlog"
)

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
	// broken says that the server has gone into ERROR, and unsupported that nova answered its request with 400.
	broken, unsupported bool
	disagreement
	overtime
	attempts
}

// disagreement is how long the server and the migration's record have disagreed on whether it has ended.
type disagreement struct {
	disagreeSince       time.Time
	looksInDisagreement int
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

// yieldsTo reports that the move is over, and that the server is back or has a newer migration. The plan then deals with it.
func (m *move) yieldsTo(next step, host string) bool {
	if m.state == arrived && next.server.Host == host {
		return true
	}
	return m.state != open && next.migration.ID != m.migration.ID && next.migration.ID != m.previous &&
		(next.migration.Open() || next.migration.To == next.server.Host)
}

func (d *drainer) track(server nova.Server, kind string) *move {
	tracked := &move{kind: kind, server: server, powerBefore: server.VMState, since: time.Now(), looksToHoldBack: randomHoldBack()}
	if earlier := d.moveOf(server.ID); earlier != nil && earlier.state == failed {
		tracked.failedBefore = earlier.failedBefore + 1
		if earlier.again == retryCold && kind == nova.Cold && canGoCold(server) {
			tracked.whyCold = cmp.Or(earlier.whyCold, earlier.reason)
		}
	}
	d.forget(server.ID)
	d.moves = append(d.moves, tracked)
	return tracked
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
	server, err := nova.GetServer(ctx, d.cloud, m.server.ID)
	if err != nil {
		return err
	}
	d.see(m, server)
	ended := !beingMoved(server) && server.VMState != "resized"
	m.noteAgreement(!m.migration.Stale(server) && (ended || !m.migration.Succeeded()))
	switch {
	case server.Deleted:
		d.forget(server.ID)
	case m.migration.Stale(server):
		d.outwaitRecord(ctx, m)
	case m.migration.AwaitsConfirmation():
		return d.confirm(ctx, writeCtx, m)
	case m.migration.Open():
		if err := d.readProgress(ctx, m); err != nil {
			return err
		}
		return d.keepTime(writeCtx, m)
	case m.migration.Succeeded() && ended:
		d.arrive(ctx, m)
	case !m.migration.Succeeded() && server.Task == "":
		return d.explainFailure(ctx, m)
	}
	return nil
}

func (m *disagreement) noteAgreement(agree bool) {
	if agree {
		m.looksInDisagreement = 0
		return
	}
	if m.looksInDisagreement++; m.looksInDisagreement == 1 {
		m.disagreeSince = time.Now()
	}
}

// disagreesFor needs two looks, since a look reads the record before the server.
func (m *disagreement) disagreesFor(limit time.Duration) bool {
	return m.looksInDisagreement > 1 && time.Since(m.disagreeSince) >= limit
}

// outwaitRecord is for a server that has come to rest while its migration is still open.
func (d *drainer) outwaitRecord(ctx context.Context, m *move) {
	switch {
	case m.migration.AwaitsConfirmation() && !m.broken && m.disagreesFor(0):
		// The plan reports it.
		d.forget(m.server.ID)
	case !m.disagreesFor(d.want.settleLimit()):
	case m.server.Host == d.name:
		m.fail(causeFailed, sentences(fmt.Sprintf("nova has stopped moving it, and has left its migration %s", m.migration.Status), m.server.Fault))
	default:
		d.arrive(ctx, m)
	}
}

func (d *drainer) readProgress(ctx context.Context, m *move) error {
	if m.migration.Status != "running" {
		return nil
	}
	copied, err := evidence.MemoryCopied(ctx, d.cloud, m.migration)
	m.copied = copied
	return err
}

func (d *drainer) arrive(ctx context.Context, m *move) {
	switch {
	case m.server.VMState == "error":
		m.fail(causeFailed, cmp.Or(m.server.Fault, "nova gives no reason"))
		return
	case m.server.Host == d.name:
		m.fail(causeFailed, fmt.Sprintf("nova calls its migration to %s %s, but still lists it on this host. Find out on which of them it runs",
			m.migration.To, m.migration.Status))
		return
	}
	m.state = arrived
	runlog.Milestone(ctx, fmt.Sprintf("%s: %s has moved to %s", d.name, cmp.Or(m.server.Name, m.server.ID), m.server.Host))
	if m.whyCold != "" {
		d.cloud.Run.Warn("%s was migrated cold, which restarted it, since it did not move live: %s.", m.server.Label(), sentences(m.whyCold))
	}
	if m.powerBefore != "resized" && m.server.VMState != m.powerBefore {
		d.cloud.Run.Warn("%s was %s before its migration, and is %s now.", m.server.Label(), m.powerBefore, m.server.VMState)
	}
}
