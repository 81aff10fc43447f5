package nova

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack/internal/rest"
)

// nova's types of migration that keep a server as it is. The others are resize and evacuation.
const (
	Live = "live-migration"
	Cold = "migration"
)

// Migration is nova's record of one attempt to move a server.
type Migration struct {
	ID, Server, Type, Status string
	From, To                 string
	CreatedAt                string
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

// Migrations holds each server's latest migration from or to one host. An earlier one that nova never closed no longer matters.
type Migrations map[string]Migration

// ReadMigrations reads a host's migrations. nova keeps them for as long as their servers, and lists the newest first.
// So given an earlier reading, it reads back only as far as that reading's oldest open migration.
func ReadMigrations(ctx context.Context, cloud rest.Cloud, host string, earlier Migrations) (Migrations, error) {
	list := rest.List{Request: Request(http.MethodGet, "os-migrations", nil), Query: url.Values{"host": {host}}, Key: "migrations", Marker: "uuid"}
	list.Timeout = listTimeout
	since := earlier.mayChangeFrom()
	if since != "" {
		list.Query.Set("limit", "100")
	}
	latest := Migrations{}
	err := cloud.Each(ctx, list, func(record gjson.Result) bool {
		text := func(path string) string { return rest.Text(record, path) }
		migration := Migration{
			ID: text("uuid"), Server: text("instance_uuid"), Type: text("migration_type"), Status: text("status"),
			From: text("source_compute"), To: text("dest_compute"), CreatedAt: text("created_at"),
		}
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
