package openstack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

const rebootExample = "settle.infra.openstack_reboot_hypervisors"

// withoutReboot is an installation whose example only says that it reboots, since every host here is this machine.
var withoutReboot = lab.Shared(func(t lab.T) string {
	dir := t.TempDir()
	lab.Must(t, os.CopyFS(dir, os.DirFS(lab.Collections(t))))
	path := filepath.Join(dir, "ansible_collections", "settle", "infra", "playbooks", "openstack_reboot_hypervisors.yml")
	const reboot = "ansible.builtin.reboot:\n        reboot_timeout: 1800\n      become: true\n"
	text := strings.Replace(lab.ReadFile(t, path), reboot, "ansible.builtin.debug: {msg: '{{ inventory_hostname }} reboots'}\n", 1)
	if strings.Contains(text, "builtin.reboot") || strings.Contains(text, "become") {
		t.Fatalf("the reboot was not replaced:\n%s", text)
	}
	lab.WriteFile(t, path, text)
	return dir
})

func rebooted(output string) []string {
	var hosts []string
	for _, match := range regexp.MustCompile(`"msg": "(\S+) reboots"`).FindAllStringSubmatch(output, -1) {
		hosts = append(hosts, match[1])
	}
	return hosts
}

// multinode has the shape of kolla's inventory. The variables at its end keep every task on this machine.
const multinode = `[control]
control01

[network]
control01

[compute]
%s

[deployment]
localhost ansible_connection=local

[baremetal:children]
control
network
compute

[nova:children]
control

[nova-conductor:children]
nova

[nova-compute-ironic:children]
nova

[all:vars]
ansible_connection=local
ansible_become=false
ansible_python_interpreter=/usr/bin/python3
`

// globals holds what an operator sets for TLS with a private authority. As in kolla's file, the rest is commented out,
// and some values refer to variables that only kolla's own playbooks have.
const globals = `---
workaround_ansible_issue_8743: yes
kolla_base_distro: "rocky"
kolla_internal_vip_address: "127.0.0.1"
kolla_container_engine: %q
network_interface: "lo"
#neutron_plugin_agent: "openvswitch"
kolla_enable_tls_internal: "yes"
kolla_certificates_dir: "{{ node_config }}/certificates"
kolla_admin_openrc_cacert: "{{ kolla_certificates_dir }}/ca/root.crt"
kolla_copy_ca_into_containers: "yes"
openstack_cacert: "/only/in/containers/ca-bundle.crt"
enable_neutron: "{{ enable_openstack_core | bool }}"
`

// deployment is the files of a kolla-ansible deployment, after post-deploy.
type deployment struct {
	t      *testing.T
	dir    string
	docker engine
}

func newDeployment(t *testing.T, nova *openstacklab.Nova, docker engine, computes ...string) deployment {
	d, proxy := deployment{t, t.TempDir(), docker}, lab.NewProxy(t)
	write := func(name, text string) string { return lab.WriteFile(t, filepath.Join(d.dir, name), text) }
	write("multinode", fmt.Sprintf(multinode, strings.Join(computes, "\n")))
	write("globals.yml", fmt.Sprintf(globals, docker.path))

	authority := write("certificates/ca/root.crt", lab.ReadFile(t, proxy.CA.CertFile))
	address := nova.Through(t, proxy)["auth"].(lab.Args)["auth_url"]
	admin := lab.Args{"auth": nova.Auth().With(lab.Args{"auth_url": address}), "region_name": openstacklab.Region, "cacert": authority}
	system, internal := admin.With(lab.Args{"auth": nova.SystemAuth().With(lab.Args{"auth_url": address})}), lab.Args{"interface": "internal"}
	write("clouds.yaml", lab.JSON(t, lab.Args{"clouds": lab.Args{
		"kolla-admin": admin, "kolla-admin-internal": admin.With(internal),
		"kolla-admin-system": system, "kolla-admin-system-internal": system.With(internal),
	}}))

	// Each host would otherwise gather this machine's name.
	for _, host := range computes {
		write("facts/"+host, lab.JSON(t, lab.Args{"ansible_nodename": host}))
	}
	return d
}

// run gives the shell the documented command, with another example in it and more arguments after it.
func (d deployment) run(example string, more ...string) (string, error) {
	t := d.t
	t.Helper()
	page := lab.ReadFile(t, filepath.Join(lab.Root(t), "docs", "guides", "openstack-deploy.md"))
	documented := regexp.MustCompile("(?s)```sh\n(OS_CLIENT_CONFIG_FILE=/etc/kolla/.*?)\n```").FindStringSubmatch(page)
	if documented == nil {
		t.Fatal("the page has no command for a kolla deployment")
	}
	line := strings.NewReplacer("/etc/kolla", lab.ShellWords([]string{d.dir}), rebootExample, example).Replace(documented[1])

	ansible := lab.KollaAnsible(t)
	command := ansible.Command(t, "ansible-playbook")
	command.Path, command.Args, command.Dir = "/bin/sh", append([]string{"sh", "-c", line + ` "$@"`, "sh"}, more...), d.dir
	command.Env = append(command.Env, "PATH="+ansible.Bin+":/usr/bin:/bin", "ANSIBLE_COLLECTIONS_PATH="+withoutReboot(t),
		"ANSIBLE_CACHE_PLUGIN=jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION="+filepath.Join(d.dir, "facts"))
	output, err := command.CombinedOutput()
	noSecrets(t, string(output))
	return string(output), err
}

func (d deployment) play(example string, more ...string) string {
	d.t.Helper()
	output, err := d.run(example, more...)
	if err != nil {
		d.t.Fatalf("ansible-playbook: %v\n%s", err, output)
	}
	return output
}

// deployment has an engine that fails, since maintenance runs nothing in a container.
func (z zone) deployment() deployment {
	return newDeployment(z.t, z.Nova, newEngine(z.t, "exit 1"), z.source, z.target)
}

func TestTheComputeHostsExampleOnAKollaDeployment(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, nova(t), realEngine(t), "quiet")
	output := d.play("settle.infra.openstack_compute_hosts", "-e", "nova_cell_name=steady")
	// Only the deployment host has clouds.yaml.
	contains(t, output, "[quiet -> localhost]", "quiet is registered")
	equal(t, "discoveries in the container", d.docker.calls(t, "discover_hosts --by-service"), 1)
}

func TestTheDrainAndImageExamplesOnAKollaDeployment(t *testing.T) {
	t.Parallel()
	z := newZone(t, "deployed")
	d := z.deployment()
	d.play("settle.infra.openstack_drain_host", "-e", "host="+z.source)
	equal(t, "the host", z.Service(t, z.source).Get("disabled_reason").Str, defaultReason)

	// Another test registers glance with this Keystone.
	lab.WriteFile(t, filepath.Join(d.dir, "image.yml"), "{image_url: 'http://127.0.0.1:1', image_password: image-pw-1}")
	expectRecap(t, d.play("settle.infra.openstack_image_service", "-e", "@image.yml", "--check"), "failed")
}
