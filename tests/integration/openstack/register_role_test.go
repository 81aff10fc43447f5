package openstack_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// registerPlay uses the role as a kolla service's register.yml does, twice.
const registerPlay = `
- hosts: all
  gather_facts: false
  vars:
    api_ks_services:
      - name: "{{ api }}"
        type: "{{ api }}"
        description: An API
        endpoints:
          - {interface: internal, url: "http://127.0.0.1:1/v3/%(tenant_id)s"}
          - {interface: public, url: "http://127.0.0.1:2", enabled: "{{ 'no' | bool }}"}
    api_ks_users:
      - {project: "{{ api }}", user: "{{ api }}", password: "{{ api_password }}", role: admin}
  tasks:
    - ansible.builtin.import_role: &role
        name: settle.infra.service_register
      vars: &vars
        service_ks_register_auth: "{{ openstack_auth }}"
        service_ks_register_services: "{{ api_ks_services }}"
        service_ks_register_users: "{{ api_ks_users }}"
        service_ks_register_roles: ["{{ api }}"]
        service_register_domains: ["{{ api }}"]
        service_ks_register_user_roles: [{user: "{{ api }}", role: "{{ api }}", system: all}]
    - ansible.builtin.include_role: *role
      vars: *vars
    - ansible.builtin.assert:
        that: service_register_result.ops | map(attribute='op') | list == rerun
`

func TestServiceRegisterRole(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		ansible func(lab.T) lab.Ansible
		vars    lab.Args
	}{
		"today": {lab.CurrentAnsible, kollaVars(t).With(lab.Args{"rerun": []string{"set_password"}, "update_keystone_service_user_passwords": "yes"})},
		"older": {lab.OldestAnsible, olderKollaVars(t, openstacklab.Region).With(lab.Args{"rerun": []string{}})},
		"careful": {lab.CurrentAnsible, kollaVars(t).With(lab.Args{
			"rerun": []string{}, "update_keystone_service_user_passwords": "yes", "service_register_update_password": "when_different",
		})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const password = "0123-api-pw"
			output := test.ansible(t).Play(t, lab.Playbook{
				Text: registerPlay, Flags: []string{"-vvv", "--diff"}, Inventory: localHosts + "\n    api:\n      hosts: {api1: , api2: }\n",
				Vars: test.vars.With(lab.Args{"api": name, "api_password": password}),
			})
			expectRecap(t, output, "changed", "api1")
			contains(t, output, `+    "user `+name+`": "present"`)
			noSecrets(t, output, password)
			equal(t, "endpoints", endpoints(t, name), []string{"RegionOne internal http://127.0.0.1:1/v3/%(tenant_id)s"})
			equal(t, "grants", grants(t, name), 2)
			equal(t, "domains", len(keystone(t).List(t, "domains?name="+name)), 1)
			equal(t, "the user logs in", keystone(t).Token(t, name, password, name) != "", true)
		})
	}
}

const registerOnce = "- {hosts: localhost, gather_facts: false, roles: [settle.infra.service_register], tasks: [{debug: {var: service_register_result}}]}"

func TestServiceRegisterRoleRetriesOnlyAnOutage(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	cloud := keystone(t).Through(t, proxy, lab.Args{"password": "wrong-one"})
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
		Text: registerOnce, Vars: lab.Args{"service_register_cloud": cloud, "service_ks_register_roles": []string{"never"}, "service_ks_register_delay": 0},
	})
	expectRecap(t, output, "failed", "localhost")
	contains(t, output, "Keystone answered 401")
	equal(t, "logins", count(proxy, isLogin), 1)
}

func TestServiceRegisterRoleKeepsAChangeFromBeforeAnOutage(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	cloud := keystone(t).Through(t, proxy)
	// The lost reply is the last write's, so the second try finds nothing to change.
	lose := lab.Once(lab.DropReply, func(r lab.Request) bool { return isWrite(r) && strings.Contains(r.Body, "after-outage") })
	var lost, stalled atomic.Bool
	proxy.Reset(func(r lab.Request) lab.Fault {
		if lost.Load() && !stalled.Swap(true) {
			return lab.Stall
		}
		fault := lose(r)
		lost.CompareAndSwap(false, fault != lab.Pass)
		return fault
	})
	output := lab.OldestAnsible(t).Play(t, lab.Playbook{Text: registerOnce, Vars: lab.Args{
		"service_register_cloud": cloud.With(lab.Args{"api_timeout": 5}), "service_ks_register_roles": []string{"before-outage", "after-outage"}, "service_ks_register_delay": 0,
	}})
	expectRecap(t, output, "changed", "localhost")
	contains(t, output, `"change_applied": true`, `"target": "role before-outage"`, `"outcome": "unknown"`)
	equal(t, "roles", len(keystone(t).List(t, "roles?name=after-outage")), 1)
}

func TestServiceRegisterRoleRepairsUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	updateUser(t, k.AddUser(t, "dormant", "member"), lab.Args{"enabled": false})
	vars := kollaVars(t).With(lab.Args{
		"service_ks_register_users": []lab.Args{{"user": "dormant", "password": "new-pw-1"}}, "update_keystone_service_user_passwords": false,
	})
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{Text: registerOnce, Vars: vars.With(lab.Args{"service_register_repair": "no"})})
	expectRecap(t, output, "failed", "localhost")
	contains(t, output, "the user is disabled")

	lab.CurrentAnsible(t).Play(t, lab.Playbook{Text: registerOnce, Vars: vars})
	equal(t, "the old password works", k.Token(t, "dormant", openstacklab.Password, "admin") != "", false)
	equal(t, "the new password works", k.Token(t, "dormant", "new-pw-1", "admin") != "", true)
}

func TestServiceRegisterRoleComparesPasswordsUnlessKollaSays(t *testing.T) {
	t.Parallel()
	keystone(t).AddUser(t, "stale", "member")
	vars := kollaVars(t).With(lab.Args{"service_ks_register_users": []lab.Args{{"user": "stale", "password": "new-pw-1"}}})
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{Text: registerOnce, Vars: vars})
	expectRecap(t, output, "failed", "localhost")
	contains(t, output, "Keystone refuses the given password", "service_register_update_password: when_different")

	vars["update_keystone_service_user_passwords"] = "no"
	expectRecap(t, lab.CurrentAnsible(t).Play(t, lab.Playbook{Text: registerOnce, Vars: vars}), "changed")
}

func TestKollasAbsentUserOnlyLosesTheRole(t *testing.T) {
	t.Parallel()
	k := keystone(t)
	k.AddUser(t, "demoted", "member")
	item := lab.Args{"user": "demoted", "password": openstacklab.Password, "project": "admin", "role": "member", "state": "absent"}
	play := func(variable string, items ...lab.Args) string {
		vars := kollaVars(t).With(lab.Args{variable: items})
		output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{Text: registerOnce, Vars: vars, Flags: []string{"-vvv"}})
		noSecrets(t, output)
		return output
	}
	expectRecap(t, play("service_ks_register_users", item, item.With(lab.Args{"role": "reader", "state": "present"})), "failed")
	equal(t, "the roles", k.Call(t, http.MethodGet, "role_assignments?include_names=1&user.id="+k.ID(t, "users?name=demoted"), nil).
		Get("role_assignments.#.role.name").Raw, `["reader"]`)

	contains(t, play("service_ks_register_users", lab.Args{"user": "demoted", "state": "absent"}), "To delete the user, move the item to service_register_users")
	equal(t, "users", len(k.List(t, "users?name=demoted")), 1)
	expectRecap(t, play("service_register_users", item), "changed", "localhost")
	equal(t, "users", len(k.List(t, "users?name=demoted")), 0)
}
