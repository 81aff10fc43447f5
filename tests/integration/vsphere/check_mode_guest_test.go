package vsphere_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestCheckModeAssumesThatAnEarlierTaskMakesWhatAVMNeeds(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.AddVM(t, "/DC0/vm/db")
	for _, row := range []struct{ options, ops, missing string }{
		{newClone + `, folder: shop, state: poweredon`, "clone power", "folder shop does not exist"},
		{newVM + `, folder: shop`, "create", "folder shop does not exist"},
		{newClone + `, template: silver`, "clone", "template silver does not exist"},
		{newClone + `, snapshot_src: base`, "clone", "snapshot_src base"},
		{newClone + `, resource_pool: gold`, "clone", "resource_pool gold"},
		{newClone + `, networks: [{name: shop}]`, "clone", "matches no network"},
		{newClone + `, customvalues: [{key: owner, value: ops}]`, "clone customvalues", "customvalues[owner]"},
		{newClone + `, tags: [shop]`, "clone attach_tags", "there is no tag"},
		{`name: db, tags: [shop]`, "attach_tags", "there is no tag"},
		{`name: db, networks: [{name: shop}]`, "reconfig", "matches no network"},
		{`name: web, state: poweredon`, "power", "the VM web does not exist"},
		{`name: web, folder: shop, state: poweredoff`, "power", "the VM web does not exist"},
		{`name: web, state: shutdownguest`, "power", "the VM web does not exist"},
		{`name: web, state: rebootguest`, "power", "the VM web does not exist"},
		{`name: web, hardware: {memory_mb: 1024}`, "reconfig", "the VM web does not exist"},
	} {
		t.Run(row.options, func(t *testing.T) {
			s := s.in(t)
			s.Reset(nil)
			result := s.run(row.options, checkMode).Changed(t)
			result.Expect(t, lab.Args{"ops.#.op": strings.Fields(row.ops), "change_applied": false})
			s.expectWarnings(result, "could not validate", row.missing)
			s.expect(s.run(row.options), `failed: true, changed: false`)
			if writes := s.Writes(); len(writes) > 0 {
				t.Errorf("it wrote %v", writes)
			}
		})
	}
}

func TestCheckModeStillRefusesWhatNoEarlierTaskMends(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	for options, phrase := range map[string]string{
		`name: web, template: golden`:                              "folder is needed",
		`name: web, folder: shop, guest_id: debian11_64Guest`:      "hardware.num_cpus is needed",
		newClone + `, folder: shop, linked_clone: true`:            "needs snapshot_src",
		newClone + `, cluster: nowhere`:                            "cluster nowhere",
		newClone + `, networks: [{name: x}], disk: [{size_mb: 1}]`: "cannot shrink",
	} {
		s.refuses("validate", phrase, options, checkMode)
	}
	s.run(removeWeb, checkMode).Unchanged(t)
}
