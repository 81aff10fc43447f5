package openstacklab

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// Outcome is what a live migration in a Model does.
type Outcome int

// The outcomes. A migration that NeverEnds can be forced to complete, or aborted.
const (
	Succeeds Outcome = iota
	NeverEnds
	// RollsBack leaves the server running on the source.
	RollsBack
	// BreaksServer is an unexpected exception in a pre-check, for which the conductor puts the server in ERROR.
	BreaksServer
	// StaysBehind completes the record, and leaves the server's own in MIGRATING on the source.
	StaysBehind
)

const noValidHost = "No valid host was found. There are not enough hosts available."

type modelMigration struct {
	PastMigration
	id   string
	made time.Time
	// holdsPlace says that it has the server's allocation on the source.
	holdsPlace bool
}

// AddMigration writes a migration's record, and returns its id. The server stays as and where it is.
func (m *Model) AddMigration(past PastMigration) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	migration := m.addMigration(past)
	migration.holdsPlace = past.Status == "finished"
	return migration.id
}

func (m *Model) addMigration(past PastMigration) *modelMigration {
	migration := &modelMigration{PastMigration: past, id: modelID(migrationIDs, len(m.migrations)), made: time.Now().Add(-past.Age)}
	m.migrations = append(m.migrations, migration)
	return migration
}

func (m *Model) listMigrations(r *http.Request, _ gjson.Result) (int, any) {
	records := []lab.Args{}
	for i, one := range slices.Backward(m.migrations) {
		if host := r.FormValue("host"); host != "" && (one.From == host || one.To == host) || one.Server == r.FormValue("instance_uuid") {
			records = append(records, lab.Args{
				"id": i, "uuid": one.id, "instance_uuid": one.Server, "migration_type": one.Type, "status": one.Status,
				"source_compute": one.From, "source_node": m.service(one.From).node(), "dest_compute": one.To,
				"created_at": one.made.UTC().Format(novaTime),
			})
		}
	}
	return page(r, "migrations", "uuid", records)
}

func (m *Model) act(r *http.Request, body gjson.Result) (int, any) {
	server := m.server(r.PathValue("id"))
	live, cold := body.Get("os-migrateLive").Exists(), body.Get("migrate").Exists()
	switch {
	case (live || cold) && server.Specs["accel:device_profile"] != "":
		return fault(http.StatusBadRequest, "Feature not supported with instances that have accelerators.")
	case live && server.Specs["hw:tpm_version"] != "" && server.Specs["hw:tpm_secret_security"] != "host":
		return fault(http.StatusBadRequest, "Operation 'live-migration' not supported for vTPM-enabled instance.")
	case live && (server.Status == "ACTIVE" || server.Status == "PAUSED"):
		m.migrateLive(server)
	case cold && (server.Status == "ACTIVE" || server.Status == "SHUTOFF"):
		m.migrateCold(server)
	case body.Get("confirmResize").Exists() && server.Status == "VERIFY_RESIZE":
		at := slices.IndexFunc(m.migrations, func(one *modelMigration) bool { return one.Server == server.id && one.Status == "finished" })
		m.migrations[at].Status, m.migrations[at].holdsPlace, server.Status = "confirmed", false, server.statusBefore
		return http.StatusNoContent, nil
	default:
		return fault(http.StatusConflict, "Cannot do that to an instance while it is "+server.Status)
	}
	return http.StatusAccepted, nil
}

// begin records a migration and its instance action.
func (m *Model) begin(server *modelServer, kind, action string) *modelMigration {
	server.statusBefore, server.actions = server.Status, append(server.actions, modelAction{name: action})
	return m.addMigration(PastMigration{Server: server.id, Type: kind, From: server.Host, To: m.Hosts[len(m.Hosts)-1]})
}

func (s *modelServer) fail(migration *modelMigration, status, failure string) {
	migration.Status, s.actions[len(s.actions)-1].failure = status, failure
}

// fits is the scheduler, with its filters for zones and server groups.
func (m *Model) fits(server *modelServer, host string) bool {
	for _, group := range m.groups {
		hasMember := slices.ContainsFunc(group.members, func(id string) bool { return m.server(id).Host == host })
		if slices.Contains(group.members, server.id) && (group.policy == "affinity" && !hasMember || group.policy == "anti-affinity" && hasMember) {
			return false
		}
	}
	return host != server.Host && (!server.Pinned || m.service(host).zone() == m.service(server.Host).zone())
}

func (m *Model) migrateLive(server *modelServer) {
	migration, outcome := m.begin(server, "live-migration", "live-migration"), Succeeds
	if len(server.Outcomes) > 0 {
		outcome, server.Outcomes = server.Outcomes[0], server.Outcomes[1:]
	}
	switch {
	// The conductor passes over each host whose pre-check refuses a PCI device, until none is left.
	case !m.fits(server, migration.To) || server.Specs["pci_passthrough:alias"] != "":
		server.fail(migration, "error", noValidHost)
	case outcome == BreaksServer || m.service(server.Host).HypervisorType == "ironic":
		server.Status, server.fault = "ERROR", "Unable to establish connection"
		server.fail(migration, "error", "Migration error: "+server.fault)
	case outcome == RollsBack:
		server.fail(migration, "failed", "libvirtError")
	case outcome == NeverEnds:
		migration.Status, migration.holdsPlace, server.Status = "running", true, "MIGRATING"
	case outcome == StaysBehind:
		migration.Status, server.Status = "completed", "MIGRATING"
	default:
		migration.Status, server.Host = "completed", migration.To
	}
}

func (m *Model) migrateCold(server *modelServer) {
	migration := m.begin(server, "migration", "migrate")
	if !m.fits(server, migration.To) {
		server.fail(migration, "error", noValidHost)
		return
	}
	migration.Status, migration.holdsPlace, server.Host, server.Status = "finished", true, migration.To, "VERIFY_RESIZE"
}

// endMigration forces a live migration to complete, or with DELETE aborts it.
func (m *Model) endMigration(r *http.Request, _ gjson.Result) (int, any) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	server, migration, abort := m.server(r.PathValue("id")), m.migrations[number], r.Method == http.MethodDelete
	switch {
	case server.Status != "MIGRATING" || !abort && server.statusBefore != "ACTIVE":
		return fault(http.StatusConflict, "Cannot do that to an instance while it is in vm_state paused or at rest")
	case abort:
		migration.Status, server.actions = "cancelled", append(server.actions, modelAction{name: "live_migration_cancel"})
	default:
		migration.Status, server.Host = "completed", migration.To
		server.actions = append(server.actions, modelAction{name: "live_migration_force_complete"})
	}
	migration.holdsPlace, server.Status = false, server.statusBefore
	return http.StatusAccepted, nil
}
