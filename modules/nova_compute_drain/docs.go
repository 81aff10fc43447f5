package novacomputedrain

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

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
		"Check mode returns what would move in `moved`, and what cannot in `left` and in a warning. It takes account of a flavor's devices, server groups and zones, " +
			"and warns where it cannot be sure. It does not know whether another host has room, whether `target_host` is in the same cell, or what an image or a port asks for. " +
			"It takes an unknown `host` or `target_host` for one that an earlier task starts, and warns.",
	},
	Privileges: ansible.Rights{
		"The role `admin` on any project, with nova's and placement's default policies. nova refuses system scope where it enforces scope.",
		"Without the policy `os_compute_api:os-server-groups:index:all_projects` the drain works, but cannot name a server group that is in the way.",
	},
	Notes: slices.Concat([]string{
		"# Which hosts and servers it takes\nIt needs nova's microversion 2.84 (Ussuri). Before any write, it refuses a host of the ironic, z/VM or LXC driver, whose servers nova cannot migrate.",
		"If a server is being built, deleted, started or moved to the host, the drain waits for up to `server_timeout`, and then looks at it again. On a host that someone else has disabled, it moves the servers and warns. A migration record is stale if nova left it open and is not moving its server, and `left` does not list it.",
		"nova migrates no server that is suspended, rescued, shelved or in ERROR. The drain does not change their state to make them fit; `leave_statuses` lets them stay. nova does not migrate a server live that has encrypted or persistent memory, or a virtual TPM unless its `hw:tpm_secret_security` is `host`. A PCI device or a virtual GPU must be set up as live-migratable. `cold_fallback` covers these servers, unless they are paused or have an accelerator. To start a server with a virtual TPM on its new host, the task's user needs access to the owner's secret in the key manager. Before 2024.1, nova does not say whether a server is pinned to a zone, so the drain says that it may be.",
		"# Migrations\nA migration that outlasts `wait_timeout` or the task goes on in nova. So does one that outlasts `server_timeout`, unless `on_server_timeout` ends it. nova's own limit is 800 seconds for each GiB by default, so `server_timeout` usually comes first. With `force_complete` or `abort`, the time that a migration spends queued does not count, and after either the drain waits for another `server_timeout`, at least 20 seconds. nova refuses `force_complete` for a paused server.",
		"With `max_parallel` above 1, the first live migration must pass nova's pre-checks before the others start. So a fault that is already there breaks only one server.",
		"Before it migrates, the drain waits for a new heartbeat if the disable took 2 seconds or timed out. On a host that was already disabled, it does so if the last heartbeat is more than 12 seconds older than another host's.",
		"# Other drains and other cells\nTwo drains of one host follow the same migrations. If two confirmations of a cold migration reach nova together, nova accepts both and puts the server in ERROR. So a drain confirms at once only what it started, and waits a random 3 to 8 polls before it confirms any other. That makes a clash unlikely, but nova has no lock that could rule it out.",
		"Another cell that is down does not stop a drain. nova then lists no hypervisors, so the drain finds the host's provider in placement by name. It fails with `cell_down` if no provider has the name of the host, or of the hypervisor in its servers and migrations.",
	}, openstack.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "servers_left", Meaning: "The drain has done all that it can, and the host is not empty. It stays disabled. `left` gives a cause for each server."},
		{Name: "server_broken", Meaning: "A server went into ERROR during its move, as it does on any unexpected fault in nova's pre-checks, such as a restart of neutron. The drain saw the moves under way to their end, and started no more. Mend the fault, find out where the server runs, reset its state or reboot it, and run the drain again."},
		{Name: "still_draining", Meaning: "`wait_timeout` passed. The migrations under way go on, and the next run adopts them."},
		{Name: "no_heartbeat", Meaning: "nova calls the service up, but nova-compute seems to have stopped, so a migration would hang and end in ERROR. Start nova-compute, and run the drain again."},
		{Name: "host_enabled", Meaning: "Someone enabled the host during the drain, so it can get new servers. Find out why before you run the drain again."},
		{Name: "stopped", Meaning: "In `left`, and no failure: the server is stopped, and `stopped_servers` is `leave`."},
		{Name: "allowed", Meaning: "In `left`, and no failure: `leave_statuses` or `leave_servers` lets the server stay."},
		{Name: "leaked", Meaning: "In `left`, and no failure: an allocation of a failed or stale migration, of an evacuated server, or one that `allow_leaked_allocations` lets pass. nova frees an evacuated server's when nova-compute next starts. For the others, run `nova-manage placement audit`."},
		{Name: "unconfirmable", Meaning: "In `left`, and no failure: the server has left the host, but its state was reset in `VERIFY_RESIZE`, so its cold migration or resize cannot be confirmed. Remove its old disks and its allocation."},
		{Name: "migration_failed", Meaning: "In `left`: nova took the request and then found no host, rolled back or put the server in ERROR, or the drain aborted the migration. Read `reason`. If nova recorded none, it has the request id to look for in nova's logs."},
		{Name: "refused", Meaning: "In `left`: nova refused to migrate the server, as it does a running one with a virtual TPM. Mend what `reason` names, stop the server, or set `cold_fallback`."},
		{Name: "unmovable", Meaning: "In `left`: nova migrates no server in this state. Resume, unrescue, offload, repair or delete it, or set `leave_statuses`."},
		{Name: "unconfirmed", Meaning: "In `left`: a change of flavor, or a cold migration to this host, is still open. Have its owner confirm or revert it."},
		{Name: "migrating", Meaning: "In `left`: the migration outlasted `server_timeout`, `wait_timeout` or the task, and goes on. Run the drain again, or set `on_server_timeout`."},
		{Name: "busy", Meaning: "In `left`: nova is still doing something else with the server. Run the drain again."},
		{Name: "not_started", Meaning: "In `left`: the drain ended before this server's turn. Run it again."},
		{Name: "allocation", Meaning: "In `left`: placement has an allocation for something that nova does not list on the host, such as a soft-deleted server. Remove what `reason` names, or set `allow_leaked_allocations`."},
		openstack.CellDown, openstack.Unavailable, openstack.Unauthorized, openstack.Forbidden,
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
