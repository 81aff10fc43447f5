package vsphere_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vcenter_folder"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func (s *site) vcenterFolder(options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, vcenterfolder.Module, lab.Args{"datacenter": "DC0"}.With(s.args(options...)))
}

// withRolesOf is the same site for a user who has exactly a module's documented privileges.
func (s *site) withRolesOf(table privileges.Table, places vspherelab.Places) *site {
	return &site{s.Server, s.t, s.connection.With(s.AddDocumentedUser(s.t, table, places))}
}

func TestFolderLifecycle(t *testing.T) {
	s := vcenter(t).withRolesOf(vcenterfolder.Privileges, vspherelab.Places{
		privileges.ParentFolder: {"/DC0/vm", "/DC0/host", "/DC0/datastore", "/DC0/network"},
	})
	for _, kind := range []string{"vm", "host", "datastore", "network"} {
		options, path := `folder_name: "shop/50% off/a%2fb", folder_type: `+kind, "/DC0/"+kind+"/shop/50%25 off/a%2fb"
		want := lab.Args{"result.path": path, "ops.#.op": []string{"create", "create", "create"}}
		s.Reset(nil)
		s.vcenterFolder(options, checkMode).Changed(t).Expect(t, want).Expect(t, lab.Args{"diff.after.path": path})
		if writes := s.Writes(); len(writes) > 0 {
			t.Fatalf("check mode wrote: %v", writes)
		}
		s.vcenterFolder(options).Changed(t).Expect(t, want)
		s.vcenterFolder(options).Unchanged(t).Expect(t, lab.Args{"result.path": path})
		s.vcenterFolder(`folder_name: shop, state: absent, _ansible_diff: true, folder_type: `+kind).Changed(t).
			Expect(t, lab.Args{"diff.before.contents": []string{"/DC0/" + kind + "/shop/50%25 off", path}, "result": lab.Args{}})
		if s.Find(t, "/DC0/"+kind+"/shop") != nil {
			t.Fatalf("the %s folder is still there", kind)
		}
		s.vcenterFolder(options, "state: absent").Unchanged(t)
	}
}

func TestFolderThatHoldsVMsNeedsForce(t *testing.T) {
	s := vcenter(t)
	running := s.AddVM(t, "/DC0/vm/shop/web/a").Running()
	s.AddVM(t, "/DC0/vm/shop/b")
	s = s.withRolesOf(vcenterfolder.Privileges, vspherelab.Places{privileges.ParentFolder: {"/DC0/vm"}})
	const absent = "folder_name: shop, state: absent"
	s.Reset(nil)
	s.vcenterFolder(absent).Failed(t, "validate", "holds /DC0/vm/shop/b, /DC0/vm/shop/web/a", "force: true")
	s.vcenterFolder(absent, "force: true").Failed(t, "validate", "running: /DC0/vm/shop/web/a")
	if writes := s.Writes(); len(writes) > 0 {
		t.Fatalf("a refused task wrote: %v", writes)
	}
	s.Finish(t)(running.PowerOff(t.Context()))
	s.vcenterFolder(absent, "force: true").Changed(t)
	if _, err := os.Stat(s.DatastoreFolder("b/b.vmx")); err != nil || s.Find(t, "/DC0/vm/shop") != nil {
		t.Fatalf("the folder is still there, or a VM has lost its files: %v", err)
	}
}

func TestFolderRemovalThatStopsHalfWay(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/shop/a")
	last := s.AddVM(t, "/DC0/vm/shop/b")
	s.Reset(func(vspherelab.Call) vspherelab.Fault {
		last.Running()
		return vspherelab.Fault{}
	})
	s.vcenterFolder("folder_name: shop, state: absent, force: true").Failed(t, "destroy", "InvalidState").
		Expect(t, lab.Args{"change_applied": true, "ops.0.partial": true})
}

func TestFolderNameThatIsTaken(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.vcenterFolder("folder_name: web").Failed(t, "create", "beside the VirtualMachine /DC0/vm/web").Expect(t, lab.Args{"changed": false})

	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Number > 0 {
			return vspherelab.Fault{}
		}
		s.Folder(t, "/DC0/vm/shop")
		return vspherelab.Fault{Refuse: &types.DuplicateName{}}
	})
	s.vcenterFolder("folder_name: shop/web").Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"failed", "applied"}})
	s.Ref(t, "/DC0/vm/shop/web")
}

func TestABareFolderNameIsAtTheTop(t *testing.T) {
	s := vcenter(t)
	for _, kind := range []string{"vm", "host"} {
		top, options := "/DC0/"+kind, "datacenter: DC0, folder_name: eu, folder_type: "+kind
		s.Folder(t, top+"/prod/eu")
		made := tagTask{s, vcenterfolder.Module}.settles("create", options)
		made.Expect(t, lab.Args{"result.path": top + "/eu", "warnings": nil})
		s.Ref(t, top+"/eu")
		tagTask{s, vcenterfolder.Module}.settles("destroy", options, "state: absent")
		s.Ref(t, top+"/prod/eu")
	}
}

func TestFolderNeedsVCenter(t *testing.T) {
	start(t, vspherelab.Options{ESXi: true}).vcenterFolder("datacenter: ha-datacenter, folder_name: shop").Failed(t, "validate", "need vCenter")
}

func TestUnchangedFolderCostsFewRequests(t *testing.T) {
	s := vcenter(t)
	s.Crowd(t, s.AddVM(t, "/DC0/vm/shop/web/a"), "/DC0/vm/shop/web", 1200)
	for i := range 3 {
		s.Folder(t, fmt.Sprint("/DC0/vm/other/", i))
	}
	proxy := s.proxied()
	for _, options := range []string{"folder_name: shop/web", "parent_folder: /DC0/vm/shop, folder_name: web", "folder_name: shop", "folder_name: gone, state: absent"} {
		proxy.Reset(nil)
		s.vcenterFolder(options).Unchanged(t)
		if count := len(proxy.Requests()); count > 5 {
			t.Errorf("%s took %d requests", options, count)
		}
	}
}
