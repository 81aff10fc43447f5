package openstackhostwait

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

var docs = ansible.Docs{
	Name: "openstack_host_wait", Group: "openstack", ReadOnly: true,
	Summary: "Wait until compute hosts can take servers",
	Description: []string{
		"Waits until each host's nova-compute has sent a heartbeat during the wait, the host is mapped to a cell, and placement has its provider. " +
			"Options add checks of its status, its availability zone, its neutron agents and its cinder volume services. It changes nothing.",
		"Check mode waits too, except for a host that nova does not know. An earlier task may start that one, so it only gives a warning, and is in `not_ready`.",
		"Each poll lists each kind of record once, for any number of hosts. It rides out refused connections, 429 and 5xx, and logs in again when its token expires.",
		"A failed wait says in `not_ready` which checks each host misses.",
	},
	Privileges: ansible.Rights{
		"The role `admin` on any project, with the default policies of nova and placement, and of neutron and cinder if they are checked.",
		"While another cell is down, the policy `os_compute_api:os-hosts:show`, to ask for each host's mapping.",
	},
	Notes: slices.Concat([]string{
		"It needs nova's microversion 2.84 (Ussuri).",
		"The heartbeat takes up to nova's `report_interval`, 10 seconds by default, even on a host that is well. An agent's takes up to 30 seconds by default, and a volume service's 10. An OVN agent's takes up to half of neutron's `agent_down_time`, so give a longer `wait_timeout` than that.",
		"While another cell is down, nova lists no hypervisors. The module then asks for each host's mapping, and finds its provider by name.",
	}, openstack.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "hosts_not_ready", Meaning: "Some hosts still miss a check at the deadline. `not_ready` lists the checks of each, and what was found."},
		{Name: "registered", Meaning: "In `not_ready.checks`: nova has no nova-compute service of exactly that name. Check the name, and that nova-compute runs."},
		{Name: "cell", Meaning: "In `not_ready.checks`: nova cannot read the host's cell, or another cell is down and no provider is named after the host. Bring that cell's database back."},
		{Name: "heartbeat", Meaning: "In `not_ready.checks`: the service's `updated_at` did not advance during the wait, other than by a change of its status. Check that nova-compute runs."},
		{Name: "mapped", Meaning: "In `not_ready.checks`: nova does not list the host's hypervisor. Run `nova-manage cell_v2 discover_hosts --by-service`."},
		{Name: "provider", Meaning: "In `not_ready.checks`: placement has no provider for the host's hypervisor. Read nova-compute's log."},
		{Name: "enabled", Meaning: "In `not_ready.checks`: the task asks for `enabled`, and the service is disabled. `nova_compute_service` enables it."},
		{Name: "availability_zone", Meaning: "In `not_ready.checks`: the host is in another zone than the task gives. Add it to an aggregate of that zone."},
		{Name: "neutron_agents", Meaning: "In `not_ready.checks`: a named agent is missing, dead or disabled on the host, or its `heartbeat_timestamp` did not advance during the wait. Check that agent."},
		{Name: "cinder_volume", Meaning: "In `not_ready.checks`: the host has no enabled volume service, or an enabled one is down or sent no heartbeat during the wait. A service with a shared `backend_host` belongs to no host."},
		openstack.CellDown, openstack.Unavailable, openstack.Unauthorized, openstack.Forbidden,
	},
	Examples: `
- name: Wait until the rebooted host is back, with its network agent
  settle.infra.openstack_host_wait:
    cloud: production
    hosts: ["{{ ansible_facts.nodename }}"]
    neutron_agents: [neutron-openvswitch-agent]
  delegate_to: localhost

- name: Check a new rack before it gets customers
  settle.infra.openstack_host_wait:
    cloud: production
    hosts: "{{ groups.rack7 }}"
    enabled: true
    availability_zone: east
    cinder_volume: true
    wait_timeout: 60
`,
}
