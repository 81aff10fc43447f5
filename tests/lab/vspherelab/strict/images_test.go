package strict_test

import (
	"io"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/vmware/govmomi/nfc"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/ovf"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const imported = "/DC0/vm/team/app"

// startImport takes a lease for the lab's appliance, and waits until it is ready.
func (s *site) startImport(properties ...types.KeyValue) (*nfc.Lease, *nfc.LeaseInfo, error) {
	pool := object.NewResourcePool(s.client.Client, *s.ref(rootPool))
	spec, err := ovf.NewManager(s.client.Client).CreateImportSpec(ctx, vspherelab.Descriptor, pool, s.ref("/DC0/datastore/LocalDS_0"),
		&types.OvfCreateImportSpecParams{EntityName: "app", PropertyMapping: properties})
	if err != nil {
		return nil, nil, err
	}
	lease, err := pool.ImportVApp(ctx, spec.ImportSpec, object.NewFolder(s.client.Client, *s.ref("/DC0/vm/team")), nil)
	if err != nil {
		return nil, nil, err
	}
	info, err := lease.Wait(ctx, spec.FileItem)
	return lease, info, err
}

func TestALeaseBlocksItsVMUntilItIsComplete(t *testing.T) {
	s := vcenter(t)
	_, _, err := s.as(grant{On: "/"}).startImport()
	s.expect("NoPermission", err)
	lease, info, err := s.startImport()
	lab.Must(t, err)
	s.expect("InvalidState", finish(s.vm(imported).PowerOn(ctx)))
	err = s.client.Upload(ctx, strings.NewReader("disk"), info.Items[0].URL, &soap.Upload{Method: "PUT", ContentLength: 4})
	if err == nil || !strings.Contains(err.Error(), "405") {
		t.Errorf("a PUT of a disk got %v", err)
	}
	lab.Must(t, s.client.Upload(ctx, strings.NewReader("disk"), info.Items[0].URL, &soap.Upload{Method: "POST", ContentLength: 4}))
	s.expect("", lease.Complete(ctx))
	s.expect("InvalidState", lease.Abort(ctx, nil))
	s.expect("", finish(s.vm(imported).PowerOn(ctx)))
	if files := s.Imported(info.Entity); len(files) != 1 || string(files[0].Content) != "disk" {
		t.Errorf("the VM got %v", files)
	}
}

func TestALeaseThatFailsTakesItsVMAlong(t *testing.T) {
	s := vcenter(t)
	for fault, end := range map[string]func(*nfc.Lease){
		"InvalidState": func(lease *nfc.Lease) { s.expect("", lease.Abort(ctx, nil)) },
		"Timedout":     func(*nfc.Lease) { s.ExpireLeases(*s.ref("/DC0/vm/team")) },
	} {
		lease, _, err := s.startImport()
		lab.Must(t, err)
		end(lease)
		s.expect(fault, lease.Progress(ctx, 1))
		if s.Find(t, imported) != nil {
			t.Fatalf("the VM is left after %s", fault)
		}
	}
}

func TestAHiddenPropertyTakesNoValue(t *testing.T) {
	_, _, err := vcenter(t).startImport(types.KeyValue{Key: "tier", Value: "paid"})
	if err == nil || !strings.Contains(err.Error(), "not user configurable") {
		t.Errorf("got %v", err)
	}
}

func TestADatastoreFileNeedsItsPrivilege(t *testing.T) {
	s := vcenter(t)
	address := s.client.URL().ResolveReference(&url.URL{Path: "/folder/new/a.iso", RawQuery: "dsName=LocalDS_0&dcPath=DC0"})
	address.User = nil
	put := func(by *site) error {
		return by.client.Upload(ctx, strings.NewReader("text"), address, &soap.Upload{Method: "PUT", ContentLength: 4})
	}
	if err := put(s.as(grant{On: "/"})); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("a reader got %v", err)
	}
	lab.Must(t, put(s.as(grant{On: "/DC0/datastore/LocalDS_0", Privileges: []string{"Datastore.FileManagement"}})))
	body, _, err := s.client.Download(ctx, address, &soap.DefaultDownload)
	lab.Must(t, err)
	defer func() { _ = body.Close() }()
	if content, _ := io.ReadAll(body); string(content) != "text" {
		t.Errorf("the file holds %q", content)
	}
}

func TestTheTopOfVSANHoldsOnlyFolders(t *testing.T) {
	s := vcenter(t)
	datastore := object.NewDatastore(s.client.Client, *s.ref("/DC0/datastore/LocalDS_0"))
	create := func(by *site) error {
		_, err := object.NewDatastoreNamespaceManager(by.client.Client).CreateDirectory(ctx, datastore, "new", "")
		return err
	}
	takes := func(path string) bool {
		address := s.client.URL().ResolveReference(&url.URL{Path: "/folder/" + path, RawQuery: "dsName=LocalDS_0&dcPath=DC0"})
		address.User = nil
		return s.client.Upload(ctx, strings.NewReader("text"), address, &soap.Upload{Method: "PUT", ContentLength: 4}) == nil
	}
	s.expect("InvalidDatastore", create(s))
	s.Set(datastore.Reference(), "capability", types.DatastoreCapability{TopLevelDirectoryCreateSupported: new(false)})
	if takes("a.iso") || takes("new/a.iso") {
		t.Errorf("an upload wrote at the top")
	}
	s.expect("NoPermission", create(s.as(grant{On: "/", Privileges: []string{"Datastore.FileManagement"}})))
	s.expect("", create(s))
	s.expect("FileAlreadyExists", create(s))
	if !takes("new/eu/a.iso") {
		t.Errorf("an upload below the new folder failed")
	}
}

func TestRemovingAFolderUnregistersItsVMs(t *testing.T) {
	s := vcenter(t)
	team := object.NewFolder(s.client.Client, *s.ref("/DC0/vm/team"))
	_, err := team.CreateFolder(ctx, strings.Repeat("x", 80))
	s.expect("InvalidName", err)
	remove := func() error {
		started, err := methods.UnregisterAndDestroy_Task(ctx, s.client, &types.UnregisterAndDestroy_Task{This: team.Reference()})
		lab.Must(t, err)
		return finish(object.NewTask(s.client.Client, started.Returnval), nil)
	}
	s.web.Running()
	s.expect("InvalidState", remove())
	s.expect("", finish(s.vm(web).PowerOff(ctx)))
	s.expect("", remove())
	if _, err := os.Stat(s.DatastoreFolder("web/web.vmx")); err != nil || s.Find(t, "/DC0/vm/team") != nil {
		t.Errorf("the folder is left, or the VM has lost its files: %v", err)
	}
}
