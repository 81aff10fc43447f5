package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab/sessiontest"
)

func TestGovmomiWorksOnASession(t *testing.T) {
	s, _ := sessiontest.Connect(t)
	root := object.NewRootFolder(s.Writes())
	made, err := root.CreateFolder(t.Context(), "shop")
	lab.Must(t, err)
	if name, err := object.NewFolder(s.Reads(), made.Reference()).ObjectName(t.Context()); name != "shop" || err != nil {
		t.Errorf("the new folder is named %q, %v", name, err)
	}
	if _, err := root.CreateFolder(t.Context(), "shop"); !vsphere.IsFault(err, "DuplicateName") || !ansible.IsRefused(err) {
		t.Errorf("a second folder of that name gave %v", err)
	}
}

func TestAReaderGivesTheObjectOrNil(t *testing.T) {
	s, _ := sessiontest.Connect(t)
	made, err := vsphere.Write[vsphere.Ref](t.Context(), s, &types.CreateFolder{This: s.Content.RootFolder, Name: "shop"})
	lab.Must(t, err)
	folder, err := vsphere.Reader[mo.Folder](s, made, "name")(t.Context())
	if err != nil || folder.Name != "shop" || folder.Self != vsphere.Bare(made) || folder.Parent != nil {
		t.Errorf("got %+v, %v", folder, err)
	}
	if entity, err := vsphere.Reader[mo.ManagedEntity](s, made, "name")(t.Context()); err != nil || entity.Name != "shop" {
		t.Errorf("as the type that it extends: %+v, %v", entity, err)
	}
	made.Value += "0"
	if folder, err := vsphere.Reader[mo.Folder](s, made, "name")(t.Context()); folder != nil || err != nil {
		t.Errorf("a folder that does not exist gave %+v, %v", folder, err)
	}
}

func TestAfterALostReplyOnlyAReadIsSentAgain(t *testing.T) {
	s, proxy := sessiontest.Connect(t)
	loseFirstReply := func() { proxy.Reset(lab.Once(lab.CutReply, func(lab.Request) bool { return true })) }
	loseFirstReply()
	if now, err := methods.GetCurrentTime(t.Context(), s.Reads()); err != nil || now.IsZero() || len(proxy.Requests()) != 2 {
		t.Errorf("the read gave %v, %v in %d requests", now, err, len(proxy.Requests()))
	}
	loseFirstReply()
	_, err := object.NewRootFolder(s.Writes()).CreateFolder(t.Context(), "shop")
	if err == nil || ansible.IsRefused(err) || len(proxy.Requests()) != 1 {
		t.Errorf("the write gave %v in %d requests", err, len(proxy.Requests()))
	}
}
