package vsphere_test

import (
	"testing"

	"settle/modules/vcenter_folder"
	"settle/modules/vmware_category"
	"settle/modules/vmware_deploy_ovf"
	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_tag"
	"settle/modules/vmware_tag_manager"
	"settle/modules/vsphere_copy"
	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestCheckModeExpectsFoldersTagsAndFilesOfEarlierTasks(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/a/twin")
	s.AddVM(t, "/DC0/vm/b/twin")
	s.furnishTags()
	image := vspherelab.NewImage("disk").OVA(t)
	const ofVM, owner = "object_type: VirtualMachine, object_name: ", ", attributes: [{name: owner, value: ops}]"
	deploy := "name: app, datacenter: DC0, datastore: LocalDS_0, networks: {Management: VM Network}, ovf: "
	copyFrom := "path: a.iso, src: "
	s.Reset(nil)

	for _, row := range []struct {
		module                   ansible.Module
		options, missing, failed string
		ops                      []string
	}{
		{vmwaretag.Module, "tag: gold, category: tier", `no category "tier"`, "lookup", []string{"create"}},
		{vmwaretag.Module, `tag: gold, category_id: ""`, "must not be empty", "args", []string{"create"}},
		{vmwaretagmanager.Module, ofVM + "web, tag_names: [prod, gold]", `no tag "gold"`, "lookup", []string{"attach_tags"}},
		{vmwaretagmanager.Module, ofVM + "later, tag_names: [prod]", `no VirtualMachine "later"`, "lookup", []string{"attach_tags"}},
		{vmwaretagmanager.Module, "object_type: Folder, object_name: later, tag_names: [gold], state: remove", `"later"`, "lookup", []string{"detach_tags"}},
		{vmwareguestcustomattributes.Module, "name: later" + owner, "later does not exist", "lookup", []string{"customvalues"}},
		{vcenterfolder.Module, "datacenter: DC0, parent_folder: shop/eu, folder_name: web", "shop/eu does not exist", "validate", []string{"create"}},
		{vmwaredeployovf.Module, deploy + image + ", folder: shop", "shop does not exist", "validate", []string{"import", "power"}},
		{vmwaredeployovf.Module, deploy + "/not/yet.ova", "/not/yet.ova", "validate", []string{"import", "power"}},
		{vspherecopy.Module, copyFrom + "/not/yet.iso, datastore: LocalDS_0", "/not/yet.iso", "validate", []string{"upload"}},
		{vspherecopy.Module, copyFrom + image + ", datastore: later", "later was not found", "validate", []string{"upload"}},
	} {
		task := tagTask{s, row.module}
		predicted := task.do(row.options, checkMode).Changed(t).Expect(t, lab.Args{"ops.#.op": row.ops, "change_applied": false})
		s.expectWarnings(predicted, "Check mode could not validate", row.missing)
		task.do(row.options).Failed(t, row.failed, row.missing).Expect(t, lab.Args{"changed": false})
	}
	s.expect(s.vcenterFolder("parent_folder: shop/eu, folder_name: web", checkMode), "result.path: /DC0/vm/shop/eu/web")
	s.expect(s.deploy(image, "folder: shop", checkMode), "instance: {hw_name: app}")

	// No earlier task can cure these.
	for _, row := range []struct {
		module                  ansible.Module
		options, failed, phrase string
	}{
		{vmwaretag.Module, "tag: gold, category_id: env", "lookup", "goes in category_name"},
		{vmwaretag.Module, `tag: gold, category: ""`, "args", "must not be empty"},
		{vmwaretagmanager.Module, ofVM + "twin, tag_names: [prod]", "lookup", "2 objects match"},
		{vmwaretagmanager.Module, ofVM + "later, tag_names: [gold, test]", "lookup", "2 tags match"},
		{vmwaretagmanager.Module, ofVM + "later, tag_names: [gold, prod, dev]", "validate", "allows one tag"},
		{vmwareguestcustomattributes.Module, "name: twin" + owner, "lookup", "2 VMs match"},
		{vcenterfolder.Module, "datacenter: nope, folder_name: web", "validate", "nope"},
		{vmwaredeployovf.Module, deploy + image + ", folder: shop, deployment_option: huge", "validate", "has small, large"},
		{vspherecopy.Module, copyFrom + t.TempDir() + ", datastore: LocalDS_0", "validate", "not a regular file"},
	} {
		tagTask{s, row.module}.do(row.options, checkMode).Failed(t, row.failed, row.phrase).Expect(t, lab.Args{"changed": false})
	}
	s.deploy(image, "folder: shop, networks: {management: VM Network}", checkMode).Failed(t, "validate", "networks[management]")
	tagTask{s, vmwarecategory.Module}.do("category_name: tier, state: absent", checkMode).Unchanged(t)
	s.expectNoWrites()
}
