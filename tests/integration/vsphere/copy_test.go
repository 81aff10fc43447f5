package vsphere_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vsphere_copy"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

// payload is long enough to be cut in the middle.
var payload = strings.Repeat("0123456789abcdef", 1<<16)

func (s *site) copyArgs(content string, options ...string) lab.Args {
	source := lab.WriteFile(s.t, filepath.Join(s.t.TempDir(), "source"), content)
	return lab.Args{"src": source, "datastore": "LocalDS_0", "path": "up/file.iso"}.With(s.args(options...))
}

func (s *site) copyFile(content string, options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, vspherecopy.Module, s.copyArgs(content, options...))
}

func (s *site) expectUploaded(want map[string]string) {
	s.t.Helper()
	s.AwaitWrites()
	if diff := cmp.Diff(want, s.FilesIn(s.t, "up")); diff != "" {
		s.t.Fatalf("the datastore's files (-want +got):\n%.1000s", diff)
	}
}

// halfWay disturbs an upload once a part of it has come.
func halfWay(disturb func() int) func(int64) int {
	return func(received int64) int {
		if received < 200_000 {
			return 0
		}
		return disturb()
	}
}

func TestCopyLifecycle(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s = s.withRolesOf(vspherecopy.Privileges, vspherelab.Places{privileges.Datastore: {"/DC0/datastore/LocalDS_0"}})
	s.copyFile(payload, checkMode).Changed(t).Expect(t, lab.Args{"diff.before.state": "absent", "diff.after.size": len(payload)})
	s.expectUploaded(map[string]string{})

	log := filepath.Join(t.TempDir(), "log")
	s.copyFile(payload, "log_file: "+log).Changed(t).Expect(t, lab.Args{"status": 201, "reason": "Created", "ops.#.target": []string{"[LocalDS_0] up/file.iso"}})
	if logged := lab.ReadFile(t, log); !strings.Contains(logged, "upload 50%") || !strings.Contains(logged, "upload 100%") {
		t.Errorf("the log lacks the progress:\n%s", logged)
	}
	proxy.Reset(nil)
	s.copyFile(payload, `datacenter: DC0, path: "[LocalDS_0] /up//file.iso"`).Unchanged(t)
	if count := len(proxy.Requests()); count > 5 {
		t.Errorf("an unchanged task took %d requests", count)
	}
	s.copyFile(payload, "force: true").Changed(t)
	for _, content := range []string{payload[:len(payload)-1] + "X", "short", ""} {
		s.copyFile(content).Changed(t).Expect(t, lab.Args{"status": 200, "reason": "OK"})
		s.copyFile(content).Unchanged(t)
		s.expectUploaded(map[string]string{"file.iso": content})
	}
}

func TestCopyKeepsNamesAsText(t *testing.T) {
	s := vcenter(t)
	s.Finish(t)(object.NewDatacenter(s.Client.Client, s.Ref(t, "/DC0")).Rename(t.Context(), "R&D one"))
	const name = "a b+c&d=e#f?g%20h/ü.iso"
	result := s.copyFile("text", `datacenter: "R&D one", path: "up/`+name+`"`).Changed(t)
	if url := result.Get("url").Str; !strings.HasSuffix(url, "/folder/up/a%20b%2Bc%26d%3De%23f%3Fg%2520h/%C3%BC.iso?dsName=LocalDS_0&dcPath=R%2526D+one") {
		t.Errorf("url is %s", url)
	}
	s.expectUploaded(map[string]string{name: "text"})
}

func TestCopyOfAStreamedDiskToAHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	for _, content := range []string{"first", "second"} {
		s.copyFile(content, "path: up/a.vmdk, diskformat: StreamVmdk").Changed(t)
		s.expectUploaded(map[string]string{"a.vmdk": "# Disk DescriptorFile\n", "a-flat.vmdk": content})
	}
	s.DisturbUploads(halfWay(func() int { return strict.BreakConnection }))
	s.copyFile(payload, "path: up/a.vmdk, diskformat: StreamVmdk").Failed(t, "upload")
	s.expectUploaded(map[string]string{"a.vmdk": "# Disk DescriptorFile\n", "a-flat.vmdk": "second"})
}

func TestFailedCopyKeepsTheOldFile(t *testing.T) {
	s := vcenter(t)
	s.copyFile("good").Changed(t)
	for _, test := range []struct {
		name, phrase string
		disturb      func(int64) int
		move         vspherelab.Fault
	}{
		{name: "the connection breaks", phrase: "cannot upload", disturb: halfWay(func() int { return strict.BreakConnection })},
		{name: "the datastore is full", phrase: "cannot upload", disturb: halfWay(func() int { return http.StatusInsufficientStorage })},
		{name: "a part is stored and called a success", phrase: "cannot upload", disturb: halfWay(func() int { return http.StatusCreated })},
		{name: "the file is in use", phrase: "is locked", move: vspherelab.Fault{Fail: "The file is locked", With: &types.FileLocked{}}},
		{name: "the move is refused", phrase: "InvalidDatastore", move: vspherelab.Fault{Refuse: &types.InvalidDatastore{}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := s.in(t)
			s.DisturbUploads(test.disturb)
			s.Reset(vspherelab.Once("MoveDatastoreFile_Task", test.move))
			s.copyFile(payload).Failed(t, "upload", test.phrase, "The datastore is as it was").Expect(t, lab.Args{"changed": false})
			s.expectUploaded(map[string]string{"file.iso": "good"})
		})
	}
	s.DisturbUploads(halfWay(func() int { return strict.BreakConnection }))
	s.copyFile(payload, "path: up/new/file.iso").Failed(t, "upload", "Only the folder [LocalDS_0] up/new/ was made").Expect(t, lab.Args{"ops.0.partial": true})
	s.Reset(vspherelab.Once("DeleteDatastoreFile_Task", vspherelab.Fault{Fail: "No"}))
	s.copyFile(payload).Failed(t, "upload", ".part is left over").Expect(t, lab.Args{"changed": true})
}

func TestCopyThatStandsStillOrIsCancelled(t *testing.T) {
	s := vcenter(t)
	s.copyFile("good").Changed(t)
	for _, cancelled := range []bool{false, true} {
		stalled, release := make(chan struct{}), make(chan struct{})
		s.DisturbUploads(halfWay(sync.OnceValue(func() int {
			close(stalled)
			<-release
			return strict.BreakConnection
		})))
		if cancelled {
			binary := lab.Spawn(t, "vsphere_copy", s.copyArgs(payload, "timeout: 600"))
			<-stalled
			lab.Must(t, binary.Process.Signal(syscall.SIGTERM))
			binary.Result(t).Failed(t, "upload").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "cancelled"})
		} else {
			s.copyFile(payload, "timeout: 3").Failed(t, "upload", "did not answer in time").Expect(t, lab.Args{"changed": false})
		}
		close(release)
		s.expectUploaded(map[string]string{"file.iso": "good"})
	}
}

func TestCopyOutlivesItsSession(t *testing.T) {
	s := vcenter(t)
	s.DisturbUploads(halfWay(sync.OnceValue(func() int {
		s.ExpireSessions(t)
		return 0
	})))
	s.copyFile(payload).Changed(t)
	s.expectUploaded(map[string]string{"file.iso": payload})
}

func TestCopyRefusesBadInput(t *testing.T) {
	s := vcenter(t)
	reader := s.as("reader", vspherelab.Grant{On: "/"})
	reader.copyFile("new").Failed(t, "lookup", "Datastore.FileManagement on LocalDS_0")
	s.copyFile("new", "src: /no/such/file").Failed(t, "validate", "on the host that runs the task", "/no/such/file")
	s.copyFile("new", "src: "+t.TempDir()).Failed(t, "validate", "not a regular file")
	s.copyFile("new", "datastore: nope").Failed(t, "validate", "LocalDS_0, LocalDS_1")
	s.copyFile("new", "datacenter: nope").Failed(t, "validate", "DC0")
	s.copyFile("new", "path: iso").Failed(t, "validate", "is a folder")
	s.expectUploaded(map[string]string{})
}

// TestTransfersTakeConstantMemory uses a file that is larger than the limit. make bench uses one of 2 GB.
func TestTransfersTakeConstantMemory(t *testing.T) {
	s := vcenter(t)
	large := vspherelab.LargeOVA(t, 128<<20)
	for _, task := range []struct {
		module  string
		args    lab.Args
		changed bool
	}{
		{"vmware_deploy_ovf", s.deployArgs(large), true},
		{"vsphere_copy", s.copyArgs("", "src: "+large), true},
		{"vsphere_copy", s.copyArgs("", "src: "+large), false},
	} {
		result, peak := lab.PeakMemory(t, task.module, task.args.With(lab.Args{"timeout": 120}))
		result.Expect(t, lab.Args{"failed": false, "changed": task.changed})
		if peak > 60e6 {
			t.Errorf("%s took %d MB", task.module, peak/1e6)
		}
	}
	lab.Must(t, os.RemoveAll(s.DatastoreFolder("up")))
}
