package vsphere_test

import (
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/attributes"
	"settle/pkg/vsphere/category"
	"settle/pkg/vsphere/copyfile"
	"settle/pkg/vsphere/deployovf"
	"settle/pkg/vsphere/folder"
	"settle/pkg/vsphere/tag"
	"settle/pkg/vsphere/tagmanager"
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
		{tag.Module, "tag: gold, category: tier", `no category "tier"`, "lookup", []string{"create"}},
		{tag.Module, `tag: gold, category_id: ""`, "must not be empty", "args", []string{"create"}},
		{tagmanager.Module, ofVM + "web, tag_names: [prod, gold]", `no tag "gold"`, "lookup", []string{"attach_tags"}},
		{tagmanager.Module, ofVM + "later, tag_names: [prod]", `no VirtualMachine "later"`, "lookup", []string{"attach_tags"}},
		{tagmanager.Module, "object_type: Folder, object_name: later, tag_names: [gold], state: remove", `"later"`, "lookup", []string{"detach_tags"}},
		{attributes.Module, "name: later" + owner, "later does not exist", "lookup", []string{"customvalues"}},
		{folder.Module, "datacenter: DC0, parent_folder: shop/eu, folder_name: web", "shop/eu does not exist", "validate", []string{"create"}},
		{deployovf.Module, deploy + image + ", folder: shop", "shop does not exist", "validate", []string{"import", "power"}},
		{deployovf.Module, deploy + "/not/yet.ova", "/not/yet.ova", "validate", []string{"import", "power"}},
		{copyfile.Module, copyFrom + "/not/yet.iso, datastore: LocalDS_0", "/not/yet.iso", "validate", []string{"upload"}},
		{copyfile.Module, copyFrom + image + ", datastore: later", "later was not found", "validate", []string{"upload"}},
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
		{tag.Module, "tag: gold, category_id: env", "lookup", "goes in category_name"},
		{tag.Module, `tag: gold, category: ""`, "args", "must not be empty"},
		{tagmanager.Module, ofVM + "twin, tag_names: [prod]", "lookup", "2 objects match"},
		{tagmanager.Module, ofVM + "later, tag_names: [gold, test]", "lookup", "2 tags match"},
		{tagmanager.Module, ofVM + "later, tag_names: [gold, prod, dev]", "validate", "allows one tag"},
		{attributes.Module, "name: twin" + owner, "lookup", "2 VMs match"},
		{folder.Module, "datacenter: nope, folder_name: web", "validate", "nope"},
		{deployovf.Module, deploy + image + ", folder: shop, deployment_option: huge", "validate", "has small, large"},
		{copyfile.Module, copyFrom + t.TempDir() + ", datastore: LocalDS_0", "validate", "not a regular file"},
	} {
		tagTask{s, row.module}.do(row.options, checkMode).Failed(t, row.failed, row.phrase).Expect(t, lab.Args{"changed": false})
	}
	s.deploy(image, "folder: shop, networks: {management: VM Network}", checkMode).Failed(t, "validate", "networks[management]")
	tagTask{s, category.Module}.do("category_name: tier, state: absent", checkMode).Unchanged(t)
	s.expectNoWrites()
}
