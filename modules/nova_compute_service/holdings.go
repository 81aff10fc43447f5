package novacomputeservice

import (
	"context"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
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
