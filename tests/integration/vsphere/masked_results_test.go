package vsphere_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_datastore_info"
	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_guest_info"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_tools_wait"
	"settle/modules/vmware_vm_info"
	"settle/modules/vmware_vm_inventory"
	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	mask = "********"
	link = "https://acme@cmdb.example.com/item?id=4711"
)

// siteWithSecrets has the VM web, whose every secret starts with hush-.
func siteWithSecrets(t *testing.T) *site {
	s := vcenter(t)
	spec := types.VirtualMachineConfigSpec{Annotation: "Ticket " + link, VAppConfig: &types.VmConfigSpec{}}
	for key, value := range map[string]string{
		"guestinfo.userdata": "hush-data", "guestinfo.userdata.encoding": "base64", "guestinfo.ovfEnv": `<Property oe:value="hush-ovf"/>`,
		"RemoteDisplay.vnc.password": "hush-vnc", "guestinfo.password.change": "TRUE", "guestinfo.proxy": "http://me:hush-url@proxy/",
	} {
		spec.ExtraConfig = append(spec.ExtraConfig, &types.OptionValue{Key: key, Value: value})
	}
	for _, property := range []types.VAppPropertyInfo{
		{Key: 1, Id: "root", Type: "password(8..)", Value: "hush-typed", DefaultValue: "hush-default"},
		{Key: 2, Id: "join_token", Type: "string", Value: "hush-named"}, {Key: 3, Id: "hostname", Type: "string", Value: "web01"},
	} {
		added := types.VAppPropertySpec{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}, Info: &property}
		spec.VAppConfig.GetVmConfigSpec().Property = append(spec.VAppConfig.GetVmConfigSpec().Property, added)
	}
	machine := s.AddVM(t, web).Configure(spec).Snapshot("before")
	s.SetAttribute(t, machine.Reference(), "db_password", "hush-attribute")
	s.SetAttribute(t, machine.Reference(), "cmdb", link)
	return s
}

func (s *site) expectNoSecret(printed string) {
	s.t.Helper()
	if before, after, found := strings.Cut(printed, "hush-"); found {
		s.t.Errorf("a secret is printed: %shush-%.40s", before[max(0, len(before)-150):], after)
	}
}

func TestSecretsThatATaskDoesNotNameAreMasked(t *testing.T) {
	s := siteWithSecrets(t)
	summary := lab.Args{
		"instance.customvalues": lab.Args{"db_password": mask, "cmdb": link}, "instance.vnc.password": mask,
		`instance.advanced_settings.guestinfo\.userdata`: mask, `instance.advanced_settings.guestinfo\.userdata\.encoding`: "base64",
		`instance.advanced_settings.guestinfo\.password\.change`: "TRUE", "instance.annotation": "Ticket " + link,
	}
	for _, row := range []struct {
		module  ansible.Module
		options string
		want    lab.Args
	}{
		{vmwareguest.Module, `name: web`, summary},
		{vmwareguestinfo.Module, `name: web`, summary},
		{vmwareguestpowerstate.Module, `name: web, state: powered-on`, summary},
		{vmwareguesttoolswait.Module, `name: web, timeout: 1`, summary.With(lab.Args{"failed": true})},
		{vmwareguestcustomattributes.Module, `name: web, attributes: [{name: db_password, value: hush-new}], ` + checkMode, lab.Args{"changed": true}},
		{vmwareguest.Module, `name: web, vapp_properties: [{id: root, label: Root}], ` + checkMode, lab.Args{"changed": true}},
		{vmwarevminfo.Module, `show_attribute: true`, lab.Args{"virtual_machines.0.attributes": lab.Args{"db_password": mask, "cmdb": link}}},
		{vmwareguestinfo.Module, `name: web, schema: vsphere`, lab.Args{
			"instance.config.vAppConfig.property.#.value": []any{nil, mask, "web01"}, "instance.customValue.#.value": []string{mask, link},
			"instance.config.annotation": "Ticket " + link,
		}},
		{vmwareguestinfo.Module, `name: web, schema: vsphere, properties: [config, summary, snapshot.currentSnapshot.config, rootSnapshot, parent.childEntity.config]`,
			lab.Args{`instance.config.extraConfig.#(key=="guestinfo.userdata").value`: mask}},
		{vmwaredatastoreinfo.Module, `schema: vsphere, properties: [vm, vm.config, vm.summary]`, lab.Args{"failed": false}},
		{vmwarevminventory.Reader, `properties: [all, customValue]`, lab.Args{"vms.0.variables.db_password": mask, "vms.0.variables.cmdb": link}},
		{vmwarevminventory.Reader, `properties: [config, summary], subproperties: [{property: parent, subelements: [childEntity.config]}]`,
			lab.Args{"vms.0.variables.config.vAppConfig.property.#.value": []any{nil, mask, "web01"}}},
	} {
		s.expectNoSecret(s.list(row.module, row.options).Expect(t, row.want).Raw)
	}
}

func TestAPropertyThatIsNamedIsReturnedWhole(t *testing.T) {
	s := siteWithSecrets(t)
	const userdata = `config.extraConfig.#(key=="guestinfo.userdata").value`
	for _, properties := range []string{`config.extraConfig`, `config.extraConfig, config`, `config, config.extraConfig.key, config.extraConfig.value`} {
		result := s.info(`name: web, schema: vsphere, properties: [`+properties+`]`).Expect(t, lab.Args{"instance." + userdata: "hush-data"})
		s.expectNoSecret(result.Get("instance.config.vAppConfig").Raw)
	}
	s.expect(s.info(`name: web, schema: vsphere, properties: [customValue, config.vAppConfig.property]`),
		`instance.customValue.0.value: hush-attribute, instance.config.vAppConfig.property.#.value: [null, hush-named, web01]`)
	for _, options := range []string{`properties: [config.extraConfig]`, `properties: [config.extraConfig, config]`, `properties: [all, config.extraConfig]`} {
		result := s.list(vmwarevminventory.Reader, options).Expect(t, lab.Args{"vms.0.variables." + userdata: "hush-data"})
		s.expectNoSecret(result.Get("vms.0.variables.config.vAppConfig").Raw)
	}
	s.expect(s.list(vmwarevminventory.Reader, `subproperties: [{property: customValue, subelements: [value]}]`),
		`vms.0.variables.customValue.value.0: hush-attribute`)
}

func TestTheMaskIsRefusedAsAValue(t *testing.T) {
	s := siteWithSecrets(t)
	for _, options := range []string{
		`advanced_settings: [{key: guestinfo.userdata, value: "********"}]`,
		`advanced_settings: [{key: guestinfo.proxy, value: "http://me:********@proxy/"}]`,
		`customvalues: [{key: db_password, value: "********"}]`,
		`vapp_properties: [{id: root, value: "********"}]`,
		`vapp_properties: [{id: root, defaultValue: "********"}]`,
		`annotation: "See https://h/?token=******** patched"`,
	} {
		for _, mode := range []string{``, checkMode, `name: copy, folder: vm, template: web`} {
			s.Reset(nil)
			result := s.run(`name: web`, options, mode).Expect(t, lab.Args{"failed": true, "changed": false})
			s.expectPhrases(result.Get("msg").Str, "stands for a secret in a result; give the real value")
			if writes := s.Writes(); len(writes) > 0 {
				t.Errorf("%s wrote %v", options, writes)
			}
		}
	}
	s.refuses("validate", "stands for a secret", `name: web, advanced_settings: [{key: guestinfo.userdata, value: "********\nruncmd: []"}]`)
	s.converge("reconfig", `name: web, annotation: "******** Do not touch ********",
		advanced_settings: [{key: guestinfo.userdata, value: "motd: ****************"}]`)
}

func TestNotesSurviveBeingReadAndWrittenBack(t *testing.T) {
	s := siteWithSecrets(t)
	writeBack := func() lab.Result {
		notes := s.info(`name: web`).Get("instance.annotation").Str
		return lab.Execute(t, vmwareguest.Module, s.args(`name: web`).With(lab.Args{"annotation": notes + " patched\u0085"}))
	}
	writeBack().Changed(t)
	s.VM(t, web).Read().Expect(t, lab.Args{"config.annotation": "Ticket " + link + " patched\u0085"})

	s.VM(t, web).Configure(types.VirtualMachineConfigSpec{Annotation: "https://h/?id=12"})
	diff := s.run(`name: web, annotation: "https://h/?id=13"`, checkMode).Changed(t)
	s.expectPhrases(diff.Get("diff.before").Raw+diff.Get("diff.after").Raw, "?id=12", "?id=13")

	// A result masks the task's own password wherever it stands.
	s.VM(t, web).Configure(types.VirtualMachineConfigSpec{Annotation: fmt.Sprintf("Log in with %s here", vspherelab.Password)})
	writeBack().Failed(t, "validate", "stands for a secret").Expect(t, lab.Args{"changed": false})
}

func TestNotesWithAnyLineBreakReachAnsible(t *testing.T) {
	onOldestAndCurrent(t, func(s *site, ansible lab.Ansible) {
		const notes = "to do\u0085 later\u2028 and\u2029 then"
		s.AddVM(s.t, web).Configure(types.VirtualMachineConfigSpec{Annotation: notes})
		ansible.Play(s.t, lab.Playbook{Text: lab.JSON(s.t, []lab.Args{{"hosts": "localhost", "gather_facts": false, "tasks": []lab.Args{
			{"settle.infra.vmware_guest_info": s.args(`name: web`), "register": "vm"},
			{"ansible.builtin.assert": lab.Args{"that": "vm.instance.annotation.splitlines() == ['to do', ' later', ' and', ' then']"}},
		}}})})
	})
}
