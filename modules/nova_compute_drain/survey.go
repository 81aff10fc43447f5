package novacomputedrain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
)

// host is the compute host, and the way to read it.
type host struct {
	cloud *openstack.Client
	name  string
	nodes []nova.Node
}

// survey is all that is read before the first write.
type survey struct {
	host
	snapshot
	services []nova.Service
	own      nova.Service
	// steps ends with those of the stray allocations.
	steps []step
}

func surveyHost(ctx context.Context, cloud *openstack.Client, want *options) (s survey, err error) {
	s.host = host{cloud: cloud, name: want.Host}
	if s.services, err = nova.ComputeServices(ctx, cloud); err != nil {
		return s, err
	}
	if s.own, err = nova.Find(s.services, want.Host); err != nil {
		return s, err
	}
	migrations, err := nova.ReadMigrations(ctx, cloud, want.Host, nil)
	if err != nil {
		return s, err
	}
	if s.snapshot, err = s.readSnapshot(ctx, migrations); err != nil {
		return s, err
	}
	if s.nodes, err = nova.NodesOf(ctx, cloud, s.services, want.Host, s.nodeNames()...); err != nil {
		return s, err
	}
	s.steps = planSteps(want, s.snapshot)
	strays, err := s.strays(ctx, want, s.steps)
	s.steps = append(s.steps, strays...)
	return s, err
}

func (s survey) scheduler(want *options) *evidence.Scheduler {
	return &evidence.Scheduler{Cloud: s.cloud, Own: s.own, TargetHost: want.TargetHost, Services: s.services}
}

// readSnapshot reads the servers that go with the migrations.
func (h host) readSnapshot(ctx context.Context, migrations nova.Migrations) (seen snapshot, err error) {
	seen.migrations = migrations
	if seen.servers, err = nova.ServersOn(ctx, h.cloud, h.name); err != nil {
		return seen, err
	}
	elsewhere := maps.Clone(migrations)
	for _, server := range seen.servers {
		delete(elsewhere, server.ID)
	}
	maps.DeleteFunc(elsewhere, func(_ string, m nova.Migration) bool { return !m.Open() })
	for _, id := range slices.Sorted(maps.Keys(elsewhere)) {
		away, err := h.readAway(ctx, elsewhere[id])
		if err != nil {
			return seen, err
		}
		if away.migration.Open() && !away.server.Deleted {
			seen.away = append(seen.away, away)
		}
	}
	return seen, nil
}

// readAway reads the record again after its server, so that one which has just been closed does not look stale.
func (h host) readAway(ctx context.Context, migration nova.Migration) (awayServer, error) {
	server, err := nova.GetServer(ctx, h.cloud, migration.Server)
	if err != nil {
		return awayServer{}, err
	}
	latest, err := nova.LatestMigration(ctx, h.cloud, migration.Server)
	if latest.ID == migration.ID {
		migration = latest
	}
	return awayServer{server, migration, latest.ID != "" && latest.ID != migration.ID}, err
}

// nodeNames gives the names that the servers and migrations have for the host's hypervisors.
func (s survey) nodeNames() []string {
	names := lists.Map(s.servers, func(server nova.Server) string { return server.Node })
	for _, migration := range s.migrations {
		if migration.From == s.name {
			names = append(names, migration.FromNode)
		}
		if migration.To == s.name {
			names = append(names, migration.ToNode)
		}
	}
	return names
}

// checkDriver refuses a host whose driver has no live migration. nova would put each server in ERROR on finding that out.
func checkDriver(found survey) error {
	for _, node := range found.nodes {
		if slices.Contains([]string{"ironic", "zvm", "lxc"}, strings.ToLower(node.Type)) {
			return fmt.Errorf("%s has a hypervisor of the type %s, whose servers nova cannot migrate; to only disable it, use nova_compute_service",
				found.name, node.Type)
		}
	}
	return nil
}

// checkNames refuses a name in leave_servers that would also leave another project's server behind.
func checkNames(want *options, servers []nova.Server) error {
	for _, name := range want.LeaveServers {
		named := lists.Keep(servers, func(server nova.Server) bool { return server.Name == name })
		if ids := lists.Map(named, func(server nova.Server) string { return server.ID }); len(ids) > 1 {
			return fmt.Errorf("leave_servers: several servers on %s are named %q; give ids instead, from %s", want.Host, name, phrase.List(ids))
		}
	}
	return nil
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
