package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	newPassword    = `vapp_properties: [{id: root, value: hush-new}]`
	resentPassword = `vapp_properties: [{id: root, value: hush-new, update_password: always}]`
	storedPassword = `"config.vAppConfig.property.0.[value,defaultValue]": `
)

// addAppliance makes a VM with the vApp password root.
func (s *site) addAppliance(path string) vspherelab.Machine {
	root := &types.VAppPropertyInfo{Key: 1, Id: "root", Type: "password(4..)", Value: "hush-old", DefaultValue: "hush-usual"}
	added := types.VAppPropertySpec{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}, Info: root}
	return s.AddVM(s.t, path).Configure(types.VirtualMachineConfigSpec{VAppConfig: &types.VmConfigSpec{Property: []types.VAppPropertySpec{added}}})
}

func TestAPasswordThatCannotBeReadIsNoDifference(t *testing.T) {
	s := vcenter(t)
	vm := s.addAppliance(web).Running()
	for _, task := range []string{`state: present`, checkMode, `state: poweredon`, `state: poweredon, reconfigure: true`} {
		result := s.run(`name: web`, newPassword, task).Unchanged(t)
		s.expectWarnings(result, "vapp_properties[root].value is not sent, since vSphere does not show it", "update_password: always")
		s.expect(result, `drift.0: null`)
		s.expectWarnings(s.run(`name: web, vapp_properties: [{id: root, value: hush-new, defaultValue: hush-too, update_password: on_create}]`, task).Unchanged(t))
	}
	result := s.run(`name: web, state: poweredon`, resentPassword).Unchanged(t)
	s.expect(result, `drift: []`)
	s.expectWarnings(result, "update_password: always has no effect", "reconfigure: true")

	s.converge("reconfig", `name: web, vapp_properties: [{id: root, value: hush-new, label: Root}]`)
	s.expect(vm.Read(), storedPassword+`[hush-old, hush-usual]`)
}

func TestAPasswordIsSentAgainWhenTheTaskAsks(t *testing.T) {
	s := vcenter(t)
	vm := s.addAppliance(web)
	for _, mode := range []string{checkMode, `_ansible_diff: true`, `_ansible_diff: true`} {
		result := s.run(`name: web`, resentPassword, mode).Changed(t)
		s.expect(result, `ops.#.op: [reconfig], diff.before: {"vapp_properties[root].value": (not shown)}, diff.after: {"vapp_properties[root].value": "********"}`)
		s.expectWarnings(result, "vapp_properties[root].value cannot be compared")
		s.expectNoSecret(result.Raw)
	}
	s.expect(vm.Read(), storedPassword+`[hush-new, hush-usual]`)
	s.run(`name: web, vapp_properties: [{id: root, value: "", defaultValue: hush-too, update_password: always}]`).Changed(t)
	s.expect(vm.Read(), storedPassword+`[null, hush-too]`)
	s.converge("reconfig", `name: web, vapp_properties: [{id: role, value: db, update_password: always}]`)
}

func TestANewVMOrPropertyGetsItsPassword(t *testing.T) {
	for name, whole := range map[string]bool{"a clone that takes it": true, "a clone that drops it": false} {
		t.Run(name, func(t *testing.T) {
			s := start(t, vspherelab.Options{WholeSpecs: whole})
			s.addAppliance(golden).Template()
			s.expect(s.run(newClone, newPassword, checkMode).Changed(t), `ops.#.op: [clone, reconfig]`)
			result := s.converge("clone reconfig power", newClone, newPassword, `state: poweredon, _ansible_diff: true`)
			s.expectWarnings(result)
			s.expectNoSecret(result.Raw)
			s.expect(s.VM(t, web).Read(), storedPassword+`[hush-new, hush-usual]`)

			const added = `vapp_properties: [{id: admin, type: password, value: hush-added}]`
			s.expectWarnings(s.converge("reconfig", `name: web`, added))
			s.expect(s.VM(t, web).Read(), `config.vAppConfig.property.1.value: hush-added`)
			s.expectWarnings(s.converge("create", newVM, `name: db`, added))
			s.run(newVM, `name: mail, vapp_properties: [{id: admin, type: password, value: hush-added, update_password: always}]`).
				Expect(t, lab.Args{"ops.#.op": []string{"create"}, "warnings": nil})

			s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "No."}))
			s.run(newClone, `name: half`, newPassword).Failed(t, "reconfig", "run the task again with update_password: always")
		})
	}
}

func TestAPasswordsWriteIsNotJudgedFromTheVM(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.addAppliance(web)
	proxy.Reset(nthWrite(0, lab.DropReply))
	s.expect(s.run(`name: web`, resentPassword).Failed(t, "reconfig"), `changed: true, ops.#.outcome: [unknown]`)
	proxy.Reset(nthWrite(0, lab.DropReply))
	s.expect(s.run(`name: web, annotation: seen`, resentPassword).Changed(t), `ops.#.outcome: [applied]`)
	proxy.Reset(nthWrite(0, lab.Refuse))
	s.expect(s.run(`name: web`, resentPassword).Failed(t, "reconfig"), `changed: false`)
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "No."}))
	s.expect(s.run(`name: web, annotation: unseen`, resentPassword).Failed(t, "reconfig"), `changed: false`)
}

func TestAnOVFEnvironmentThatIsListedEmptyIsNoDifference(t *testing.T) {
	s := vcenter(t)
	const task = `name: web, advanced_settings: [{key: guestinfo.ovfenv, value: hush-environment`
	vm := s.AddVM(t, web).WithHiddenEnvironment()
	s.expectWarnings(s.run(task+`}]`).Unchanged(t), "is not sent, since vSphere does not show it")
	s.expectWarnings(s.run(task+`, update_password: always}]`).Changed(t), "cannot be compared")
	s.expect(vm.Read(), `'config.extraConfig.#(key=="guestinfo.ovfEnv").value': hush-environment`)
}
