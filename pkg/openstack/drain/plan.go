package drain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/openstack/internal/nova"
	"settle/pkg/phrase"
)

// snapshot is what nova says of the host. The migrations are read before the servers.
type snapshot struct {
	migrations nova.Migrations
	servers    []nova.Server
}

type action int

const (
	start action = iota
	// follow a migration off the host that is under way.
	follow
	// await the end of something that the drain has no part in.
	await
	stay
)

// The causes in the result's left.
const (
	causeStopped     = "stopped"
	causeFailed      = "migration_failed"
	causeRefused     = "refused"
	causeUnmovable   = "unmovable"
	causeUnconfirmed = "unconfirmed"
	causeMigrating   = "migrating"
	causeBusy        = "busy"
	causeNotStarted  = "not_started"
	causeAllocation  = "allocation"
)

// step is what to do about one server. One that is not on the host has only its id.
type step struct {
	action    action
	server    nova.Server
	migration nova.Migration
	// kind is nova.Live or nova.Cold, for start and follow.
	kind string
	// cause and reason say why the server is left, if the drain ends now.
	cause, reason string
}

// plan gives a step for each server that is on the host, or has an open migration from or to it.
func plan(want *options, seen snapshot) []step {
	var steps []step
	elsewhere := maps.Clone(seen.migrations)
	for _, server := range seen.servers {
		steps = append(steps, planServer(want, server, seen.migrations[server.ID]))
		delete(elsewhere, server.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(elsewhere)) {
		if elsewhere[id].Open() {
			steps = append(steps, planMigration(want.Host, nova.Server{ID: id}, elsewhere[id]))
		}
	}
	return steps
}

func planServer(want *options, server nova.Server, latest nova.Migration) step {
	// An open migration of a server that is at rest here is a record that nova never closed.
	if latest.Open() && !atRest(server) {
		return planMigration(want.Host, server, latest)
	}
	next := step{action: start, server: server, migration: latest, cause: causeNotStarted, reason: "the drain ended before its turn"}
	switch {
	case server.Task != "" || server.VMState == "building":
		return next.instead(await, causeBusy, "nova is still busy with it: %s", cmp.Or(server.Task, server.VMState))
	case server.VMState == "active" || server.VMState == "paused":
		next.kind = nova.Live
	case server.VMState == "stopped" && want.StoppedServers == "leave":
		return next.instead(stay, causeStopped, "it is stopped, and stopped_servers is leave")
	case server.VMState == "stopped":
		next.kind = nova.Cold
	case server.VMState == "resized":
		return next.instead(await, causeUnconfirmed, "a move to this host waits to be confirmed or reverted")
	case server.Fault != "":
		return next.instead(stay, causeUnmovable, "nova cannot migrate a server that is in %s: %s", server.Status, server.Fault)
	default:
		return next.instead(stay, causeUnmovable, "nova cannot migrate a server that is %s", server.Status)
	}
	return next
}

func planMigration(host string, server nova.Server, open nova.Migration) step {
	next := step{server: server, migration: open}
	switch {
	case movesOff(host, open):
		next.kind = open.Type
		return next.instead(follow, causeMigrating, "its migration is still %s", open.Status)
	case open.AwaitsConfirmation() && open.Type == "resize":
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

func atRest(server nova.Server) bool { return server.Task == "" && server.VMState != "resized" }

// beingMoved also holds in the moment between nova's 202 and its record of the migration.
func beingMoved(server nova.Server) bool {
	return server.Task == "migrating" || strings.HasPrefix(server.Task, "resize_")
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

// strayAllocations gives a step for each consumer in placement that is no server or migration of the plan.
// nova frees an allocation just after a migration has ended, and makes one just before it lists a new server.
func strayAllocations(steps []step, consumers []string) []step {
	known := map[string]bool{}
	for _, step := range steps {
		known[step.server.ID] = true
		known[step.migration.ID] = step.migration.Open()
	}
	var strays []step
	for _, consumer := range slices.Sorted(slices.Values(consumers)) {
		if !known[consumer] {
			strays = append(strays, step{
				action: await, server: nova.Server{ID: consumer}, cause: causeAllocation,
				reason: "it holds an allocation in placement, and nova lists no such server or migration on the host; " +
					"it may be soft-deleted or evacuated, or a leak that nova-manage placement audit finds",
			})
		}
	}
	return strays
}

// checkTarget refuses a target_host that is unknown, or that cannot take the servers which would go there.
func checkTarget(want *options, services []nova.Service, steps []step) error {
	if want.TargetHost == "" {
		return nil
	}
	target, err := nova.Find(services, want.TargetHost)
	switch {
	case err != nil:
		return fmt.Errorf("target_host: %w", err)
	case !slices.ContainsFunc(steps, func(s step) bool { return s.action == start }):
		return nil
	case target.Disabled():
		return fmt.Errorf("target_host %s is disabled %s, so it takes no servers", target.Host, target.WhyDisabled())
	case target.State != "up":
		return fmt.Errorf("target_host %s is down, so it takes no servers", target.Host)
	}
	return nil
}

// foreseeRefusal says why nova would not make a migration, or "". A real run asks nova all the same, which has the last word.
func foreseeRefusal(next step, own nova.Service, services []nova.Service) string {
	takesServers := func(s nova.Service) bool { return s.Host != own.Host && s.Status == "enabled" && s.State == "up" }
	switch {
	case own.State != "up":
		return "nova-compute is down on this host, and a migration needs it"
	case !slices.ContainsFunc(services, takesServers):
		return "no other host is enabled and up"
	case next.kind == nova.Live && next.server.Device != "":
		return "nova does not migrate a server with " + next.server.Device + " live"
	}
	return ""
}

// describe lists the servers that should not be left, or gives "".
func describe(all []left) string {
	var parts []string
	for _, one := range all {
		if one.Cause != causeStopped {
			parts = append(parts, nova.Server{ID: one.ID, Name: one.Name}.Label()+": "+strings.TrimSuffix(one.Reason, "."))
		}
	}
	return phrase.Abridge(parts, "; ", 5)
}
