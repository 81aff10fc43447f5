package openstack_test

import (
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
			equal(t, "the user logs in", keystone(t).Token(t, name, password, name) != "", true)
		})
	}
}

func TestServiceRegisterRoleRetriesOnlyAnOutage(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	cloud := keystone(t).Through(t, proxy, lab.Args{"password": "wrong-one"})
	const outage = 6
	proxy.Reset(func(r lab.Request) lab.Fault {
		if r.Number < outage {
			return lab.HTMLPage
		}
		return lab.Pass
	})
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
		Text: "- {hosts: localhost, gather_facts: false, roles: [settle.infra.service_register]}",
		Vars: lab.Args{
			"service_register_cloud":    cloud,
			"service_ks_register_roles": []string{"never"}, "service_ks_register_delay": 0,
		},
	})
	expectRecap(t, output, "failed", "localhost")
	contains(t, output, "Keystone answered 401")
	equal(t, "logins", count(proxy, isLogin), outage+1)
}
