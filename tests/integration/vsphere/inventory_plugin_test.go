package vsphere_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const inventoryText = `
plugin: settle.infra.vmware_vm_inventory
hostname: "{{ '127.0.0.1' }}"
port: "{{ %v }}"
ca_cert: %v
username: "{{ lookup('env', 'LAB_USER') }}"
password: %s
properties: [name, config.annotation, config.template, guest.ipAddress, customValue]
filters: [not config.template, owner is defined or guest.ipAddress.startswith('192')]
hostnames: [unknown.key, name]
compose: {ansible_host: guest.ipAddress, notes: config.annotation, loud: config.annotation | lower, ansible_connection: "'local'"}
groups: {owned: owner is defined, db: "true"}
keyed_groups: [{key: tags, prefix: tag}, {key: guest.ipAddress, prefix: ip, parent_group: "of_{{ name }}"}]
with_tags: true
with_path: lab
with_tag: true
cache: true
cache_plugin: jsonfile
cache_connection: %s
`

// showText prints every way by which a VM's text reaches a playbook.
const showText = `
- hosts: owned
  gather_facts: false
  tasks:
    - ansible.builtin.debug:
        msg: "<{{ inventory_hostname }}|{{ inventory_hostname_short }}|{{ groups.owned[0] }}|{{ config.annotation }}|{{ notes }}|{{ loud }}|{{ owner }}|{{ hostvars[inventory_hostname]['config.annotation'] }}|{{ tags_of }}>"
      vars:
        tags_of: "{{ tag_category.role[0] }}"
`

func TestInventoryPlugin(t *testing.T) {
	t.Parallel()
	for name, find := range map[string]func(lab.T) lab.Ansible{"current": lab.CurrentAnsible, "oldest": lab.OldestAnsible} {
		t.Run(name, func(t *testing.T) {
			ansible, s := find(t), vcenter(t)
			const hostile = "{{ 6 * 7 }}"
			s.AddVM(t, golden).Template()
			first, second := s.AddVM(t, "/DC0/vm/prod/db").Set("guest.ipAddress", "192.0.2.7"), s.AddVM(t, "/DC0/vm/test/db").Set("guest.ipAddress", "192.0.2.8")
			s.AddVM(t, "/DC0/vm/lost")
			s.AddVM(t, "/DC0/vm/away").Disconnected()
			odd := s.AddVM(t, "/DC0/vm/odd").Configure(types.VirtualMachineConfigSpec{Name: hostile, Annotation: hostile}).Reference()
			s.SetAttribute(t, odd, "owner", hostile)
			tagging := s.Tagging(t)
			tagging.Attach(tagging.AddCategory(tags.Category{Name: "role", Cardinality: "SINGLE"}, hostile)[hostile], odd)
			proxy, dir := s.proxied(), t.TempDir()

			vaultKey := lab.WriteFile(t, filepath.Join(dir, "key"), "key")
			vaulted, err := ansible.Command(t, "ansible-vault", "encrypt_string", "--vault-password-file", vaultKey, vspherelab.Password).Output()
			lab.Must(t, err)
			write := func(name, password string) string {
				return lab.WriteFile(t, filepath.Join(dir, name), fmt.Sprintf(inventoryText, s.connection["port"], s.connection["ca_cert"], password, filepath.Join(dir, "cache")))
			}
			file, env := write("lab.vmware.yml", string(vaulted)), []string{"LAB_USER=" + vspherelab.User, "ANSIBLE_VAULT_PASSWORD_FILE=" + vaultKey}

			list := vspherelab.InventoryCommand(t, ansible, file)
			list.Env = append(list.Env, env...)
			inventory, warnings := vspherelab.ListInventory(t, list)
			hosts, address := []any{printedName(t, ansible, hostile)}, printedValue(t, ansible, "192.0.2.7")
			inventory.Expect(t, lab.Args{
				"_meta.hostvars.@keys": []string{"db", hostile}, "owned.hosts": hosts, "tag____6___7___.hosts": hosts,
				"lab.children": []string{"lab_Datacenters"}, "lab_Datacenters_DC0_vm_prod.hosts": []string{"db"},
				"_meta.hostvars.db.guest.ipAddress": address, `_meta.hostvars.db.guest\.ipAddress`: address,
				"of_db.children": []string{"ip_192_0_2_7"}, "db.hosts.#": 2,
				// The group db must not get the variables of the host db.
				"_meta.hostvars.@values.#.ansible_host": []any{address},
			})
			for _, want := range []string{
				fmt.Sprintf("The VMs db (%s) and db (%s) both get the host name db", first.Reference().Value, second.Reference().Value),
				"since they are disconnected: away", "with_tag is not an option", "cannot be evaluated for them", "default(...): lost (",
			} {
				if !strings.Contains(warnings, want) {
					t.Errorf("no warning says %q: %s", want, warnings)
				}
			}
			if cached, _ := filepath.Glob(filepath.Join(dir, "cache", "*")); len(cached) != 1 || strings.Contains(lab.ReadFile(t, cached[0]), vspherelab.Password) {
				t.Errorf("the cache is not one file without the password: %v", cached)
			}

			proxy.Reset(nil)
			output := ansible.Play(t, lab.Playbook{Text: showText, Flags: []string{"-i", file}, Env: env})
			if want := "<" + strings.Repeat(hostile+"|", 8) + hostile + ">"; !strings.Contains(output, want) || len(proxy.Requests()) > 0 {
				t.Errorf("the server's text was evaluated, or the cache was not used (%d requests):\n%s", len(proxy.Requests()), output)
			}

			broken := vspherelab.InventoryCommand(t, ansible, write("broken.vmware.yml", `"hunter{{2"`))
			broken.Env = append(broken.Env, env...)
			printed, err := broken.CombinedOutput()
			if text := strings.Join(strings.Fields(string(printed)), " "); err == nil || !strings.Contains(text, "template in password") || strings.Contains(text, "hunter") {
				t.Errorf("a password that is no template gave %v:\n%s", err, printed)
			}
		})
	}
}
