package novacomputedrain

import "settle/pkg/ansible"

var docs = ansible.Docs{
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
	Privileges: ansible.Rights{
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
}
