package novacomputeservice

import (
	"context"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"settle/pkg/openstack"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/web"
)

func (r remover) readHoldings(ctx context.Context) (has holdings, err error) {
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
	has.service = &service
	if has.migrations, err = r.readMigrations(ctx); err != nil {
		return has, err
	}
	if has.servers, err = nova.ServersOn(ctx, r.cloud, r.want.Host); err != nil {
		return has, err
	}
	if has.aggregates, err = r.readAggregates(ctx); err != nil {
		return has, err
	}
	has.hypervisors, err = nova.NodesOf(ctx, r.cloud, r.services, r.want.Host)
	return has, err
}

func (r remover) readMigrations(ctx context.Context) ([]openMigration, error) {
	migrations, err := nova.OpenMigrations(ctx, r.cloud, r.want.Host)
	if err != nil {
		return nil, err
	}
	var open []openMigration
	for _, migration := range migrations {
		server, err := nova.GetServer(ctx, r.cloud, migration.Server)
		if err != nil {
			return nil, err
		}
		open = append(open, openMigration{migration, server})
	}
	return open, nil
}

// readAggregates is only for the report, so a user who may not read them can still remove a host.
func (r remover) readAggregates(ctx context.Context) ([]string, error) {
	names, err := nova.AggregatesOf(ctx, r.cloud, r.want.Host)
	if web.Status(err) == http.StatusForbidden {
		r.run.Warn("nova takes the host out of any aggregates. To name them, this user needs the policy os_compute_api:os-aggregates:index.")
		return nil, nil
	}
	return names, err
}

// readAgents finds none in a cloud that has no neutron.
func (r remover) readAgents(ctx context.Context) ([]neutron.Agent, error) {
	if _, missing := r.cloud.Endpoint(ctx, openstack.Network); missing != nil {
		token, err := r.cloud.Login(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(token.Catalog, func(entry tokens.CatalogEntry) bool { return entry.Type == openstack.Network.Type }) {
			r.run.Warn("The catalog has no neutron, so no agents are removed.")
			return nil, nil
		}
	}
	return neutron.Agents(ctx, r.cloud, r.want.Host)
}
