package vsphere_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/tags"

	"settle/modules/vmware_category"
	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_info"
	"settle/modules/vmware_tag"
	"settle/modules/vmware_tag_manager"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// tagTask runs one module on a site.
type tagTask struct {
	*site
	module ansible.Module
}

// asDocumented is a module run by a user with exactly its documented privileges.
func (s *site) asDocumented(module ansible.Module, table privileges.Table, places vspherelab.Places) tagTask {
	return tagTask{&site{s.Server, s.t, s.connection.With(s.AddDocumentedUser(s.t, table, places))}, module}
}

func (k tagTask) do(options ...string) lab.Result {
	k.t.Helper()
	return lab.Execute(k.t, k.module, k.args(options...))
}

// settles expects check mode to plan those writes and make none, a run to make them, and a rerun to make none.
func (k tagTask) settles(ops string, options ...string) lab.Result {
	k.t.Helper()
	k.Reset(nil)
	planned := k.do(append(options, checkMode)...).Changed(k.t).Expect(k.t, lab.Args{"ops.#.op": strings.Fields(ops)})
	if writes := k.Writes(); len(writes) > 0 {
		k.t.Fatalf("check mode wrote: %v", writes)
	}
	result := k.do(append(options, `_ansible_diff: true`)...).Changed(k.t)
	result.Expect(k.t, lab.Args{"ops.#.op": strings.Fields(ops), "change_applied": true, "diff": planned.Get("diff").Value()})
	k.Reset(nil)
	k.do(options...).Unchanged(k.t)
	if writes, open := k.Writes(), k.RESTSessions(); len(writes) > 0 || open > 0 {
		k.t.Fatalf("the rerun wrote %v, and %d REST sessions are open", writes, open)
	}
	return result
}

func (k tagTask) declines(op, phrase string, options ...string) {
	k.t.Helper()
	k.Reset(nil)
	k.do(options...).Failed(k.t, op, phrase).Expect(k.t, lab.Args{"changed": false})
	if writes := k.Writes(); len(writes) > 0 {
		k.t.Fatalf("a refused task wrote: %v", writes)
	}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

// furnishTags makes env, which allows one tag, and role. Both have a tag named test.
func (s *site) furnishTags() (fixture vspherelab.Tagging, env, role map[string]string) {
	fixture = s.Tagging(s.t)
	env = fixture.AddCategory(tags.Category{Name: "env", Cardinality: "SINGLE"}, "prod", "test", "dev")
	role = fixture.AddCategory(tags.Category{Name: "role", Cardinality: "MULTIPLE"}, "web", "db", "test")
	return fixture, env, role
}

func TestCategoriesAndTagsFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"batch", "documented calls"} {
		t.Run(service, func(t *testing.T) {
			s := vcenter(t)
			if service != "batch" {
				s.RefuseBatchService(http.StatusNotFound)
			}
			fixture, global := s.Tagging(t), vspherelab.Places{privileges.Global: {"/"}}
			categories := s.asDocumented(vmwarecategory.Module, vmwarecategory.Privileges, global)
			members := s.asDocumented(vmwaretag.Module, vmwaretag.Privileges, global)

			made := categories.settles("create", `category_name: "a/b: 50%", category_cardinality: single, associable_object_types: [Virtual Machine, Host]`)
			id := made.Get("category_results.category_id").String()
			s.expect(made, `category_results.msg: "Category 'a/b: 50%' created."`)
			s.expect(members.settles("create", `name: "é&?", description: first, category_id: "`+id+`"`), `tag_status.msg: "Tag 'é&?' created."`)
			renamed := categories.settles("update", `category_name: "a/b: 50%", new_category_name: env, category_description: Where`)
			renamed.Expect(t, lab.Args{"category_results.category_id": id})
			members.settles("create", `tag: prod, category: env`)
			s.expect(members.settles("update", `tag_name: "é&?", category_name: env, description: ""`), `diff.before.description: first, diff.after.description: ""`)
			categories.declines("validate", "category_cardinality: single", `category_name: env, category_cardinality: multiple`)
			expectText(t, fixture.Describe(), "env \"Where\" SINGLE [VirtualMachine urn:vim25:HostSystem]\nenv:prod \"\"\nenv:é&? \"\"")

			members.declines("lookup", `the nearest is env`, `tag: x, category: Env`)
			members.settles("delete", `tag: "é&?", category: env, state: absent`)
			s.expect(categories.settles("delete", `category_name: env, state: absent`), `diff.before.tags: [prod]`)
			s.expectWarnings(members.do(`tag: prod, category: env, state: absent`).Unchanged(t), "Nothing is deleted")
			expectText(t, fixture.Describe(), "")
		})
	}
}

func TestTagsNameWhatTheLoginLacks(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.furnishTags()
	reader := s.as("reader", vspherelab.Grant{On: "/"})
	const prod = `object_type: VirtualMachine, object_name: web, tag_names: [prod]`
	unchanged := lab.Args{"changed": false}
	tagTask{reader, vmwarecategory.Module}.do(`category_name: new`).Failed(t, "create", "InventoryService.Tagging.CreateCategory").Expect(t, unchanged)
	tagTask{reader, vmwaretag.Module}.do(`tag: dev, category: env, state: absent`).Failed(t, "delete", "InventoryService.Tagging.DeleteTag").Expect(t, unchanged)
	tagTask{reader, vmwaretagmanager.Module}.do(prod).Failed(t, "attach_tags", "InventoryService.Tagging.AttachTag").Expect(t, unchanged)
	tagTask{s.as("tenant", vspherelab.Grant{On: "/DC0/vm"}), vmwaretagmanager.Module}.declines("lookup", "needs a global permission", prod)
	tagTask{s, vmwarecategory.Module}.declines("connect", "user name and password", `category_name: new, password: wrong-word`)
}

func TestAStandaloneHostHasNoTags(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.AddVM(t, "/ha-datacenter/vm/web")
	tagTask{s, vmwarecategory.Module}.declines("connect", "tags belong to vCenter", `category_name: env`)
	tagTask{s, vmwareguestinfo.Module}.declines("lookup", "tags belong to vCenter", `name: web, tags: true`)
	tagTask{s, vmwareguest.Module}.declines("lookup", "tags belong to vCenter", `name: web, annotation: new, tags: [prod]`)
}

func TestTagManagerAddsReplacesSetsAndRemoves(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Reference()
	fixture, env, _ := s.furnishTags()
	manager := s.asDocumented(vmwaretagmanager.Module, vmwaretagmanager.Privileges, vspherelab.Places{privileges.Global: {"/"}, privileges.Tagged: {web}})
	const named = `object_type: VirtualMachine, object_name: web`

	manager.settles("attach_tags", named, `tag_names: [prod, "role:test", {category: role, tag: web}]`)
	expectText(t, fixture.On(vm), "env:prod role:test role:web")
	replaced := manager.settles("replace_tag", `object_type: VirtualMachine, state: present, tag_names: [dev], moid: `+vm.Value)
	prod, err := fixture.GetTag(t.Context(), env["prod"])
	lab.Must(t, err)
	replaced.Expect(t, lab.Args{
		"tag_status.attached_tags": []string{prod.CategoryID + ":dev"}, "tag_status.detached_tags": []string{prod.CategoryID + ":prod"},
		"tag_status.previous_tags.#": 3, "tag_status.current_tags.#": 3, "diff.after.tags": []string{"env:dev", "role:test", "role:web"},
	})
	manager.settles("attach_tags replace_tag detach_tags", named, `state: set, tag_names: [db, web, "env:test"]`)
	expectText(t, fixture.On(vm), "env:test role:db role:web")
	manager.settles("detach_tags", named, `state: remove, tag_names: "db,prod"`)
	expectText(t, fixture.On(vm), "env:test role:web")

	manager.declines("lookup", "env:test, role:test", named, `tag_names: [db, test]`)
	manager.declines("validate", "allows one tag", named, `tag_names: [db, prod, dev]`)
	manager.declines("args", "no space after the colon", named, `tag_names: [{env: prod}]`)
	manager.declines("lookup", "there is no VirtualMachine vm-999", `object_type: VirtualMachine, moid: vm-999, state: remove, tag_names: [db]`)
	fixture.AddCategory(tags.Category{Name: "year", Cardinality: "SINGLE", AssociableTypes: []string{"VirtualMachine"}}, "2024")
	manager.declines("validate", "only for VirtualMachine", `object_type: Datacenter, object_name: DC0, tag_names: [2024]`)
	manager.settles("attach_tags", named, `tag_names: [2024]`)
	manager.settles("detach_tags", named, `state: set, tag_names: []`)
	expectText(t, fixture.On(vm), "")
}

func TestAReplacementThatFailsHalfWay(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Reference()
	fixture, env, _ := s.furnishTags()
	fixture.Attach(env["dev"], vm)
	manager, refusal := tagTask{s, vmwaretagmanager.Module}, vspherelab.Fault{Fail: "The database is full"}
	const prod, attach = `object_type: VirtualMachine, object_name: web, tag_names: [prod]`, "AttachMultipleTagsToObject"

	s.Reset(vspherelab.Once(attach, refusal))
	s.expect(manager.do(prod).Failed(t, "replace_tag", "The database is full (error). The object keeps env:dev"),
		`changed: false, "ops.#.outcome": [failed], tag_status.detached_tags: []`)
	expectText(t, fixture.On(vm), "env:dev")

	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Method == attach {
			return refusal
		}
		return vspherelab.Fault{}
	})
	s.expect(manager.do(prod).Failed(t, "replace_tag", "Attaching env:dev again failed too"),
		`changed: true, change_applied: true, ops.0.partial: true, "tag_status.detached_tags.#": 1, tag_status.current_tags: []`)
	expectText(t, fixture.On(vm), "")
	manager.settles("attach_tags", prod)
}

func TestTagManagerFindsEachTypeOfObject(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Pod = 1 }})
	s.AddVM(t, "/DC0/vm/a/twin")
	s.AddVM(t, "/DC0/vm/b/twin")
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	s.Folder(t, "/DC0/network/dmz")
	fixture, _, _ := s.furnishTags()
	manager := tagTask{s, vmwaretagmanager.Module}
	for _, row := range []struct{ kind, name, path string }{
		{"VirtualMachine", "/DC0/vm/b/twin", "/DC0/vm/b/twin"},
		{"VirtualMachine", "DC0/vm/a/twin", "/DC0/vm/a/twin"},
		{"Datacenter", "DC0", "/DC0"},
		{"ClusterComputeResource", "DC0_C0", "/DC0/host/DC0_C0"},
		{"HostSystem", "DC0_C0_H1", "/DC0/host/DC0_C0/DC0_C0_H1"},
		{"ResourcePool", "gold", "/DC0/host/DC0_C0/Resources/gold"},
		{"Folder", "dmz", "/DC0/network/dmz"},
		{"Datastore", "LocalDS_1", "/DC0/datastore/LocalDS_1"},
		{"DatastoreCluster", "DC0_POD0", "/DC0/datastore/DC0_POD0"},
		{"DistributedVirtualSwitch", "DVS0", "/DC0/network/DVS0"},
		{"DistributedVirtualPortgroup", "DVS0:DC0_DVPG0", "/DC0/network/DC0_DVPG0"},
	} {
		manager.do(fmt.Sprintf(`object_type: %s, object_name: %q, tag_names: [prod]`, row.kind, row.name)).Changed(t).
			Expect(t, lab.Args{"ops.0.target": row.path + ": env:prod"})
		expectText(t, fixture.On(s.Ref(t, row.path)), "env:prod")
	}
	manager.do(`object_type: VirtualMachine, tag_names: [web], object_name: ` + s.VM(t, "/DC0/vm/b/twin").UUID(t.Context())).Changed(t)
	expectText(t, fixture.On(s.Ref(t, "/DC0/vm/b/twin")), "env:prod role:web")
	manager.declines("lookup", "/DC0/vm/a/twin", `object_type: VirtualMachine, object_name: twin, tag_names: [prod]`)
	manager.declines("lookup", `the nearest is twin`, `object_type: VirtualMachine, object_name: "Twin ", tag_names: [prod]`)
	manager.declines("lookup", "there is no DistributedVirtualPortgroup", `object_type: DistributedVirtualPortgroup, object_name: "other:DC0_DVPG0", tag_names: [prod]`)
}

func TestGuestBuildsATaggedVMUnderOneDiff(t *testing.T) {
	s := vcenter(t)
	fixture, _, role := s.furnishTags()
	task := tagTask{s, vmwareguest.Module}
	task.declines("lookup", `there is no tag "prood" (the nearest is prod)`, newVM, `tags: [prood]`)

	built := task.settles("create attach_tags power", newVM, `state: poweredon, tags: [prod, web]`)
	s.expect(built, `diff.after.tags: ["env:prod", "role:web"], diff.after.name: web`)
	vm := s.Ref(t, web)
	expectText(t, fixture.On(vm), "env:prod role:web")

	drifted := task.do(`name: web, state: poweredon, tags: [dev]`).Failed(t, "validate", "reconfigure: true")
	s.expect(drifted, `drift: [{option: tags, actual: ["env:prod", "role:web"], wanted: ["env:dev", "role:web"]}]`)
	edited := task.settles("replace_tag reconfig", `name: web, annotation: new, tags: [dev]`)
	s.expect(edited, `diff.before.tags: ["env:prod", "role:web"], diff.after.annotation: new, changes.tags: ["env:dev", "role:web"]`)

	s.expect(s.info(`name: web, tags: true`), `instance.tags: [dev, web], instance.hw_name: web`)
	s.expect(s.info(`name: web, tags: true, schema: vsphere, properties: [name]`), `instance: {name: web, tags: [dev, web]}`)
	member, err := fixture.GetTag(t.Context(), role["web"])
	lab.Must(t, err)
	s.info(`name: web, tags: true, tag_details: true`).Expect(t, lab.Args{"instance.tags.1": lab.Args{
		"id": member.ID, "name": "web", "description": "About web", "category_id": member.CategoryID, "category_name": "role",
	}})
	task.settles("power destroy", `name: web, state: absent, force: true, tags: [gone]`)

	s.Reset(vspherelab.Once("AttachMultipleTagsToObject", vspherelab.Fault{Fail: "Busy"}))
	s.expect(task.do(newVM, `state: poweredon, tags: [prod]`).Failed(t, "attach_tags", "run the task again with reconfigure: true"), `changed: true`)
	s.expect(s.info(`name: web, tags: true`), `instance.tags: []`)
	task.settles("attach_tags power", newVM, `state: poweredon, tags: [prod], reconfigure: true`)
}

func TestUnchangedTagTasksMakeFewRequests(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.Crowd(t, vm, "/DC0/vm", 300)
	fixture, env, _ := s.furnishTags()
	many := make([]string, 200)
	for i := range many {
		many[i] = fmt.Sprint("team-", i)
	}
	fixture.AddCategory(tags.Category{Name: "team", Cardinality: "MULTIPLE"}, many...)
	fixture.Attach(env["prod"], vm.Reference())
	proxy, worker := s.proxied(), lab.StartWorker(t)
	for _, row := range []struct {
		module   ansible.Module
		options  string
		requests int
		kept     int
		soap     bool
	}{
		{vmwarecategory.Module, `category_name: env`, 3, 1, false},
		{vmwaretag.Module, `tag: prod, category: env, description: About prod`, 4, 2, false},
		{vmwaretagmanager.Module, `object_type: VirtualMachine, tag_names: [prod], moid: ` + vm.Reference().Value, 5, 3, false},
		{vmwaretagmanager.Module, `object_type: VirtualMachine, tag_names: [prod], object_name: web`, 9, 4, true},
		{vmwareguest.Module, `name: web, tags: [prod]`, 10, 5, true},
		{vmwareguestinfo.Module, `name: web, tags: true`, 10, 5, true},
	} {
		proxy.Reset(nil)
		tagTask{s, row.module}.do(row.options).Unchanged(t)
		requests := proxy.Requests()
		soap := slices.ContainsFunc(requests, func(request lab.Request) bool { return request.URL.Path == "/sdk" })
		if len(requests) != row.requests || soap != row.soap {
			t.Errorf("%s with %s made %d requests, want %d; SOAP: %v", row.module.Name, row.options, len(requests), row.requests, soap)
		}
		for range 2 {
			proxy.Reset(nil)
			worker.Run(t, row.module.Name, s.args(row.options)).Unchanged(t)
		}
		if got := len(proxy.Requests()); got != row.kept {
			t.Errorf("%s with %s made %d requests with kept logins, want %d", row.module.Name, row.options, got, row.kept)
		}
	}
	worker.End(t)
	if open := s.RESTSessions(); open > 0 {
		t.Errorf("the worker left %d REST sessions", open)
	}
}

func TestADescriptionIsClearedOnlyByEmptyText(t *testing.T) {
	s := vcenter(t)
	fixture := s.Tagging(t)
	fixture.AddCategory(tags.Category{Name: "env", Description: "Where", Cardinality: "SINGLE"}, "prod")
	categories, members := tagTask{s, vmwarecategory.Module}, tagTask{s, vmwaretag.Module}
	members.do(`tag: prod, category: env`).Unchanged(t)
	members.do(`tag: prod, category: env, description: null`).Unchanged(t)
	categories.do(`category_name: env`).Unchanged(t)
	expectText(t, fixture.Describe(), "env \"Where\" SINGLE []\nenv:prod \"About prod\"")
	members.settles("update", `tag: prod, category: env, description: ""`)
	categories.settles("update", `category_name: env, category_description: ""`)
	expectText(t, fixture.Describe(), "env \"\" SINGLE []\nenv:prod \"\"")
}

func TestACategoryThatDiffersForGoodIsRefused(t *testing.T) {
	s := vcenter(t)
	s.furnishTags()
	categories := tagTask{s, vmwarecategory.Module}
	for _, more := range []string{"", checkMode, "category_description: new"} {
		categories.declines("validate", "category_cardinality: single", `category_name: env, category_cardinality: multiple`, more)
		categories.declines("validate", "leave associable_object_types out", `category_name: env, associable_object_types: [Host]`, more)
	}
	s.expectWarnings(categories.do(`category_name: env, category_cardinality: single, associable_object_types: [All objects]`).Unchanged(t))
	tagTask{s, vmwaretag.Module}.declines("lookup", "goes in category_name", `tag: prod, category_id: env, state: absent`)
	tagTask{s, vmwaretagmanager.Module}.declines("args", "tag_names", `object_type: Datacenter, object_name: DC0, state: set, tag_names: ""`)
	categories.settles("delete", `category_name: env, category_cardinality: multiple, state: absent`)
}

func TestAnyRefusalOfTheBatchServiceLeadsToTheDocumentedCalls(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.furnishTags()
	proxy := s.proxied()
	for _, status := range []int{200, 302, 409, 500, 502, 503} {
		s.RefuseBatchService(status)
		proxy.Reset(nil)
		tagTask{s, vmwaretag.Module}.do("tag: prod, category: env").Unchanged(t)
		asked := slices.DeleteFunc(proxy.Requests(), func(request lab.Request) bool { return !strings.HasPrefix(vspherelab.MethodOf(request), "GetAll") })
		if len(asked) != 2 {
			t.Errorf("a batch service that answers %d was asked %d times", status, len(asked))
		}
	}
	s.RefuseBatchService(http.StatusInternalServerError)
	tagTask{s, vmwarecategory.Module}.settles("create", "category_name: tier")
	tagTask{s, vmwaretagmanager.Module}.settles("attach_tags", "object_type: VirtualMachine, object_name: web, tag_names: [prod]")
	s.expect(s.info("name: web, tags: true"), "instance.tags: [prod]")

	s.RefuseBatchService(http.StatusUnauthorized)
	tagTask{s, vmwarecategory.Module}.declines("lookup", "Unauthorized", "category_name: zone")
}
