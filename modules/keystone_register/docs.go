package keystoneregister

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

var docs = ansible.Docs{
	Name: "keystone_register", Group: "openstack",
	Summary: "Register services, endpoints, users and roles in Keystone",
	Description: []string{
		"Does in one task and one login what kolla-ansible's `service-ks-register` role does, and takes the same items. " +
			"It creates a missing region, project or role, and writes only what differs.",
		"When an item fails, the task fails and names it, and the items that do not depend on it still go ahead. `ops` shows what was applied.",
		"A request that meets an outage is tried for 15 seconds. After that the task fails with `api_unavailable` in `diagnosis.cause`, unless `outage_retries` allows another try.",
		"Runs may overlap. Keystone lets two services or endpoints be alike, so the module reads again after it creates one, " +
			"and removes its own if another run's is the one to stay. It never removes a duplicate that it did not make.",
		"The writes are `create_service`, `update_service`, `delete_service`, `create_region`, `create_endpoint`, `update_endpoint`, `delete_endpoint`, " +
			"`delete_duplicate`, `create_domain`, `create_project`, `create_role`, `create_user`, `update_user`, `delete_user`, `grant_role`, `revoke_role` and `set_password`.",
	},
	Privileges: ansible.Rights{"Under Keystone's default policy, the role `admin`, with project or system scope. " +
		"Apart from trying passwords, a run that finds nothing to change, and check mode, only list and read services, endpoints, regions, domains, projects, users, roles and grants."},
	Notes: slices.Concat([]string{
		"# Absent and disabled records\nAn absent service stays, with a warning that names the regions, while another region has endpoints for it. If neither the task nor the cloud names a region, its endpoints must all be in one.",
		"A disabled user cannot log in, and no catalog lists a disabled service or endpoint. So an item fails before any of its writes, in check mode too, if its service, its domain or its user's project is disabled. Without `repair`, it also fails if its user or endpoint is. With `repair`, a disabled user whose item has no password keeps the old one.",
		"# Passwords\nSetting a password revokes the user's tokens, even if it is the same one. `update_password: always` does that, and reports a change, on every run.",
		"To try a password, the module logs in as that user, which costs Keystone one hash. It tries up to four at once, and skips the password that the task itself has just logged in with. The login has no scope, so it needs no role. Its token is revoked at once, and is never kept. A wrong password counts once in a task towards a lock-out, even if the task tries again after an outage.",
		"Keystone answers a user who is locked out as it does a wrong password. With `update_password` left out, such a user's item fails, as does one whose password has expired. `when_different` sets the password of both, which ends the lock-out. If Keystone then refuses it again, as under `change_password_upon_first_use`, the item fails. The right password of a user who needs a second factor counts as right. If a try gets a 5xx or no reply, or Keystone takes no passwords, the item fails and nothing is set.",
		"Check mode tries passwords only with `update_password: when_different`. With the option left out, it warns that it did not compare them. It takes a missing user or domain for one that an earlier task makes, plans the item, and warns.",
		"# Duplicates\nOf two duplicates, the one with the lowest id stays, except that a service with endpoints beats one without. A run never removes a service in which it sees endpoints. The other run may have finished without seeing the duplicate, so if both are still there after about two seconds, a run removes its own even if that has the lowest id. A run that made and removed a duplicate reports `changed`. A run can leave a duplicate if it is killed just after a create, or loses the create's reply during a race. Later runs warn of the duplicate, and keep its URL current.",
	}, openstack.ConnectionNotes),
	Causes: []ansible.Cause{openstack.Unavailable, openstack.Unauthorized, openstack.Forbidden},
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
