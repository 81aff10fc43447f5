package novacomputedrain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/plan"
)

// The causes in the result's left.
const (
	causeStopped       = "stopped"
	causeFailed        = "migration_failed"
	causeRefused       = "refused"
	causeUnmovable     = "unmovable"
	causeUnconfirmed   = "unconfirmed"
	causeMigrating     = "migrating"
	causeBusy          = "busy"
	causeNotStarted    = "not_started"
	causeAllocation    = "allocation"
	causeAllowed       = "allowed"
	causeLeaked        = "leaked"
	causeUnconfirmable = "unconfirmable"
)

// harmless reports that what is left for this cause does not fail the task.
func harmless(cause string) bool {
	return slices.Contains([]string{causeStopped, causeAllowed, causeLeaked, causeUnconfirmable}, cause)
}

func (s step) left() left { return leftOf(s.server, s.cause, s.reason) }

func leftOf(server nova.Server, cause, reason string) left {
	return left{ID: server.ID, Name: server.Name, ProjectID: server.ProjectID, Status: server.Status, Cause: cause, Reason: reason}
}

func movedOf(server nova.Server, kind, to string) moved {
	return moved{ID: server.ID, Name: server.Name, ProjectID: server.ProjectID, Status: server.Status, Migration: kindName(kind), To: to}
}

func kindName(kind string) string {
	if kind == nova.Live {
		return "live"
	}
	return "cold"
}

func (l left) String() string {
	return nova.Server{ID: l.ID, Name: l.Name}.Label() + ": " + strings.TrimSuffix(l.Reason, ".")
}

// describe lists what should not be left, or gives "".
func describe(all []left) string {
	harmful := lists.Keep(all, func(one left) bool { return !harmless(one.Cause) })
	return phrase.Abridge(lists.Map(harmful, left.String), "; ", 5)
}

// warnOfRemains names what earlier migrations have left behind, which holds no server on the host.
func warnOfRemains(run *ansible.Run, host string, seen snapshot, all []left) {
	var stale, remains []string
	note := func(server nova.Server, record nova.Migration) {
		stale = append(stale, fmt.Sprintf("%s of %s, which is %s on %s", record.Describe(time.Now()), server.Label(), server.Status, server.Host))
	}
	for _, away := range seen.away {
		if away.stale() && !away.unconfirmable(host) {
			note(away.server, away.migration)
		}
	}
	for _, one := range all {
		switch server := lists.First(seen.servers, func(s nova.Server) bool { return s.ID == one.ID }); {
		case one.Cause == causeLeaked || one.Cause == causeUnconfirmable:
			remains = append(remains, one.String())
		case server.ID != "" && harmless(one.Cause) && seen.migrations[one.ID].Stale(server):
			note(server, seen.migrations[one.ID])
		}
	}
	if len(stale) > 0 {
		run.Warn("The drain passes over stale records, which nova never closed: %s.", phrase.Abridge(stale, "; ", 10))
	}
	if len(remains) > 0 {
		run.Warn("The host has leftovers that do not hold the drain up: %s.", phrase.Abridge(remains, "; ", 10))
	}
}

// diff shows the service, and the servers that were on the host and have not moved.
func diff(found survey, service nova.Service, moves []moved) (before, after any) {
	gone, _ := lists.Group(moves, func(move moved) string { return move.ID })
	staying := lists.Keep(found.servers, func(server nova.Server) bool { return gone[server.ID] == nil })
	labels := func(servers []nova.Server) []string {
		return append([]string{}, lists.Map(servers, nova.Server.Label)...)
	}
	rows := nova.StatusDifferences(found.own, service)
	rows.Add("servers", labels(found.servers), labels(staying))
	return plan.Diff(rows...)
}

func (d *drainer) moved() []moved {
	done := lists.Keep(d.moves, func(m *move) bool { return m.state == arrived })
	return lists.Map(done, func(m *move) moved { return movedOf(m.server, m.kind, m.server.Host) })
}

// left lists the servers with a move first, since they explain why the others had no turn.
func (d *drainer) left() []left {
	all := []left{}
	for _, move := range d.moves {
		switch {
		case move.state == failed:
			all = append(all, leftOf(move.server, move.cause, move.whyFailed(d.want)))
		case move.state == open && move.broken:
			reason := move.breakage() + ": " + cmp.Or(move.server.Fault, "nova gives no reason")
			all = append(all, leftOf(move.server, causeFailed, reason))
		case move.state == open:
			all = append(all, leftOf(move.server, causeMigrating, d.whyMigrating(move)))
		}
	}
	for _, next := range d.steps {
		if d.moveOf(next.server.ID) == nil || next.action != start {
			all = append(all, next.left())
		}
	}
	return all
}

func (d *drainer) whyMigrating(m *move) string {
	switch {
	case m.migration.Succeeded():
		return fmt.Sprintf("nova calls its migration %s, but still has it in %s on %s", m.status(), m.server.Status, m.server.Host)
	case !d.overdue(m):
		return "its migration is still " + m.status() + ", and goes on"
	}
	reason := fmt.Sprintf("its migration is still %s after server_timeout (%g seconds), and goes on", m.status(), d.want.ServerTimeout)
	if m.intervention != "" {
		return reason + "; " + m.intervention
	}
	if m.kind == nova.Live && d.want.OnServerTimeout == "leave" {
		return reason + ". on_server_timeout can complete or abort it"
	}
	return reason
}

func (d *drainer) report(result *result) {
	result.Moved, result.Left = d.moved(), d.left()
	warnOfRemains(d.cloud.Run, d.name, d.seen, result.Left)
}
