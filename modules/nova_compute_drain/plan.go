package novacomputedrain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/openstack/nova"
)

// snapshot is what nova says of the host. The migrations are read before the servers.
type snapshot struct {
	migrations nova.Migrations
	servers    []nova.Server
	away       []awayServer
}

// awayServer is not on the host, and has an open migration from or to it.
type awayServer struct {
	server    nova.Server
	migration nova.Migration
	// superseded says that it has a newer migration, between other hosts.
	superseded bool
}

func (a awayServer) stale() bool { return a.superseded || a.migration.Stale(a.server) }

type action int

const (
	start action = iota
	// follow a migration off the host that is under way.
	follow
	// await the end of something that the drain has no part in.
	await
	stay
)

// step is what to do about one server, or about an allocation.
type step struct {
	action    action
	server    nova.Server
	migration nova.Migration
	// kind is nova.Live or nova.Cold, for start and follow.
	kind string
	// cause and reason say why the server is left, if the drain ends now.
	cause, reason string
}

// planSteps gives a step for each server that is on the host, or has a migration from or to it that is not just a stale record.
func planSteps(want *options, seen snapshot) []step {
	var steps []step
	for _, server := range seen.servers {
		steps = append(steps, planServer(want, server, seen.migrations[server.ID]).unlessNamed(want))
	}
	for _, away := range seen.away {
		switch {
		case !away.stale():
			steps = append(steps, planMigration(want.Host, away.server, away.migration).unlessNamed(want))
		case away.unconfirmable(want.Host):
			steps = append(steps, step{server: away.server, migration: away.migration}.instead(stay, causeUnconfirmable,
				"it is %s on %s, and its %s %s can no longer be confirmed, so its old disks and allocation may remain on this host",
				away.server.Status, away.server.Host, away.migration.Type, away.migration.ID))
		}
	}
	return steps
}

// unconfirmable holds after a server's state was reset in VERIFY_RESIZE, the only status in which nova takes a confirmation.
func (a awayServer) unconfirmable(host string) bool {
	return a.stale() && a.migration.AwaitsConfirmation() && a.migration.From == host
}

func planServer(want *options, server nova.Server, latest nova.Migration) step {
	if latest.Open() && !latest.Stale(server) {
		return planMigration(want.Host, server, latest)
	}
	next := step{action: start, server: server, migration: latest, cause: causeNotStarted, reason: "the drain ended before its turn"}
	mayStay := slices.Contains(want.LeaveStatuses, server.Status)
	// A deletion can hang for good, and unlike other tasks it does not bring the server back into use.
	busy := server.Task != "" && (server.Task != "deleting" || !mayStay)
	switch {
	case busy || server.VMState == "building":
		return next.instead(await, causeBusy, "nova is still busy with it: %s", cmp.Or(server.Task, server.VMState))
	case server.VMState == "stopped" && want.StoppedServers == "leave":
		return next.instead(stay, causeStopped, "it is stopped, and stopped_servers is leave")
	case mayStay:
		return next.instead(stay, causeAllowed, "its status %s is in leave_statuses", server.Status)
	case server.VMState == "active" || server.VMState == "paused":
		next.kind = nova.Live
	case server.VMState == "stopped":
		next.kind = nova.Cold
	case server.VMState == "resized":
		return next.instead(await, causeUnconfirmed, "a move to this host waits to be confirmed or reverted")
	default:
		return next.instead(stay, causeUnmovable, "%s", whyUnmovable(server))
	}
	return next
}

func whyUnmovable(server nova.Server) string {
	reason := "nova cannot migrate a server that is " + server.Status
	if server.Fault != "" {
		reason = fmt.Sprintf("nova cannot migrate a server that is in %s: %s", server.Status, strings.TrimSuffix(server.Fault, "."))
	}
	if slices.Contains([]string{"ERROR", "SUSPENDED", "RESCUE", "SHELVED"}, server.Status) {
		return fmt.Sprintf("%s. To let it stay, add %s to leave_statuses", reason, server.Status)
	}
	return reason + ". To let it stay, add it to leave_servers"
}

// unlessNamed lets a server of leave_servers stay. One that is being moved is still waited for, since that needs the host.
func (s step) unlessNamed(want *options) step {
	if !want.names(s.server) || s.action == follow || beingMoved(s.server) {
		return s
	}
	return s.instead(stay, causeAllowed, "it is in leave_servers")
}

func planMigration(host string, server nova.Server, open nova.Migration) step {
	next := step{server: server, migration: open}
	switch {
	case movesOff(host, open):
		next.kind = open.Type
		return next.instead(follow, causeMigrating, "its migration is still %s", open.Status)
	case open.AwaitsConfirmation() && open.Type == nova.Resize:
		return next.instead(stay, causeUnconfirmed, "its change of flavor waits for its owner to confirm or revert it")
	case open.AwaitsConfirmation():
		return next.instead(await, causeUnconfirmed, "its migration from %s to this host waits to be confirmed or reverted", open.From)
	}
	return next.instead(await, causeBusy, "its %s %s from %s is still %s", open.Type, open.ID, open.From, open.Status)
}

func (s step) instead(next action, cause, format string, args ...any) step {
	s.action, s.cause, s.reason = next, cause, fmt.Sprintf(format, args...)
	return s
}

// movesOff reports that a migration takes a server off the host as it is. Only such a one is followed and confirmed.
func movesOff(host string, migration nova.Migration) bool {
	return migration.From == host && migration.To != host && (migration.Type == nova.Live || migration.Type == nova.Cold)
}

func canGoCold(server nova.Server) bool {
	return server.VMState == "active" && server.Device.Limit != nova.NeverMigrates
}

// beingMoved also holds in the moment between nova's 202 and its record of the migration.
func beingMoved(server nova.Server) bool {
	return server.Task == "migrating" || strings.HasPrefix(server.Task, "resize_")
}
