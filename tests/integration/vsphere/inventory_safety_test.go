package vsphere_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_vm_inventory"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// trustsNothing is true from ansible-core 2.19 on, which evaluates only the text that it trusts.
func trustsNothing(t lab.T, ansible lab.Ansible) bool {
	return ansible == lab.CurrentAnsible(t) || ansible == lab.Ansibles["2.19"](t)
}

// printedValue is how ansible-inventory prints a server's text. From 2.19 on it marks every value that it does not trust.
func printedValue(t lab.T, ansible lab.Ansible, text string) any {
	if trustsNothing(t, ansible) || strings.ContainsAny(text, "{}") {
		return lab.Args{"__ansible_unsafe": text}
	}
	return text
}

// printedName is how it prints a host among a group's.
func printedName(t lab.T, ansible lab.Ansible, name string) any {
	if trustsNothing(t, ansible) {
		return name
	}
	return printedValue(t, ansible, name)
}

func (s *site) inventoryFile(options ...string) string {
	return vspherelab.InventoryFile(s.t, "settle.infra", s.args(options...))
}

func (s *site) inventoryCommand(ansible lab.Ansible, options ...string) *exec.Cmd {
	return vspherelab.InventoryCommand(s.t, ansible, s.inventoryFile(options...))
}

func (s *site) inventoryFails(command *exec.Cmd, phrases ...string) {
	s.t.Helper()
	printed, err := command.CombinedOutput()
	if err == nil {
		s.t.Fatalf("the source did not fail: %s", printed)
	}
	s.expectPhrases(strings.Join(strings.Fields(string(printed)), " "), phrases...)
}

func (s *site) expectPhrases(text string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			s.t.Errorf("%q is not in: %s", phrase, text)
		}
	}
}

func onOldestAndCurrent(t *testing.T, test func(*site, lab.Ansible)) {
	t.Parallel()
	for name, find := range map[string]func(lab.T) lab.Ansible{"current": lab.CurrentAnsible, "oldest": lab.OldestAnsible} {
		t.Run(name, func(t *testing.T) { test(vcenter(t), find(t)) })
	}
}

// showEveryText prints each way by which a server's text reaches a playbook. None may come out as 42.
const showEveryText = `
- hosts: owned
  gather_facts: false
  tasks:
    - ansible.builtin.debug:
        msg: "<{{ item }}>"
      loop: "{{ tag_category.keys() | list }}"
    - ansible.builtin.debug:
        msg: "<{{ inventory_hostname }}|{{ inventory_hostname_short }}|{{ owner }}|{{ decoded }}|{{ hostvars[inventory_hostname]['config.name'] }}>"
    - ansible.builtin.debug:
        msg: "{{ header }} {{ group_names }} {{ groups }} {{ hostvars[inventory_hostname] }}"
`

func TestInventoryOnEachAnsible(t *testing.T) {
	const hostile = "{{ 6 * 7 + 900000 }}"
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools().Set("guest.guestState", "running").Set("guest.ipAddress", "192.0.2.7")
	odd := s.AddVM(t, "/DC0/vm/odd").Configure(types.VirtualMachineConfigSpec{Name: hostile}).Reference()
	for name, value := range map[string]string{
		"owner": hostile, "key." + hostile: "plain", "encoded": "e3sgNiAqIDcgKyA5MDAwMDAgfX0=", "__ansible_vault": "x", "none": "x",
		"header": "#jinja2:variable_start_string:'[%',variable_end_string:'%]'\n[% 6 * 7 + 900000 %]",
	} {
		s.SetAttribute(t, odd, name, value)
	}
	tagging := s.Tagging(t)
	tagging.Attach(tagging.AddCategory(tags.Category{Name: hostile, Cardinality: "SINGLE"}, "plain")["plain"], odd)
	lab.EachAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		s := s.in(t)
		file := s.inventoryFile(`hostnames: [name], with_tags: true, groups: {owned: owner is defined},
			compose: {ansible_host: guest.ipAddress, decoded: encoded | b64decode, state: guest.guestState | upper},
			keyed_groups: [{key: owner}, {key: guest.guestState, parent_group: "{{ guest.guestState }}_all"}],
			cache: true, cache_plugin: jsonfile, cache_connection: ` + t.TempDir())
		export := vspherelab.InventoryCommand(t, ansible, file)
		export.Args = append(export.Args, "--export")
		inventory, warnings := vspherelab.ListInventory(t, export)
		value := func(text string) any { return printedValue(t, ansible, text) }
		inventory.Expect(t, lab.Args{
			"_running.hosts": []string{"web"}, "running_all.children": []string{"_running"},
			"owned.hosts": []any{printedName(t, ansible, hostile)}, "_meta.hostvars.*900000*.owner": value(hostile),
			"_meta.hostvars.web.guest.guestState": value("running"), `_meta.hostvars.web.guest\.guestState`: value("running"),
			"_meta.hostvars.web.ansible_host": value("192.0.2.7"), "_meta.hostvars.web.state": value("RUNNING"),
		})
		if !trustsNothing(t, ansible) && strings.Contains(inventory.Get("_meta.hostvars.web").Raw, "__ansible_unsafe") {
			t.Errorf("plain text is marked: %s", inventory.Get("_meta.hostvars.web").Raw)
		}
		if strings.Contains(warnings, "DEPRECATION") {
			t.Errorf("Ansible deprecates something: %s", warnings)
		}
		// This run reads the cache.
		output := ansible.Play(t, lab.Playbook{Text: showEveryText, Flags: []string{"-i", file}})
		s.expectPhrases(output, "<"+hostile+">", "<"+strings.Repeat(hostile+"|", 4)+hostile+">", "[% 6 * 7 + 900000 %]")
		if strings.Contains(output, "900042") {
			t.Errorf("a server's text was evaluated:\n%s", output)
		}
	})
}

func TestAFilterThatCannotBeEvaluatedLetsNoVMPass(t *testing.T) {
	onOldestAndCurrent(t, func(s *site, ansible lab.Ansible) {
		t := s.t
		s.SetAttribute(t, s.AddVM(t, web).Reference(), "env", "test")
		s.SetAttribute(t, s.AddVM(t, "/DC0/vm/db").Reference(), "owner", "ops")
		list := func(filters, hosts string) (warnings string) {
			inventory, warnings := vspherelab.ListInventory(t, s.inventoryCommand(ansible, `hostnames: [name], filters: `+filters))
			s.expect(inventory, `_meta.hostvars.@keys: `+hosts)
			return warnings
		}
		s.expectPhrases(list(`['env == "test"']`, `[web]`), `left out, since the filter env == "test" cannot be evaluated`, "default(...): db (")
		s.expectPhrases(list(`['name == "db"', 'env == "test"']`, `[]`), "cannot be evaluated")
		if warnings := list(`['env | default("test") == "test"']`, `[db, web]`); strings.Contains(warnings, "left out") {
			t.Errorf("got the warnings %s", warnings)
		}
		for _, filters := range []string{`['name == "db"', 'config.version == "vmx-13"']`, `['env == "test"', 'owner == "ops"']`} {
			s.inventoryFails(s.inventoryCommand(ansible, `filters: `+filters), "cannot be evaluated for any VM", "properties")
		}
		s.inventoryFails(s.inventoryCommand(ansible, `filter: ['env == "test"']`), "filter is not an option", "filters")
	})
}

func TestAttributesSetNoConnectionVariables(t *testing.T) {
	onOldestAndCurrent(t, func(s *site, ansible lab.Ansible) {
		t, machine := s.t, s.AddVM(s.t, web).Reference()
		for name, value := range map[string]string{
			"ansible_connection": "local", "ansible_user": "deploy", "AnsiblePort": "2222", "ansible.host": "elsewhere",
			"guest.ipAddress": "elsewhere", "settle_cache_dir": "elsewhere", "ansibled": "yes",
		} {
			s.SetAttribute(t, machine, name, value)
		}
		list := func(options string) (variables lab.Result, reserved []string, warnings string) {
			inventory, warnings := vspherelab.ListInventory(t, s.inventoryCommand(ansible, `hostnames: [name]`, options))
			variables = lab.Result{Result: inventory.Get("_meta.hostvars.web")}
			for name := range variables.Map() {
				if strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "settle_") {
					reserved = append(reserved, name)
				}
			}
			return variables, reserved, warnings
		}
		value := func(text string) any { return printedValue(t, ansible, text) }
		for _, options := range []string{`with_sanitized_property_name: true`, `properties: [name, customValue]`} {
			variables, reserved, warnings := list(options)
			variables.Expect(t, lab.Args{"attribute_ansible_connection": value("local"), "ansibled": value("yes")})
			s.expectPhrases(warnings, "ansible_connection is the variable attribute_ansible_connection", "compose", "guest.ipAddress is left out")
			if len(reserved) > 0 {
				t.Errorf("with %s, attributes set %v", options, reserved)
			}
		}
		variables, reserved, warnings := list(`compose: {ansible_user: attribute_ansible_user}`)
		variables.Expect(t, lab.Args{"ansible_user": value("deploy"), "AnsiblePort": value("2222")})
		if len(reserved) != 1 || strings.Contains(warnings, "ansible_user") {
			t.Errorf("got %v, and the warnings %s", reserved, warnings)
		}
	})
}

func TestTheInventoryAndItsCacheHoldNoSecrets(t *testing.T) {
	s := siteWithSecrets(t)
	for _, properties := range []string{``, `, properties: [all, customValue]`} {
		cache := t.TempDir()
		inventory, _ := vspherelab.ListInventory(t, s.inventoryCommand(lab.OldestAnsible(t),
			`hostnames: [name], cache: true, cache_plugin: jsonfile, cache_connection: `+cache+properties))
		inventory.Expect(t, lab.Args{"_meta.hostvars.web.db_password": mask, "_meta.hostvars.web.cmdb": link})
		files, _ := filepath.Glob(filepath.Join(cache, "*"))
		s.expectNoSecret(inventory.Raw + lab.ReadFile(t, files[0]))
	}
}

func TestTheSourcesCACertVerifies(t *testing.T) {
	s, ansible := vcenter(t), lab.OldestAnsible(t)
	s.AddVM(t, web)
	stranger := `ca_cert: ` + lab.NewCA(t).CertFile
	command := s.inventoryCommand(ansible, stranger)
	command.Env = append(command.Env, "VMWARE_VALIDATE_CERTS=false")
	s.inventoryFails(command, "certificate")
	command = s.inventoryCommand(ansible, `ca_cert: null`)
	command.Env = append(command.Env, "VMWARE_VALIDATE_CERTS=false")
	for _, command := range []*exec.Cmd{command, s.inventoryCommand(ansible, stranger, `validate_certs: false`)} {
		inventory, _ := vspherelab.ListInventory(t, command)
		s.expect(inventory, `_meta.hostvars.@keys.#: 1`)
	}
}

func withSnapshotChain(machine vspherelab.Machine, length int) {
	var chain []types.VirtualMachineSnapshotTree
	for i := length; i > 0; i-- {
		chain = []types.VirtualMachineSnapshotTree{{
			Name: fmt.Sprint("s", i), Vm: machine.Reference(), State: "poweredOff", ChildSnapshotList: chain,
			Snapshot: vspherelab.Ref{Type: "VirtualMachineSnapshot", Value: fmt.Sprint("snapshot-", i)},
		}}
	}
	machine.Set("snapshot", &types.VirtualMachineSnapshotInfo{RootSnapshotList: chain})
}

func TestALongChainOfSnapshotsIsLeftOut(t *testing.T) {
	onOldestAndCurrent(t, func(s *site, ansible lab.Ansible) {
		t := s.t
		withSnapshotChain(s.AddVM(t, web), 100)
		withSnapshotChain(s.AddVM(t, "/DC0/vm/deep"), 255)
		inventory, warnings := vspherelab.ListInventory(t, s.inventoryCommand(ansible, `hostnames: [name], properties: [name, snapshot]`))
		s.expect(inventory, `_meta.hostvars.@keys: [deep, web], _meta.hostvars.deep.snapshot: null, _meta.hostvars.web.snapshot.rootSnapshotList.#: 1`)
		s.expectPhrases(warnings, "snapshot is left out of these VMs, since it is nested too deeply", ": deep (")
		ansible.Play(t, lab.Playbook{
			Text:  `[{hosts: web, gather_facts: false, tasks: [{ansible.builtin.assert: {that: "snapshot.rootSnapshotList[0].name == 's1'"}}]}]`,
			Flags: []string{"-i", s.inventoryFile(`hostnames: [name], properties: [name, snapshot]`)},
		})
		for _, options := range []string{
			`properties: [all]`, `subproperties: [{property: snapshot, subelements: [rootSnapshotList]}]`,
			`subproperties: [{property: parent, subelements: [childEntity.snapshot]}]`,
		} {
			result := s.list(vmwarevminventory.Reader, options)
			s.expectWarnings(result, "nested too deeply")
			if strings.Contains(result.Raw, `"s255"`) {
				t.Errorf("%s gives the whole chain", options)
			}
		}
		result := s.info(`name: deep, schema: vsphere, properties: [name, snapshot]`)
		s.expect(result, `instance: {name: deep, snapshot: null}`)
		s.expectWarnings(result, "nested too deeply")
	})
}
