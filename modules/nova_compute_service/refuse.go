package novacomputeservice

import (
	"fmt"
	"strings"
	"time"

	"settle/pkg/lists"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
)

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
