package openstackhostwait

import "settle/pkg/ansible"

var docs = ansible.Docs{
	Name: "openstack_host_wait", Group: "openstack", ReadOnly: true,
	Summary: "Wait until compute hosts can take servers",
	Description: []string{
		"Waits until each host's nova-compute has sent a heartbeat during the wait, the host is mapped to a cell, and placement has its provider. " +
			"Options add checks of its status, its availability zone, its neutron agents and its cinder volume services. It changes nothing.",
		"Check mode waits too, except for a host that nova does not know. An earlier task may start that one, so it only gives a warning, and is in `not_ready`.",
		"Each poll lists each kind of record once, for any number of hosts. It rides out refused connections, 429 and 5xx, and logs in again when its token expires.",
		"A failed wait says which checks each host misses. `diagnosis.cause` is one of `hosts_not_ready`, `cell_down`, `api_unavailable`, `unauthorized`, `forbidden` and `request_failed`.",
	},
	Privileges: ansible.Rights{"The role `admin` on any project, with the default policies of nova and placement, and of neutron and cinder if they are checked."},
	Notes: []string{
		"It needs nova's microversion 2.84 (Ussuri).",
		"The heartbeat takes up to nova's `report_interval`, 10 seconds by default, even on a host that is well.",
		"An agent's takes up to 30 seconds by default, and a volume service's 10. An OVN agent's takes up to half of neutron's `agent_down_time`, so give a longer `wait_timeout` than that.",
		"While another cell is down, nova lists no hypervisors. The module then asks for each host's mapping, which needs the policy `os_compute_api:os-hosts:show`, and finds its provider by name.",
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
