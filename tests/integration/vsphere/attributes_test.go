package vsphere_test

import (
	"strings"
	"testing"

	"settle/modules/vmware_category"
	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_tag"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab/vspherelab"
)

func TestCustomAttributesAreDefinedSetAndCleared(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/away").Disconnected()
	s.AddVM(t, "/DC0/vm/prod/deep/db")
	task := s.asDocumented(vmwareguestcustomattributes.Module, vmwareguestcustomattributes.Privileges, vspherelab.Places{privileges.Folder: {"/DC0/vm"}, privileges.Root: {"/"}})

	made := task.settles("define_attribute define_attribute customvalues", `name: web, attributes: [{name: owner, value: dev}, {name: blank}, {name: owner, value: ops}]`)
	s.expect(made, `custom_attributes: {owner: ops, blank: ""}`)
	s.expect(task.settles("customvalues", `name: web, attributes: [{name: owner, value: ops}, {name: blank, value: 7}]`), `custom_attributes: {blank: "7"}`)
	s.expect(s.info(`name: web`), `instance.customvalues: {owner: ops, blank: "7"}`)
	s.expect(task.settles("customvalues", `name: web, state: absent, attributes: [{name: owner, value: ops}, {name: unknown}]`), `custom_attributes: {owner: ""}`)
	s.expect(s.info(`name: web`), `instance.customvalues: {owner: "", blank: "7"}`)

	task.settles("define_attribute customvalues", `name: web, attributes: [{name: db password, value: first-word}]`)
	changed := task.settles("customvalues", `name: web, attributes: [{name: db password, value: second-word}]`)
	if strings.Contains(changed.Raw, "first-word") || strings.Contains(changed.Raw, "second-word") {
		t.Errorf("a secret is in the result: %s", changed.Raw)
	}

	const fresh = `attributes: [{name: fresh, value: x}]`
	task.declines("lookup", "wbe", `name: wbe`, fresh)
	task.declines("validate", "disconnected", `name: away`, fresh)
	task.declines("lookup", "deep", `name: db, folder: /DC0/vm/prod`, fresh)
	task.declines("args", "must not be empty", `name: web, attributes: [{name: " "}]`)

	proxy := s.proxied()
	tagTask{s, vmwareguestcustomattributes.Module}.do(`name: web, attributes: [{name: blank, value: 7}]`).Unchanged(t)
	if got := len(proxy.Requests()); got > 5 {
		t.Errorf("an unchanged task made %d requests", got)
	}
}

func TestAStandaloneHostHasNoCustomAttributes(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.AddVM(t, "/ha-datacenter/vm/web")
	tagTask{s, vmwareguestcustomattributes.Module}.declines("validate", "belong to vCenter", `name: web, attributes: [{name: owner, value: ops}]`)
}

func TestAnAttributeWithNoValueIsKept(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	task := tagTask{s, vmwareguestcustomattributes.Module}
	task.settles("define_attribute customvalues", `name: web, attributes: [{name: owner, value: ops}]`)
	task.do(`name: web, attributes: [{name: owner}]`).Unchanged(t)
	task.do(`name: web, attributes: [{name: owner, value: null}]`).Unchanged(t)
	s.expect(s.info(`name: web`), `instance.customvalues: {owner: ops}`)
	task.settles("customvalues", `name: web, attributes: [{name: owner, value: ""}]`)
	s.expect(s.info(`name: web`), `instance.customvalues: {owner: ""}`)
}

func TestAttributesNeedTheNameToAgreeWithTheID(t *testing.T) {
	s := vcenter(t)
	byID, task := "moid: "+s.AddVM(t, web).Reference().Value, tagTask{s, vmwareguestcustomattributes.Module}
	s.DefineAttribute(t, "owner")
	for _, given := range []string{`attributes: [{name: owner, value: ops}]`, `attributes: [{name: fresh, value: x}]`} {
		task.declines("lookup", "scratch", byID, `name: scratch`, given)
		task.declines("lookup", "scratch", byID, `name: scratch`, given, checkMode)
		task.do(byID, `name: web`, given).Changed(t)
	}
}

func TestAttributesAreNotDefinedForATaskThatIsThenRefused(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/prod/web")
	task := tagTask{s, vmwareguestcustomattributes.Module}
	task.settles("define_attribute customvalues", `name: web, folder: /DC0/vm, attributes: [{name: owner, value: ops}]`)
	const clearing = `name: web, attributes: [{name: fresh, value: x}, {name: owner, value: ""}]`
	task.declines("lookup", "folder", clearing, "folder: /DC0/vm")
	task.settles("define_attribute customvalues customvalues", clearing)
}

func TestTheMaskIsNoValueToWrite(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.furnishTags()
	const mask, phrase = `"********"`, "stands for a secret"
	tagTask{s, vmwareguestcustomattributes.Module}.declines("args", phrase, `name: web, attributes: [{name: word, value: `+mask+`}]`)
	tagTask{s, vmwaretag.Module}.declines("args", phrase, `tag: prod, category: env, description: `+mask)
	tagTask{s, vmwarecategory.Module}.declines("args", phrase, `category_name: env, category_description: `+mask)
	s.deploy(vspherelab.NewImage("disk").OVA(t), `properties: {admin.word: `+mask+`}`).Failed(t, "args", phrase)

	// A result shows the task's own password as the mask, inside other text too.
	tagTask{s, vmwareguestcustomattributes.Module}.do(`name: web, attributes: [{name: note, value: "log in with ` + vspherelab.Password + `"}]`).Changed(t)
	tagTask{s, vmwareguestcustomattributes.Module}.declines("validate", phrase, `name: web, attributes: [{name: note, value: "log in with ********, patched"}]`)

	// A removal writes no value.
	tagTask{s, vmwareguestcustomattributes.Module}.do(`name: web, state: absent, attributes: [{name: word, value: ` + mask + `}]`).Unchanged(t)
	tagTask{s, vmwaretag.Module}.do(`tag: prod, category: env, state: absent, description: ` + mask).Changed(t)
	tagTask{s, vmwarecategory.Module}.do(`category_name: env, state: absent, category_description: ` + mask).Changed(t)
}
