package openstack_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/tests/lab"
)

// everyRole uses each role once, with kolla's variables, in one playbook: starting Ansible costs more than a role does.
const everyRole = `
- hosts: compute
  gather_facts: false
  vars:
    nova_compute_registration_host: "{{ inventory_hostname }}"
    nova_compute_maintenance_host: "{{ inventory_hostname }}"
    service_ks_register_users:
      - {user: "{{ inventory_hostname }}", password: smoke-pw-1, project: admin, role: reader}
      - {user: "{{ inventory_hostname }}", password: smoke-pw-1, project: admin, role: member, state: absent}
  tasks:
    - ansible.builtin.import_role: {name: settle.infra.service_register}
      vars: {service_register_update_password: when_different}
    - ansible.builtin.import_role: {name: settle.infra.nova_compute_registration}
    - ansible.builtin.import_role: {name: settle.infra.nova_compute_maintenance, tasks_from: enter}
    - ansible.builtin.import_role: {name: settle.infra.nova_compute_maintenance, tasks_from: leave}
    - ansible.builtin.assert:
        that:
          - service_register_result.ops | map(attribute='op') | list == ['update_user', 'grant_role', 'revoke_role', 'set_password']
          - nova_compute_maintenance_drain.ops | map(attribute='op') | list == ['disable']
          - nova_compute_maintenance_wait.ready == [inventory_hostname]
          - nova_compute_maintenance_service.ops | map(attribute='op') | list == ['enable']
`

func TestEveryRoleOnEveryAnsible(t *testing.T) {
	t.Parallel()
	hostOf := func(release string) string { return "smoke-" + strings.ReplaceAll(release, ".", "-") }
	var hosts []string
	for release := range lab.Ansibles {
		hosts = append(hosts, hostOf(release))
	}
	c := cloud(t)
	c.AddZone(t, "smoke", hosts...)
	// nova-manage takes seconds to start, so its tables are read once. The hosts are mapped already.
	tables := t.TempDir()
	for _, subcommand := range []string{"list_cells", "list_hosts"} {
		line := slices.Concat(c.Manage(), []string{"cell_v2", subcommand})
		lab.WriteFile(t, filepath.Join(tables, subcommand), lab.Output(t, exec.Command(line[0], line[1:]...)))
	}
	lab.WriteFile(t, filepath.Join(tables, "discover_hosts"), "")

	lab.EachAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		host, docker := hostOf(filepath.Base(t.Name())), newEngine(t, `cat `+lab.ShellWords([]string{tables})+`/"$2"`)
		c.AddUser(t, host, "member")
		output := ansible.Play(t, lab.Playbook{
			Text: everyRole, Inventory: strings.Replace(steadyCell, "{quiet: , absent: }", "{"+host+": }", 1),
			Vars: kollaVars(t).With(docker.vars(), lab.Args{"keystone_internal_url": c.URL}),
		})
		noSecrets(t, output, "smoke-pw-1")
		equal(t, "the user logs in", c.Token(t, host, "smoke-pw-1", "admin") != "", true)
		equal(t, "discoveries", docker.calls(t, "discover_hosts --by-service"), 1)
		equal(t, "the host", c.Service(t, host).Get("status").Str, "enabled")
	})
}
