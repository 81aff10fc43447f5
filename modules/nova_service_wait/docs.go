package novaservicewait

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

var docs = ansible.Docs{
	Name: "nova_service_wait", Group: "openstack", ReadOnly: true,
	Summary: "Wait until nova lists a service on each of some hosts",
	Description: []string{
		"Logs in once and polls nova's list of services, with one request per poll for any number of hosts. It changes nothing.",
		"Check mode waits too, but with `fail_on_missing` not for a host that has no record. An earlier task may start its service, so it only gives a warning, and is in `missing`.",
		"It rides out refused connections, 429 and 5xx from Keystone and nova, and logs in again when its token expires. " +
			"A refused login, a 403 or an untrusted certificate ends it at once.",
	},
	Privileges: ansible.Rights{"The policy `os_compute_api:os-services:list`. By default that is the role `admin` on any project; system scope is refused where nova enforces scope."},
	Notes: slices.Concat([]string{
		"A host in a cell whose database does not answer is not counted. nova names such a host only if it is already mapped, and only from microversion 2.69 (Stein).",
		"When a cell's database hangs, nova takes 60 seconds over each list. A shorter `wait_timeout` or `api_timeout` then ends in `api_unavailable`, and not in `cell_down`.",
		"nova calls a new record `up` before its first heartbeat. `require: up` also wants `updated_at`, which a heartbeat sets. Any other change to a new record sets it too, and then the record counts until nova's `service_down_time` has passed.",
		"A stopped process stays `up` for `service_down_time`, 60 seconds by default. After a restart use `require: heartbeat`, which waits until `updated_at` advances with no other change to the record. That takes up to nova's `report_interval`, 10 seconds by default.",
	}, openstack.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "hosts_missing", Meaning: "At the deadline nova lists no such service on some hosts. Check that it runs there, and see `near_misses` for a name that differs only in letter case or domain."},
		{Name: "services_down", Meaning: "Every host has a record, but at the deadline some send no heartbeat, which `require` asks for. Read the service's log on those hosts."},
		openstack.CellDown, openstack.Unavailable, openstack.Unauthorized, openstack.Forbidden,
	},
	Examples: `
- name: Wait for the compute hosts of this play
  settle.infra.nova_service_wait:
    cloud: production
    hosts: "{{ ansible_play_batch | map('extract', hostvars, ['ansible_facts', 'nodename']) }}"
  run_once: true
  delegate_to: localhost

- name: See which schedulers send heartbeats, without failing
  settle.infra.nova_service_wait:
    cloud: production
    hosts: [control1, control2, control3]
    binary: nova-scheduler
    require: up
    wait_timeout: 30
    fail_on_missing: false
  register: schedulers
`,
}
