package keystoneregister

import "settle/pkg/ansible"

var docs = ansible.Docs{
	Name: "keystone_register", Group: "openstack",
	Summary: "Register services, endpoints, users and roles in Keystone",
	Description: []string{
		"Does in one task and one login what kolla-ansible's `service-ks-register` role does, and takes the same items. " +
			"It creates a missing region, project or role, and writes only what differs.",
		"When an item fails, the task fails and names it, and the items that do not depend on it still go ahead. `ops` shows what was applied.",
		"A request that meets an outage is tried for 15 seconds. After that the task fails with `api_unavailable` in `diagnosis.cause`, unless `outage_retries` allows another try.",
		"Runs may overlap. Keystone lets two services or endpoints be alike, so the module reads again after it creates one, " +
			"and removes its own if another run's wins a fixed tie-break. It never removes a duplicate that it did not make.",
		"The writes are `create_service`, `update_service`, `delete_service`, `create_region`, `create_endpoint`, `update_endpoint`, `delete_endpoint`, " +
			"`delete_duplicate`, `create_domain`, `create_project`, `create_role`, `create_user`, `update_user`, `delete_user`, `grant_role`, `revoke_role` and `set_password`.",
	},
	Privileges: ansible.Rights{"Under Keystone's default policy, the role `admin`, with project or system scope. " +
		"Apart from trying passwords, a run that finds nothing to change, and check mode, only list and read services, endpoints, regions, domains, projects, users, roles and grants."},
	Notes: []string{
		"An absent service stays, with a warning, while another region has endpoints for it. With no region given, its endpoints must all be in one.",
		"An item fails if its service, its domain or its user's project is disabled in Keystone. Without `repair`, it also fails if its user or endpoint is.",
		"Setting a password revokes the user's tokens, even if it is the same one. `update_password: always` does that, and reports a change, on every run.",
		"With `update_password` left out or `when_different`, the module logs in as each existing user. A wrong password counts once in a task towards Keystone's lock-out, " +
			"and a user who is locked out looks like one with a wrong password. The token from that login has no scope, and is revoked at once.",
		"Check mode tries passwords only with `update_password: when_different`. It takes a missing user or domain for one that an earlier task makes, and warns.",
	},
	Examples: `
- name: Register glance
  settle.infra.keystone_register:
    cloud: production
    endpoint_region: RegionOne
    services:
      - name: glance
        type: image
        description: OpenStack Image
        endpoints:
          - {interface: internal, url: "http://192.0.2.10:9292"}
          - {interface: public, url: "https://cloud.example.org:9292"}
    users:
      - {user: glance, password: "{{ glance_keystone_password }}", project: service, role: admin}
    user_roles:
      - {user: glance, role: reader, system: all}

- name: Give heat its domain and that domain's admin, and keep the password current
  settle.infra.keystone_register:
    cloud: production
    domains: [heat_user_domain]
    domain: heat_user_domain
    users:
      - {user: heat_domain_admin, password: "{{ heat_domain_admin_password }}"}
    user_roles:
      - {user: heat_domain_admin, role: admin, domain: heat_user_domain}
    update_password: when_different

- name: Retire a service and its user
  settle.infra.keystone_register:
    cloud: production
    services:
      - {name: cinderv2, type: volumev2, state: absent}
    users:
      - {user: cinderv2, state: absent}
`,
}
