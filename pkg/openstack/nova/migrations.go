package nova

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
)

// nova's types of migration. The first two keep a server as it is.
const (
	Live       = "live-migration"
	Cold       = "migration"
	Resize     = "resize"
	Evacuation = "evacuation"
)

// Migration is nova's record of one attempt to move a server.
type Migration struct {
	ID, Server, Type, Status string
	From, To                 string
	// FromNode and ToNode are the hypervisors' names, and Number is the id that a server's own list of migrations takes.
	FromNode, ToNode, Number string
	CreatedAt, UpdatedAt     string
}

func parseMigration(record gjson.Result) Migration {
	text := func(path string) string { return openstack.Text(record, path) }
	return Migration{
		ID: text("uuid"), Server: text("instance_uuid"), Type: text("migration_type"), Status: text("status"),
		From: text("source_compute"), To: text("dest_compute"), FromNode: text("source_node"), ToNode: text("dest_node"),
		Number: text("id"), CreatedAt: text("created_at"), UpdatedAt: text("updated_at"),
	}
}

func migrationList(filter, value string) openstack.List {
	list := ListOf("os-migrations", "migrations", openstack.ByMarker, url.Values{filter: {value}})
	list.ID = "uuid"
	return list
}

// Succeeded reports that the migration has ended, and has moved its server.
func (m Migration) Succeeded() bool {
	return slices.Contains([]string{"completed", "confirmed", "done"}, m.Status)
}

// Open reports that there is a migration, and that it has not ended.
func (m Migration) Open() bool {
	return m.ID != "" && !m.Succeeded() && !slices.Contains([]string{"error", "failed", "cancelled", "reverted"}, m.Status)
}

// AwaitsConfirmation reports that a cold migration or a resize has moved its server, and still holds its place on the source.
func (m Migration) AwaitsConfirmation() bool { return m.Status == "finished" }

// Stale reports a record that nova has left open although it is not moving the server, wherever that is.
// A live migration also looks so for its last seconds, while the source cleans up.
func (m Migration) Stale(server Server) bool {
	if !m.Open() || server.Status == "UNKNOWN" {
		return false
	}
	switch m.Type {
	case Live:
		return server.Task != "migrating"
	case Evacuation:
		return !strings.HasPrefix(server.Task, "rebuild")
	}
	return !strings.HasPrefix(server.Task, "resize_") && server.VMState != "resized"
}

// Idle is how long ago the record last changed, or 0 if nova does not say.
func (m Migration) Idle(now time.Time) time.Duration {
	changed, err := ParseTime(cmp.Or(m.UpdatedAt, m.CreatedAt))
	if err != nil {
		return 0
	}
	return max(0, now.Sub(changed))
}

// ParseTime reads one of nova's times, which are in UTC and name no zone.
func ParseTime(text string) (time.Time, error) { return time.Parse("2006-01-02T15:04:05", text) }

// Describe gives the type, id, status and age, such as `live-migration ID (running, last changed 3 days ago)`.
func (m Migration) Describe(now time.Time) string {
	idle := m.Idle(now)
	age := fmt.Sprintf("%.0f seconds", idle.Seconds())
	switch {
	case idle >= 48*time.Hour:
		age = fmt.Sprintf("%.0f days", idle.Hours()/24)
	case idle >= 2*time.Hour:
		age = fmt.Sprintf("%.0f hours", idle.Hours())
	case idle >= 2*time.Minute:
		age = fmt.Sprintf("%.0f minutes", idle.Minutes())
	}
	return fmt.Sprintf("%s %s (%s, last changed %s ago)", m.Type, m.ID, m.Status, age)
}

// MigrationHistory lists every migration from or to a host, the newest first.
func MigrationHistory(ctx context.Context, cloud *openstack.Client, host string) ([]Migration, error) {
	return openstack.All(ctx, cloud, migrationList("host", host), parseMigration)
}

// LatestMigration reads a server's newest migration between any hosts. It is empty if there is none.
func LatestMigration(ctx context.Context, cloud *openstack.Client, server string) (latest Migration, err error) {
	err = cloud.List(ctx, migrationList("instance_uuid", server), func(record gjson.Result) bool {
		latest = parseMigration(record)
		return false
	})
	return latest, err
}

// Migrations holds each server's latest migration from or to one host. An earlier one that nova never closed no longer matters.
type Migrations map[string]Migration

// ReadMigrations reads a host's migrations. nova keeps them for as long as their servers, and lists the newest first.
// So given an earlier reading, it reads back only as far as that reading's oldest open migration.
func ReadMigrations(ctx context.Context, cloud *openstack.Client, host string, earlier Migrations) (Migrations, error) {
	list := migrationList("host", host)
	since := earlier.mayChangeFrom()
	if since != "" {
		list.Query.Set("limit", "100")
	}
	latest := Migrations{}
	err := cloud.List(ctx, list, func(record gjson.Result) bool {
		migration := parseMigration(record)
		if _, hasNewer := latest[migration.Server]; !hasNewer {
			latest[migration.Server] = migration
		}
		return migration.CreatedAt >= since
	})
	for server, migration := range earlier {
		// An open one that is no longer listed was deleted with its server.
		if _, listed := latest[server]; !listed && !migration.Open() {
			latest[server] = migration
		}
	}
	return latest, err
}

// mayChangeFrom is when the oldest open migration was made, or with none open the newest of all.
func (all Migrations) mayChangeFrom() string {
	var since string
	for _, migration := range all {
		since = max(since, migration.CreatedAt)
	}
	for _, migration := range all {
		if migration.Open() {
			since = min(since, migration.CreatedAt)
		}
	}
	return since
}
