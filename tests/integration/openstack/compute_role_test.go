package openstack_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// lenientRegion has a nova-api that does not enforce token scope, as by default before 2023.1.
var lenientRegion = lab.Shared(func(t lab.T) string {
	nova(t).StartAPI(t, nova(t).AddRegion(t, "Lenient"), false)
	return "Lenient"
})

// kollaVars are the variables of today's kolla-ansible.
func kollaVars(t *testing.T) lab.Args {
	return lab.Args{
		"keystone_internal_url": keystone(t).URL, "keystone_admin_user": "admin", "keystone_admin_password": openstacklab.Password,
		"keystone_admin_project": "admin", "default_user_domain_name": "Default", "default_project_domain_name": "Default",
		"openstack_auth":      lab.Args{"password": "{{ keystone_admin_password }}"},
		"openstack_interface": "internal", "openstack_region_name": openstacklab.Region, "openstack_cacert": "",
	}
}

// olderKollaVars hold system-scoped credentials.
func olderKollaVars(t *testing.T, region string) lab.Args {
	return lab.Args{"openstack_auth": keystone(t).SystemAuth(), "openstack_interface": "internal", "openstack_region_name": region, "openstack_cacert": ""}
}

// localHosts starts an inventory. Its engine keeps a test that reaches discovery by mistake away from a real docker.
const localHosts = `
all:
  vars:
    ansible_connection: local
    ansible_python_interpreter: /usr/bin/python3
    nova_compute_registration_become: false
    kolla_container_engine: /bin/false
  children:`

// computePlay gives each host the facts that its inventory asks for, and names those that get past the role.
const computePlay = `
- hosts: all
  gather_facts: false
  serial: "{{ batch | default(0) }}"
  tasks:
    - ansible.builtin.set_fact:
        nodename: "{{ node | default(inventory_hostname) }}"
        hostname: "{{ inventory_hostname }}"
        cacheable: true
    - ansible.builtin.import_role:
        name: settle.infra.nova_compute_registration
      when: not skip | default(false)
    - ansible.builtin.debug:
        msg: "{{ inventory_hostname }} goes on"
`

// engine stands where docker would. It notes each call, and then runs a script with nova-manage's arguments.
type engine struct{ path string }

func newEngine(t *testing.T, script string) engine {
	e := engine{filepath.Join(t.TempDir(), "engine")}
	lab.WriteFile(t, e.path+".calls", "")
	lab.WriteFile(t, e.path, "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\nshift 3\n"+script+"\n")
	lab.Must(t, os.Chmod(e.path, 0o700))
	return e
}

func realEngine(t *testing.T) engine {
	return newEngine(t, "exec "+lab.ShellWords(nova(t).Manage())+` "$@"`)
}

func (e engine) vars() lab.Args { return lab.Args{"kolla_container_engine": e.path} }

func (e engine) calls(t *testing.T, subcommand string) int {
	return strings.Count(lab.ReadFile(t, e.path+".calls"), "exec nova_conductor nova-manage cell_v2 "+subcommand)
}

func TestTwoCellsWithAMissingALateAndIronicHosts(t *testing.T) {
	t.Parallel()
	docker, log := realEngine(t), lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	playbook := lab.CurrentAnsible(t).PlaybookCommand(t, lab.Playbook{
		Text: computePlay, Flags: []string{"-vvv"},
		Vars: kollaVars(t).With(docker.vars(), lab.Args{"nova_compute_registration_log_file": log}),
		Inventory: localHosts + `
    first:
      vars: {enable_ironic: "yes", nova_compute_registration_timeout: 1}
      children:
        compute:
          hosts: {a1: , a2: }
        nova-conductor:
          hosts: {control1: , control2: {nova_compute_ironic_custom_host: metal}}
        nova-compute-ironic:
          hosts: {control1: , control2: }
    east:
      vars: {nova_cell_name: east, nova_cell_compute_group: east-compute, nova_cell_conductor_group: east-conductor}
      children:
        east-compute:
          hosts: {b1: , late: }
        east-conductor:
          hosts: {control3: }
`})
	outputFile := filepath.Join(t.TempDir(), "output")
	running := lab.Start(t, outputFile, playbook)
	running.Await(t, func() bool { return strings.Contains(lab.ReadFile(t, log), "1 missing: late") })
	compute := nova(t).StartCompute(t, "east", "late")
	lab.Eventually(t, "the playbook ends", func() bool { return !running.Running() })
	output := lab.ReadFile(t, outputFile)

	// a1 leads its cell, and is the one that is missing.
	expectRecap(t, output, "failed", "a1")
	expectRecap(t, output, "changed", "a1", "b1")
	contains(t, output, "No compute service was found for a1", "nova has a1.example.org", "[a1 -> control1]", "[b1 -> control3]", "late goes on", "a2 goes on")
	equal(t, "the unnamed cell", nova(t).Mapped(t, ""), []string{"a1.example.org", "a2", "control1-ironic", "metal-ironic"})
	equal(t, "the cell east", nova(t).Mapped(t, "east"), []string{"b1", "late"})
	equal(t, "discoveries", docker.calls(t, "discover_hosts --by-service"), 2)
	equal(t, "waits", strings.Count(lab.ReadFile(t, log), "msg=started"), 2)
	contains(t, lab.ReadFile(t, log), "3 registered, 1 missing: a1")
	noSecrets(t, output+lab.ReadFile(t, log), "fake://", "sqlite://")

	waitFor(t, lab.Args{"hosts": "late", "require": "up", "wait_timeout": 120}).Unchanged(t).Expect(t, lab.Args{"services.0.state": "up"})
	compute.Kill()
}

func TestLimitAndSerialWithOlderCredentialsOnOldestAnsible(t *testing.T) {
	t.Parallel()
	docker, log := realEngine(t), filepath.Join(t.TempDir(), "log")
	output := lab.OldestAnsible(t).Play(t, lab.Playbook{
		Text: computePlay, Flags: []string{"-vvv", "--limit", "all:!control1:!absent"},
		Vars: olderKollaVars(t, lenientRegion(t)).With(docker.vars(), lab.Args{
			"batch": 3, "nova_cell_name": "batches", "nova_compute_registration_log_file": log, "nova_compute_registration_timeout": 0,
			"nova_cell_services": lab.Args{"nova-compute-ironic": lab.Args{"enabled": true}},
			"nova_multi_compute_ironic_config": []lab.Args{
				{"conductor_group": "rack1", "shard_key": "s1"}, {}, {"conductor_group": "rack2", "custom_host": "legacy"}, {"shard_key": "unused"},
			},
		}),
		Inventory: localHosts + `
    compute:
      hosts: {skipped: {skip: true}, c1: , absent: , c2: }
    nova-conductor:
      hosts: {control1: }
    nova-compute-ironic:
      children:
        nova-compute-ironic-1:
          hosts: {metal1: }
        nova-compute-ironic-2:
          hosts: {metal1: }
        nova-compute-ironic-3:
          hosts: {metal2: }
`})
	// The first batch's discovery maps the whole cell, which leaves the second nothing to change.
	expectRecap(t, output, "changed", "c1")
	equal(t, "discoveries", docker.calls(t, "discover_hosts"), 2)
	equal(t, "mapped hosts", len(nova(t).Mapped(t, "batches")), 5)
	contains(t, lab.ReadFile(t, log), "2 registered, 0 missing", "3 registered, 0 missing")
	noSecrets(t, output, "fake://", "sqlite://")
}

const steadyCell = localHosts + `
    nova-conductor:
      hosts: {control1: }
    compute:
      hosts: {quiet: , absent: }
`

// withUnreachableHost adds the host gone, on a port that this test holds and where nothing listens.
func withUnreachableHost(t *testing.T, inventory string) string {
	lab.SystemTool(t, "ssh", "ssh")
	return inventory + "    others:\n      hosts:\n        gone: " +
		lab.JSON(t, lab.Args{"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": lab.Ports(t), "ansible_ssh_args": "-F none"})
}

func TestFailuresThatComeBeforeDiscovery(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		vars    lab.Args
		flags   []string
		failed  []string
		message string
	}{
		"fatal": {kollaVars(t).With(lab.Args{"nova_compute_registration_fatal": "yes"}), nil,
			[]string{"absent", "control1", "quiet"}, "nova_compute_registration_fatal is set"},
		"enforced scope": {olderKollaVars(t, openstacklab.Region), nil, []string{"absent", "quiet"}, "give project_name in place of system_scope"},
		"wrong password": {kollaVars(t).With(lab.Args{"keystone_admin_password": "not-" + openstacklab.Password}), nil,
			[]string{"absent", "quiet"}, "Keystone answered 401"},
		"unreachable host": {kollaVars(t).With(lab.Args{"nova_compute_registration_wait_on": "gone"}), nil,
			[]string{"absent", "quiet"}, "Connection refused"},
		"no conductor": {lab.Args{"nova_cell_conductor_group": "nobody"}, nil, nil, "There is no conductor"},
		"ironic group without an instance": {
			lab.Args{"enable_ironic": true, "nova_cell_compute_group": "nobody", "nova_cell_compute_ironic_group": "compute",
				"nova_multi_compute_ironic_config": []lab.Args{{}}},
			nil, []string{"absent"}, "This host is in the group compute-2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nova(t)
			docker := newEngine(t, "exit 1")
			output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
				Text: computePlay, Inventory: withUnreachableHost(t, steadyCell+"    compute-2:\n      hosts: {absent: }\n"),
				Flags: append(test.flags, "-vvv", "--limit", "!gone"),
				Vars:  test.vars.With(docker.vars(), lab.Args{"nova_compute_registration_timeout": 0}),
			})
			expectRecap(t, output, "failed", test.failed...)
			expectRecap(t, output, "changed")
			contains(t, output, test.message)
			equal(t, "a service is said to be missing", strings.Contains(output, "No compute service was found"), name == "fatal")
			equal(t, "calls of nova-manage", docker.calls(t, ""), 0)
			noSecrets(t, output)
		})
	}
}

func TestCollisionWithPlainVariables(t *testing.T) {
	t.Parallel()
	// To nova, the trigger looks like another discovery that maps d2 just before it does. That one finishes before the retry.
	collide := `create trigger rival before insert on host_mappings when new.host = 'd2'
		begin select raise(abort, 'UNIQUE constraint failed: host_mappings.host'); end`
	finish := "insert into host_mappings (host, cell_id) select 'd2', cell_id from host_mappings where host = 'd1'"
	manage := newEngine(t, lab.ShellWords(nova(t).Manage())+` "$@" && exit
		`+lab.ShellWords(nova(t).SQL("drop trigger rival"))+"; "+lab.ShellWords(nova(t).SQL(finish))+"; exit 2")
	lab.Output(t, exec.Command("sh", "-c", lab.ShellWords(nova(t).SQL(collide))))
	clouds := lab.WriteFile(t, filepath.Join(t.TempDir(), "clouds.yaml"), lab.JSON(t, lab.Args{"clouds": lab.Args{"lab": nova(t).Connection()}}))

	output := lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Text: "- {hosts: hypervisors, gather_facts: false, roles: [settle.infra.nova_compute_registration]}",
		Env:  []string{"OS_CLIENT_CONFIG_FILE=" + clouds},
		Vars: lab.Args{
			"nova_compute_registration_cloud": "lab", "nova_compute_registration_cell": "busy cell", "nova_compute_registration_host": "{{ inventory_hostname }}",
			"nova_compute_registration_compute_group": "all", "nova_compute_registration_conductor": "localhost",
			"nova_compute_registration_container_engine": "", "nova_compute_registration_manage_command": manage.path + " exec nova_conductor nova-manage",
		},
		Inventory: localHosts + "\n    hypervisors:\n      hosts: {d1: , d2: }\n",
	})
	equal(t, "attempts", manage.calls(t, "discover_hosts"), 2)
	equal(t, "mapped hosts", nova(t).Mapped(t, "busy cell"), []string{"d1", "d2"})
	// Only the attempt that collided mapped a host.
	expectRecap(t, output, "changed", "d1")
}

func TestFailedDiscoveryStopsEveryHost(t *testing.T) {
	t.Parallel()
	const table = `[ "$2" = list_cells ] && echo "|       | 11111111-2222-3333-4444-555555555555 | rabbit://a:****@mq1,a:cell-s3cret-pw@mq2 |" && exit
`
	for name, test := range map[string]struct {
		ansible func(lab.T) lab.Ansible
		script  string
		vars    lab.Args
		message string
	}{
		"unknown cell": {lab.CurrentAnsible, table, lab.Args{"nova_cell_name": "west"}, "nova has 0 such cells"},
		"no engine":    {lab.CurrentAnsible, "", lab.Args{"kolla_container_engine": "/no/such/engine"}, "list_cells failed: Error executing command"},
		"unreachable conductor": {lab.CurrentAnsible, "", lab.Args{"nova_compute_registration_conductor": "gone", "nova_compute_registration_wait_on": "control1"},
			"Cannot map the hosts of the unnamed cell on gone"},
		"no container": {lab.CurrentAnsible, "echo 'No such container: nova_conductor' >&2; exit 1", nil, "list_cells failed: No such container"},
		"traceback": {lab.OldestAnsible, table + "echo 'cannot reach mysql://nova:cell-s3cret-pw@db/nova'; exit 255", nil,
			"discover_hosts failed: cannot reach mysql://..."},
		"no list of hosts": {lab.CurrentAnsible, table + `[ "$2" = discover_hosts ] || { echo 'lost the database'; exit 255; }`, nil,
			"list_hosts failed: lost the database"},
		"endless collisions": {lab.CurrentAnsible, table + "echo 'Creating host mapping for service x'; echo 'ERROR: Duplicate host mapping'; exit 2", nil,
			"Duplicate host mapping"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nova(t)
			output, err := test.ansible(t).Try(t, lab.Playbook{
				Text: computePlay, Inventory: withUnreachableHost(t, steadyCell), Flags: []string{"-vvv", "--limit", "!absent:!gone"},
				Vars: kollaVars(t).With(newEngine(t, test.script).vars(), test.vars),
			})
			contains(t, output, test.message)
			expectRecap(t, output, "changed")
			if err == nil || strings.Contains(output, "goes on") {
				t.Fatalf("a host went on:\n%s", output)
			}
			noSecrets(t, output)
		})
	}
}

func TestHostIsNamedByItsGatheredFacts(t *testing.T) {
	t.Parallel()
	name, err := os.Hostname()
	lab.Must(t, err)
	short, _, _ := strings.Cut(name, ".")
	nova(t)
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
		Text:      "- {hosts: all, gather_facts: false, roles: [settle.infra.nova_compute_registration]}",
		Inventory: localHosts + "\n    compute: &one\n      hosts: {alias: }\n    nova-conductor: *one\n    nova-compute-ironic: *one\n",
		Vars:      kollaVars(t).With(lab.Args{"enable_ironic": true, "nova_compute_registration_timeout": 0}),
	})
	contains(t, output, "No compute service was found for "+name+", "+short+"-ironic")
}

// This is not parallel, since every list of services shows a down cell.
func TestDownCell(t *testing.T) {
	nova(t).BreakCell(t, "fragile")
	waitFor(t, lab.Args{"hosts": []string{"quiet", "e1", "new"}, "wait_timeout": 0}).
		Failed(t, "wait", "unknown on e1, whose cell is down", "cannot list that cell's new hosts").
		Expect(t, lab.Args{"registered": []string{"quiet"}, "missing": []string{"e1", "new"}, "diagnosis.cause": "cell_down", "diagnosis.down_cell": []string{"e1"}})

	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
		Text: computePlay, Inventory: strings.Replace(steadyCell, "absent", "e1", 1),
		Vars: kollaVars(t).With(lab.Args{"nova_compute_registration_timeout": 0, "nova_compute_registration_discover": false}),
	})
	expectRecap(t, output, "failed", "e1")
	contains(t, output, "whose cell is down", "quiet goes on")
}
