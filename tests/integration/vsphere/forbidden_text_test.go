package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_vm_info"
	"settle/modules/vmware_vm_inventory"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

func TestTextThatXMLForbidsIsReadWithAReplacement(t *testing.T) {
	s := vcenter(t)
	notes := "caf" + strict.Verbatim("\xe9 \x1b &#27; &#x0;") + " é"
	const shown = "caf\ufffd \ufffd \ufffd \ufffd é"
	s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{Annotation: notes})
	s.AddVM(t, golden).Set("name", "gold"+strict.Verbatim("\xe9n"))

	s.list(vmwareguestpowerstate.Module, `name: web`).Changed(t).Expect(t, lab.Args{"instance.annotation": shown})
	s.info(`name: web, schema: vsphere, properties: [config.annotation]`).Expect(t, lab.Args{"instance.config.annotation": shown})
	s.list(vmwarevminfo.Module).Expect(t, lab.Args{"virtual_machines.#": 2})
	s.list(vmwarevminventory.Reader, `properties: [name, config.annotation]`).
		Expect(t, lab.Args{`vms.#(variables.name=="web").variables.config.annotation`: shown})
	s.converge("reconfig", `name: web, advanced_settings: [{key: a, value: b}]`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `spec.annotation: null`)
}

func TestReplacedTextIsNeverWrittenBack(t *testing.T) {
	s := vcenter(t)
	damaged := "caf" + strict.Verbatim("\xe9")
	machine := s.AddVM(t, web)
	s.SetAttribute(t, machine.Reference(), "owner", damaged)
	values := deviceOperator{s, vmwareguestcustomattributes.Module, `name: web`}
	values.run(`attributes: [{name: owner, value: "caf\ufffd"}]`).Unchanged(t)
	for _, mode := range []string{"", checkMode} {
		values.refuses("validate", "U+FFFD", `attributes: [{name: owner, value: "caf\ufffd team"}]`, mode)
	}
	values.run(`attributes: [{name: owner, value: café}]`).Changed(t)
	values.run(`attributes: [{name: owner, value: "the sign \ufffd"}]`).Changed(t)

	s.run(`name: web, vapp_properties: [{id: role, value: db, label: "` + damaged + `"}], annotation: "` + damaged + `"`).Changed(t)
	s.alwaysRefuses("validate", "U+FFFD in spec.annotation", `name: web, annotation: "caf\ufffd, patched"`)
	s.alwaysRefuses("validate", "property.info.label", `name: web, vapp_properties: [{id: role, value: web}]`)
	s.converge("reconfig", `name: web, annotation: café, vapp_properties: [{id: role, value: web, label: café}]`)

	machine.Snapshot(damaged)
	snapshots := deviceOperator{s, vmwareguestsnapshot.Module, `name: web, snapshot_id: 1`}
	snapshots.refuses("validate", "U+FFFD", `new_snapshot_name: "old caf\ufffd"`)
	snapshots.run(`state: absent`).Changed(t)
}
