package openstack_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// rollingReboot is the example playbook without its reboot, since every host here is this machine.
func rollingReboot(vars lab.Args, hosts ...string) lab.Playbook {
	return lab.Playbook{
		Path: rebootExample, Flags: []string{"--skip-tags", "reboot", "-vvv"},
		Inventory: computeGroup(hosts...), Vars: vars,
	}
}

func computeGroup(hosts ...string) string {
	return "compute: {vars: {ansible_connection: local, nova_compute_maintenance_host: '{{ inventory_hostname }}'}, hosts: {" +
		strings.Join(hosts, ": , ") + ": }}"
}

func TestRollingRebootInAKollaCloud(t *testing.T) {
	t.Parallel()
	z, proxy, certificates := newZone(t, "rolling", "rolling-broken"), lab.NewProxy(t), t.TempDir()
	server := z.boot("a")
	z.Compute(t, http.MethodPut, "os-services/disable-log-reason", lab.Args{"host": "rolling-broken", "binary": "nova-compute", "disabled_reason": "Bad DIMM"})
	lab.WriteFile(t, filepath.Join(certificates, "ca", "root.crt"), lab.ReadFile(t, proxy.CA.CertFile))
	kolla := lab.Args{
		"keystone_internal_url": z.Through(t, proxy)["auth"].(lab.Args)["auth_url"], "keystone_admin_password": openstacklab.Password,
		"openstack_auth_cloud": "only-in-the-toolbox", "openstack_auth": lab.Args{"password": openstacklab.Password}, "openstack_region_name": openstacklab.Region,
		"kolla_copy_ca_into_containers": "yes", "kolla_certificates_dir": certificates, "openstack_cacert": "/only/in/containers.crt",
	}

	output := lab.CurrentAnsible(t).Play(t, rollingReboot(kolla, z.source, "rolling-broken", z.target))
	noSecrets(t, output)
	contains(t, output, "rolling-broken stays disabled, since someone else disabled it with the reason: Bad DIMM")
	expectRecap(t, output, "changed", z.source, z.target)
	equal(t, "the server's migrations", z.Migrations(t, server), []string{"completed", "completed"})
	for host, want := range map[string]string{z.source: `["enabled",null]`, z.target: `["enabled",null]`, "rolling-broken": `["disabled","Bad DIMM"]`} {
		equal(t, host, z.Service(t, host).Get("[status,disabled_reason]").Raw, want)
	}

	output, _ = lab.CurrentAnsible(t).Try(t, rollingReboot(kolla.With(lab.Args{"kolla_copy_ca_into_containers": "no"}), z.source))
	contains(t, output, "cannot read nova_compute_maintenance_ca_cert")
	expectRecap(t, output, "failed", z.source)
}

func TestRollingRebootStopsAtTheFirstBadHost(t *testing.T) {
	t.Parallel()
	z := newZone(t, "halt", "halt-silent")
	z.StopHost(t, "halt-silent")
	z.Act(t, z.boot("a"), lab.Args{"suspend": nil}, "SUSPENDED")
	vars := lab.Args{"cloud": z.Connection(), "nova_compute_maintenance_return_timeout": 2}
	for host, message := range map[string]string{z.source: "is not drained", "halt-silent": "cannot pass the check heartbeat"} {
		output, _ := lab.OldestAnsible(t).Try(t, rollingReboot(vars, host, z.target))
		contains(t, output, message)
		noSecrets(t, output)
		expectRecap(t, output, "failed", host)
		equal(t, "the bad host's reason", z.Service(t, host).Get("disabled_reason").Str, defaultReason)
		equal(t, "the next host was touched", strings.Contains(output, "["+z.target), false)
	}
}

func TestTheRoleTakesItsAgentFromKolla(t *testing.T) {
	t.Parallel()
	lab.OldestAnsible(t).Play(t, lab.Playbook{
		Inventory: `
all:
  vars: {ansible_connection: local}
  hosts:
    no-kolla: {want: []}
    own-choice: {neutron_plugin_agent: ovn, nova_compute_maintenance_neutron_agents: [], want: []}
    ovn: {neutron_plugin_agent: ovn, want: [ovn-controller]}
    bridge: {neutron_plugin_agent: linuxbridge, want: [neutron-linuxbridge-agent]}
    vendor: {neutron_plugin_agent: vmware_nsxp, want: []}
    commented-out: {kolla_internal_vip_address: 127.0.0.1, want: [neutron-openvswitch-agent]}
    no-neutron: {neutron_plugin_agent: openvswitch, enable_neutron: "no", want: []}`,
		Text: `
- hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.import_role: {name: settle.infra.nova_compute_maintenance, tasks_from: leave}
      when: false
    - ansible.builtin.assert: {that: nova_compute_maintenance_neutron_agents == want}`,
	})
}

func TestTheRolePassesOnEveryChoiceOfTheDrain(t *testing.T) {
	t.Parallel()
	model := openstacklab.NewModel(t, 2)
	choices := lab.Args{
		"leave_statuses": []string{"SUSPENDED"}, "leave_servers": []string{"db1"}, "allow_leaked_allocations": true,
		"cold_fallback": "if_refused", "on_server_timeout": "abort", "max_attempts": 3,
	}
	vars := lab.Args{"cloud": model.Connection, "host": model.Hosts[0]}
	for option, value := range choices {
		vars["nova_compute_maintenance_"+option] = value
	}
	output := lab.KollaAnsible(t).Play(t, lab.Playbook{Path: "settle.infra.openstack_drain_host", Vars: vars, Flags: []string{"-vvv"}})
	_, drain, _ := strings.Cut(strings.Join(strings.Fields(output), ""), `"module_args":`)
	for option, value := range choices {
		contains(t, drain, `"`+option+`":`+lab.JSON(t, value))
	}
}
