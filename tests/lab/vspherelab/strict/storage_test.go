package strict_test

import (
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

const (
	firstDatastore = "/DC0/datastore/LocalDS_0"
	allDisks       = `config.hardware.device.#(_vimtype=="VirtualDisk")#`
)

func (s *site) datastore() *object.Datastore {
	return object.NewDatastore(s.client.Client, *s.ref(firstDatastore))
}

func (s *site) datastoreProperties() (read mo.Datastore) {
	lab.Must(s.t, s.client.RetrieveOne(ctx, *s.ref(firstDatastore), []string{"summary", "effectiveRole"}, &read))
	return read
}

func TestANewDeviceGoesLastAndAnEditedOneStays(t *testing.T) {
	s := vcenter(t)
	s.expect("", s.reconfigure(change("add", "create", s.newDisk(-1, 5, ""))))
	s.expect("", s.reconfigure(change("add", "create", s.newDisk(-1, 2, ""))))
	s.expect("", s.reconfigure(s.grownDisk()))
	s.web.Read().Expect(t, lab.Args{
		allDisks + ".unitNumber": []int{0, 5, 2}, allDisks + ".deviceInfo.label": []string{"Hard disk 1", "Hard disk 2", "Hard disk 3"},
	})
}

func TestVSANFoldersComeBackByID(t *testing.T) {
	s := vcenter(t)
	const id = "5f3c1a2b-9c1d-4e2f-8a3b-0cc47a8d1e20"
	top, datacenter := s.datastoreProperties().Summary.Url, object.NewDatacenter(s.client.Client, *s.ref("/DC0"))
	convert := func(folder string) (string, error) {
		return object.NewDatastoreNamespaceManager(s.client.Client).ConvertNamespacePathToUuidPath(ctx, datacenter, top+"/"+folder)
	}
	_, err := convert("data")
	s.expect("InvalidDatastore", err)
	lab.Must(t, s.NameFolder(*s.ref(firstDatastore), "data", id))
	s.expect("", s.reconfigure(change("add", "create", s.newDisk(-1, 1, "[LocalDS_0] data/a.vmdk"))))
	s.web.Read().Expect(t, lab.Args{allDisks + "|1.backing.fileName": "[LocalDS_0] " + id + "/a.vmdk"})
	if got, err := convert("data/a.vmdk"); err != nil || got != top+"/"+id+"/a.vmdk" {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = convert("other")
	s.expect("InvalidDatastorePath", err)
}

func TestADatastoreFillsUp(t *testing.T) {
	s := vcenter(t)
	s.SetFreeSpace(*s.ref(firstDatastore), 3<<19)
	s.expect("NoDiskSpace", s.reconfigure(change("add", "create", s.newDisk(-1, 1, ""), s.newDisk(-2, 2, ""))))
	s.expect("", s.reconfigure(change("add", "create", s.newDisk(-1, 1, ""))))
	s.expect("", s.reconfigure(s.grownDisk()))
	if free := s.datastoreProperties().Summary.FreeSpace; free != 1<<19 {
		t.Errorf("%d bytes are free", free)
	}
	s.expect("NoDiskSpace", s.clone("copy", cloneSpec{}))
}

func TestAUserSeesItsRolesAndMayLackSpace(t *testing.T) {
	s := vcenter(t)
	user := s.as(grant{On: "/DC0", Privileges: []string{"Datastore.AllocateSpace", "VirtualMachine.Config.AddNewDisk"}}, grant{On: firstDatastore})
	s.expect("NoPermission", user.reconfigure(change("add", "create", s.newDisk(-1, 1, ""))))
	s.expect("", user.reconfigure(change("add", "create", s.newDisk(-1, 1, "[LocalDS_1]"))))
	roles, err := object.NewAuthorizationManager(user.client.Client).RoleList(ctx)
	lab.Must(t, err)
	held := user.datastoreProperties().EffectiveRole
	if len(held) != 1 || len(roles.ById(held[0]).Privilege) != 3 {
		t.Errorf("the user has the roles %v", held)
	}
}

func TestASearchShowsADisksCapacity(t *testing.T) {
	s := vcenter(t)
	search := func(user *site) (*object.Task, error) {
		browser, err := user.datastore().Browser(ctx)
		lab.Must(t, err)
		return browser.SearchDatastore(ctx, "[LocalDS_0] web", &types.HostDatastoreBrowserSearchSpec{
			MatchPattern: []string{"web.vmdk"}, Details: &types.FileQueryFlags{FileType: true},
		})
	}
	s.expect("NoPermission", finish(search(s.as(grant{On: "/DC0"}))))
	found := s.Finish(t)(search(s)).(types.HostDatastoreBrowserSearchResults)
	if got := found.File[0].(*types.VmDiskFileInfo).CapacityKb; got != 1<<20 || len(s.Writes()) > 0 {
		t.Errorf("got %d KB, and the writes %v", got, s.Writes())
	}
}
