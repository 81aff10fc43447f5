package vsphere_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func connect(t *testing.T) (*vsphere.Session, *lab.Proxy) {
	t.Helper()
	proxy := lab.NewProxy(t)
	args := vspherelab.Start(t, vspherelab.Options{}).Through(t, proxy)
	port, _ := strconv.Atoi(fmt.Sprint(args["port"]))
	s, err := vsphere.Connect(t.Context(), nil, vsphere.Connection{
		Hostname: fmt.Sprint(args["hostname"]), Port: port, Username: vspherelab.User, Password: vspherelab.Password,
		ValidateCerts: true, CACert: fmt.Sprint(args["ca_cert"]),
	})
	lab.Must(t, err)
	t.Cleanup(func() { s.Close(t.Context()) })
	return s, proxy
}

func TestGovmomiWorksOnASession(t *testing.T) {
	s, _ := connect(t)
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
	s, _ := connect(t)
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
	s, proxy := connect(t)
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
