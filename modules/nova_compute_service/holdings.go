package novacomputeservice

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// holdings is what a host still has in the cloud.
type holdings struct {
	// service is nil once it is deleted.
	service    *nova.Service
	servers    []nova.Server
	migrations []openMigration
	aggregates []string
	agents     []neutron.Agent
}

// openMigration is a record for which nova refuses to delete the service. Its server may be on any host.
type openMigration struct {
	nova.Migration
	server nova.Server
}

func (r *remover) readHoldings(ctx context.Context) (has holdings, err error) {
	if r.services, err = r.readServices(ctx); err != nil {
		return has, err
	}
	// The check at the end needs placement, so its absence from the catalog must show before any write.
	if _, err := r.cloud.Endpoint(ctx, openstack.Placement); err != nil {
		return has, err
	}
	if has.agents, err = r.readAgents(ctx); err != nil || !nova.HasHost(r.services, r.want.Host) {
		return has, err
	}
	service, err := nova.Find(r.services, r.want.Host)
	if err != nil {
		return has, err
	}
	has.service, r.out.Service, r.out.Zone = &service, &service, service.Zone
	if has.migrations, err = r.readMigrations(ctx); err != nil {
		return has, err
	}
	if has.servers, err = nova.ServersOn(ctx, r.cloud, r.want.Host); err != nil {
		return has, err
	}
	if has.aggregates, err = r.readAggregates(ctx); err != nil {
		return has, err
	}
	r.out.Aggregates = has.aggregates
	r.hypervisors, err = nova.NodesOf(ctx, r.cloud, r.services, r.want.Host)
	return has, err
}

// readMigrations gives every open record, also one that a newer migration of its server hides.
func (r *remover) readMigrations(ctx context.Context) ([]openMigration, error) {
	migrations, err := nova.MigrationHistory(ctx, r.cloud, r.want.Host)
	if err != nil {
		return nil, err
	}
	var open []openMigration
	for _, migration := range lists.Keep(migrations, nova.Migration.Open) {
		server, err := nova.GetServer(ctx, r.cloud, migration.Server)
		if err != nil {
			return nil, err
		}
		open = append(open, openMigration{migration, server})
	}
	return open, nil
}

// readAggregates is only for the report, so a user who may not read them can still remove a host.
func (r *remover) readAggregates(ctx context.Context) (names []string, err error) {
	err = r.cloud.List(ctx, openstack.List{Request: nova.Get("os-aggregates"), Key: "aggregates"}, func(record gjson.Result) bool {
		if slices.ContainsFunc(record.Get("hosts").Array(), func(member gjson.Result) bool { return member.Str == r.want.Host }) {
			names = append(names, openstack.Text(record, "name"))
		}
		return true
	})
	slices.Sort(names)
	if web.Status(err) == http.StatusForbidden {
		r.cloud.Run.Warn("nova takes the host out of any aggregates. To name them, this user needs the policy os_compute_api:os-aggregates:index.")
		return nil, nil
	}
	return names, err
}

// readAgents finds none in a cloud that has no neutron.
func (r *remover) readAgents(ctx context.Context) ([]neutron.Agent, error) {
	if _, missing := r.cloud.Endpoint(ctx, openstack.Network); missing != nil {
		token, err := r.cloud.Login(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(token.Catalog, func(entry tokens.CatalogEntry) bool { return entry.Type == openstack.Network.Type }) {
			r.cloud.Run.Warn("The catalog has no neutron, so no agents are removed.")
			return nil, nil
		}
	}
	return neutron.Agents(ctx, r.cloud, r.want.Host)
}

// refuseRemoval gives every reason why the host must not be removed yet, or nil.
func refuseRemoval(want *options, has holdings, now time.Time) error {
	var reasons, migrating, stale, alive []string
	if has.service != nil && has.service.State == "up" {
		reasons = append(reasons, "its service is up; stop nova-compute, and wait until nova calls it down")
	}
	for _, migration := range has.migrations {
		text := migration.Describe(now) + " of the server " + migration.server.Label()
		if migration.Stale(migration.server) {
			stale = append(stale, text)
		} else {
			migrating = append(migrating, text)
		}
	}
	for _, agent := range has.agents {
		if agent.Alive && !want.Force {
			alive = append(alive, agent.Binary)
		}
	}
	note := func(format string, names []string) {
		if len(names) > 0 {
			reasons = append(reasons, fmt.Sprintf(format, phrase.List(names)))
		}
	}
	note("it has the servers %s; drain or evacuate it first", lists.Map(has.servers, nova.Server.Label))
	note("it has open migrations: %s; let them end, and confirm or revert those that are finished", migrating)
	note("it has open migrations that are stale, since they move nothing: %s. nova keeps the service while they are open, and has no call "+
		"that closes them; set their status to error in the table migrations of the cell's database", stale)
	note("its neutron agents %s are alive, and may be serving routers or networks; stop them and wait until neutron calls them dead, or set force", alive)
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot be removed: %s", want.Host, strings.Join(reasons, ". Also, "))
}

// refuseMisnamed refuses to call a host removed while nova has a stopped service that differs from its name only in
// letter case, or in having or lacking a domain. A namesake that is up may be the host under its new name.
func refuseMisnamed(host string, services []nova.Service) error {
	wanted := strings.ToLower(host)
	for _, service := range services {
		name := strings.ToLower(service.Host)
		if service.State == "down" && (name == wanted || nova.ShortName(name) == wanted || name == nova.ShortName(wanted)) {
			return fmt.Errorf("nova has no service on %q, but has one that is down on %s. Names must match exactly; to remove that one, give host: %[2]s",
				host, service.Host)
		}
	}
	return nil
}
