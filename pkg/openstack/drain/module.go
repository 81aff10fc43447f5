// Package drain is the module nova_compute_drain: it disables a compute host and moves its servers to other hosts.
package drain

import "settle/pkg/ansible"

type result struct {
	Moved          []moved `json:"moved" doc:"The servers that moved while the task ran, whoever started their migration. In check mode, those that would."`
	Left           []left  `json:"left" doc:"What the drain did not or could not move, and why."`
	DisabledReason string  `json:"disabled_reason" masked:"true" doc:"The reason that stands on the host's service. It is someone else's if they disabled it first."`
}

type moved struct {
	ID        string `json:"id" doc:"The server's id."`
	Name      string `json:"name" doc:"Its name."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status on the new host."`
	Migration string `json:"migration" doc:"One of live and cold."`
	To        string `json:"to" doc:"The new host. In check mode it is empty, unless it is already chosen."`
}

type left struct {
	ID        string `json:"id" doc:"The server's id, or that of an allocation's consumer."`
	Name      string `json:"name" doc:"The server's name. Empty for an allocation that is no server's."`
	ProjectID string `json:"project_id" doc:"Its project."`
	Status    string `json:"status" doc:"Its status."`
	Cause     string `json:"cause" doc:"One of stopped, allowed, leaked and unconfirmable, which are no failure, or of migration_failed, refused, unmovable, unconfirmed, migrating, busy, not_started and allocation."`
	Reason    string `json:"reason" masked:"true" doc:"Why, in nova's own words where it gives any."`
}

// Module is nova_compute_drain.
var Module = ansible.Define(ansible.Docs{
	Name: "nova_compute_drain", Group: "openstack",
	Summary: "Disable a compute host and move its servers to other hosts",
	Description: []string{
		"Disables the host's nova-compute service, migrates running and paused servers live, and migrates and confirms stopped ones. " +
			"Every server keeps its power state. A service that is already disabled keeps its reason, unless nova itself wrote that (`AUTO: `).",
		"It follows each migration to its end. It adopts the migrations that are under way, so it is safe to run again after an interruption. " +
			"It confirms only cold migrations off this host, and never a change of flavor.",
		"It succeeds when the host has no servers, no migrations under way and no allocations in placement, apart from what the options let stay. " +
			"A stale migration record, and the allocation of a failed migration or an evacuated server, only cause a warning.",
		"If a server cannot move, the others still do, and the task then fails. If one goes into ERROR, the drain starts no more migrations. " +
			"The host stays disabled.",
		"A failed drain has one of these in `diagnosis.cause`: `servers_left`, `server_broken`, `still_draining` (at `wait_timeout`), `no_heartbeat`, " +
			"`host_enabled` (by someone else, during the drain), `cell_down`, `api_unavailable`, `unauthorized`, `forbidden` or `request_failed`.",
		"Check mode returns what would move in `moved`, and what cannot in `left` and in a warning. It takes account of devices, server groups and zones, " +
			"but not of capacity or cells. It takes an unknown `host` or `target_host` for one that an earlier task starts, and warns.",
	},
	Privileges: []string{
		"The role `admin` on any project, with nova's and placement's default policies. nova refuses system scope where it enforces scope.",
		"Without the policy `os_compute_api:os-server-groups:index:all_projects` the drain works, but cannot name a server group that is in the way.",
	},
	Notes: []string{
		"It needs nova's microversion 2.84 (Ussuri).",
		"A migration that outlasts `wait_timeout` or the task goes on in nova. So does one that outlasts `server_timeout`, unless `on_server_timeout` ends it.",
		"nova migrates no server that is suspended, rescued, shelved or in ERROR. The drain does not change their state to make them fit; " +
			"`leave_statuses` lets them stay.",
		"It refuses a host of the ironic, z/VM or LXC driver, whose servers nova cannot migrate.",
	},
	Examples: `
- name: Empty this hypervisor, two servers at a time
  settle.infra.nova_compute_drain:
    cloud: production
    host: "{{ ansible_facts.nodename }}"
    reason: Kernel update
    max_parallel: 2
  delegate_to: localhost

- name: Move only the running servers, all to one spare host
  settle.infra.nova_compute_drain:
    cloud: production
    host: compute7
    target_host: spare1
    stopped_servers: leave

- name: Drain unattended, and restart the servers that cannot move live
  settle.infra.nova_compute_drain:
    cloud: production
    host: compute7
    leave_statuses: [SUSPENDED, SHELVED]
    on_server_timeout: force_complete
    max_attempts: 2
    cold_fallback: if_refused
`,
}, run)
