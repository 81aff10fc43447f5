package openstack_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// example runs one of the collection's playbooks as its header says, on the release that kolla-ansible 2025.1 needs.
func example(t *testing.T, connection lab.Args, playbook lab.Playbook) string {
	t.Helper()
	clouds := lab.JSON(t, lab.Args{"clouds": lab.Args{"lab": connection}})
	playbook.Env = []string{"OS_CLIENT_CONFIG_FILE=" + lab.WriteFile(t, filepath.Join(t.TempDir(), "clouds.yaml"), clouds)}
	playbook.Vars = playbook.Vars.With(lab.Args{"cloud": "lab"})
	output := lab.KollaAnsible(t).Play(t, playbook)
	noSecrets(t, output)
	return output
}

func TestTheImageServiceExample(t *testing.T) {
	t.Parallel()
	// Another test registers glance with the first Keystone.
	k := cloud(t).Keystone
	playbook := lab.Playbook{
		Path: "settle.infra.openstack_image_service", Flags: []string{"--diff"},
		Vars: lab.Args{"image_url": "http://127.0.0.1:1", "image_password": "image-pw-1"},
	}
	expectRecap(t, example(t, k.Connection(), playbook), "changed", "localhost")
	equal(t, "endpoints", len(k.List(t, "endpoints?service_id="+k.ID(t, "services?type=image"))), 2)
	equal(t, "the user logs in", k.Token(t, "glance", "image-pw-1", "service") != "", true)
	expectRecap(t, example(t, k.Connection(), playbook), "changed")
}

func TestTheComputeHostsExample(t *testing.T) {
	t.Parallel()
	playbook := lab.Playbook{
		Path: "settle.infra.openstack_compute_hosts", Inventory: strings.Replace(steadyCell, "{quiet: , absent: }", "{h1: }", 1),
		Vars: lab.Args{
			"nova_compute_registration_cell": "example", "nova_compute_registration_host": "{{ inventory_hostname }}",
			"nova_compute_registration_manage_command": nova(t).Manage(),
		},
	}
	expectRecap(t, example(t, nova(t).Connection(), playbook), "changed", "h1")
	equal(t, "mapped hosts", nova(t).Mapped(t, "example"), []string{"h1"})
	expectRecap(t, example(t, nova(t).Connection(), playbook), "changed")
}

func TestTheDrainExample(t *testing.T) {
	t.Parallel()
	z := newZone(t, "example")
	server := z.boot("web")
	playbook := lab.Playbook{Path: "settle.infra.openstack_drain_host", Vars: lab.Args{"host": z.source}}
	output := example(t, z.Connection(), playbook)
	expectRecap(t, output, "changed", "localhost")
	contains(t, output, "web is on "+z.target)
	equal(t, "the server", z.Where(t, server), "ACTIVE on "+z.target)
	expectRecap(t, example(t, z.Connection(), playbook), "changed")
}

func TestAPlaybookImportsTheDrainExample(t *testing.T) {
	t.Parallel()
	model := openstacklab.NewModel(t, 2)
	model.AddServer(openstacklab.ModelServer{Name: "web"})
	output := example(t, model.Connection, lab.Playbook{
		// These are for another cloud than the one that is named.
		Inventory: `all: {vars: {openstack_region_name: Elsewhere, openstack_interface: none, openstack_cacert: /only/in/containers.crt}}`,
		Vars:      lab.Args{"host": model.Hosts[0]},
		Text: `
- ansible.builtin.import_playbook: settle.infra.openstack_drain_host
- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.assert:
        that: [drain is changed, "drain.moved[0].name == 'web'"]`,
	})
	contains(t, output, "web is on "+model.Hosts[1], "All assertions passed")
}

func TestTheRebootExampleEnablesAHostThatTheDrainExampleDisabled(t *testing.T) {
	t.Parallel()
	z := newZone(t, "reboot")
	server := z.boot("web")
	example(t, z.Connection(), lab.Playbook{Path: "settle.infra.openstack_drain_host", Vars: lab.Args{"host": z.source}})
	output := example(t, z.Connection(), lab.Playbook{Path: rebootExample, Collections: withoutReboot(t), Inventory: computeGroup(z.source)})
	equal(t, "rebooted hosts", rebooted(output), []string{z.source})
	equal(t, "the server", z.Where(t, server), "ACTIVE on "+z.target)
	equal(t, "the host", z.Service(t, z.source).Get("status").Str, "enabled")
}
