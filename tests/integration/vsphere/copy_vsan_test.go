package vsphere_test

import (
	"os"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

const firstDatastore = "/DC0/datastore/LocalDS_0"

// withoutPlainTop is a site whose first datastore makes its top folders as vSAN does.
func withoutPlainTop(t *testing.T) *site {
	s := vcenter(t)
	s.Set(s.Ref(t, firstDatastore), "capability", types.DatastoreCapability{TopLevelDirectoryCreateSupported: new(false)})
	return s
}

func TestCopyMakesATopFolderOnVSAN(t *testing.T) {
	s := withoutPlainTop(t)
	const both = `ops.#.op: [create, upload], ops.#.target: ["[LocalDS_0] up", "[LocalDS_0] up/eu/file.iso"]`
	s.Reset(nil)
	s.expect(s.copyFile("text", "path: up/eu/file.iso", checkMode).Changed(t), both)
	s.expectNoWrites()
	s.expect(s.copyFile("text", "path: up/eu/file.iso").Changed(t), both)
	s.expectMethods("CreateDirectory MoveDatastoreFile_Task")
	s.copyFile("text", "path: up/eu/file.iso").Unchanged(t)
	s.expect(s.copyFile("more", "path: up/us/file.iso").Changed(t), "ops.#.op: [upload]")
	s.expectUploaded(map[string]string{"eu/file.iso": "text", "us/file.iso": "more"})

	s.Reset(nil)
	clerk := s.as("clerk", vspherelab.Grant{On: "/", Privileges: []string{"Datastore.FileManagement"}})
	s.expect(clerk.copyFile("text", "path: own/file.iso").Changed(t), "ops.#.outcome: [applied, applied], warnings: null")
	s.expectMethods("CreateDirectory MakeDirectory MoveDatastoreFile_Task")
	s.Reset(vspherelab.Once("MakeDirectory", vspherelab.Fault{Refuse: &types.CannotCreateFile{}}))
	clerk.copyFile("text", "path: other/file.iso").Failed(t, "create", "CannotCreateFile", "Datastore.Config").Expect(t, lab.Args{"changed": false})
}

func TestCopyToVSANThatIsDisturbed(t *testing.T) {
	s := withoutPlainTop(t)
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Method == "CreateDirectory" {
			lab.Must(t, os.Mkdir(s.DatastoreFolder("up"), 0o700))
		}
		return vspherelab.Fault{}
	})
	s.expect(s.copyFile("text").Changed(t), "ops.#.outcome: [failed, applied]")
	s.expectUploaded(map[string]string{"file.iso": "text"})

	s.Reset(nil)
	s.proxied().Reset(lab.Once(lab.DropReply, func(request lab.Request) bool { return vspherelab.MethodOf(request) == "CreateDirectory" }))
	s.expect(s.copyFile("text", "path: lost/file.iso").Changed(t), "ops.#.outcome: [applied, applied]")
	s.expectMethods("CreateDirectory MoveDatastoreFile_Task")

	s.DisturbUploads(halfWay(func() int { return strict.BreakConnection }))
	s.expect(s.copyFile(payload, "path: new/file.iso").Failed(t, "upload", "Only the folder [LocalDS_0] new was made"),
		"changed: true, ops.#.outcome: [applied, failed]")
}

func TestCopyRefusesTheTopOfVSAN(t *testing.T) {
	s := withoutPlainTop(t)
	s.Reset(nil)
	for _, options := range []string{"", checkMode, "force: true", "diskformat: StreamVmdk"} {
		s.copyFile("text", `path: "[LocalDS_0] /a.vmdk"`, options).Failed(t, "validate", "takes no file at its top", "files/a.vmdk")
	}
	s.expectNoWrites()
	s.expect(s.copyFile("text", "path: a.vmdk, datastore: LocalDS_1").Changed(t), "ops.#.op: [upload]")
	s.expect(s.copyFile("text", "datastore: LocalDS_1").Changed(t), "ops.#.op: [upload]")
}

func TestCopyToARecordedVSAN(t *testing.T) {
	s := recorded(t)
	s.copyFile("text", "datastore: WorkloadDatastore, path: a.iso", checkMode).Failed(t, "validate", "takes no file at its top")
	s.expect(s.copyFile("text", "datastore: WorkloadDatastore, path: new/a.iso", checkMode).Changed(t), "ops.#.op: [create, upload]")
}
