package novacomputeservice

import (
	"fmt"
	"strings"
	"time"

	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/phrase"
)

// planStatus gives the service as it should be, and a warning if someone else's disable stands in the way.
func planStatus(want *options, service nova.Service) (_ nova.Service, warning string) {
	if service.Disabled() && !service.DisabledByNova() && service.DisabledReason != want.Reason && !want.Force {
		return service, fmt.Sprintf("The host stays disabled %s. This task's reason is %q, so the disable is someone else's; force overrides it.",
			service.WhyDisabled(), want.Reason)
	}
	service.Status, service.DisabledReason = want.State, ""
	if service.Disabled() {
		service.DisabledReason = want.Reason
	}
	return service, ""
}

// doubtAboutEnabled says why a host may take no servers although the task leaves it enabled, or is "".
func doubtAboutEnabled(service nova.Service) string {
	switch {
	case service.ForcedDown:
		return "The service is forced down, so the host takes no servers. Once nova-compute runs, end that with: openstack compute service set --up"
	case service.State == "down":
		return "The service is down, so the host takes no servers until nova-compute runs."
	case service.DisabledByNova():
		return fmt.Sprintf("nova itself had disabled the host %s, and will again if libvirt still fails.", service.WhyDisabled())
	}
	return ""
}

func refuseToEnable(want *options, service nova.Service) error {
	return fmt.Errorf("%s stays disabled %s. This task's reason is %q, so the disable is someone else's; give force: true to undo it",
		want.Host, service.WhyDisabled(), want.Reason)
}

// holdings is what a host still has in the cloud.
type holdings struct {
	// service is nil once it is deleted.
	service     *nova.Service
	servers     []nova.Server
	migrations  []openMigration
	hypervisors []nova.Node
	aggregates  []string
	agents      []neutron.Agent
}

// openMigration is a record for which nova refuses to delete the service. Its server may be on any host.
type openMigration struct {
	nova.Migration
	server nova.Server
}

// refuseRemoval gives every reason why the host must not be removed yet, or nil.
func refuseRemoval(want *options, has holdings, now time.Time) error {
	var reasons, servers, migrating, stale, alive []string
	if has.service != nil && has.service.State == "up" {
		reasons = append(reasons, "its service is up; stop nova-compute, and wait until nova calls it down")
	}
	for _, server := range has.servers {
		servers = append(servers, server.Label())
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
	note("it has the servers %s; drain or evacuate it first", servers)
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

// mayBelongTo reports that a provider has a host's name, with or without a domain.
// Once the service is deleted, nothing else links the two.
func mayBelongTo(host string, provider placement.Provider) bool {
	return provider.Name == host || nova.ShortName(provider.Name) == host || provider.Name == nova.ShortName(host)
}
