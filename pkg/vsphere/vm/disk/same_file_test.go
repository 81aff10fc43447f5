package disk

import (
	"errors"
	"testing"

	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

const (
	folderID = "5f3c1a2b-9c1d-4e2f-8a3b-0cc47a8d1e20"
	shownID  = "[ds] " + folderID
)

// onVSAN has its first disk in the folder db. The server says that the folder other is another, and refuses to place secret.
func onVSAN() change.Target {
	target := slotTarget()
	storedAs(shownID + "/data.vmdk")(&target)
	inventory.URL.Set(target.Inventory.Get(&target.VM.Datastore[0]), "ds:///ds/")
	target.Folders = map[datastore.TopFolder]change.FolderID{}
	for name, answer := range map[string]change.FolderID{"db": {ID: folderID}, "other": {}, "web": {}, "secret": {Err: errors.New("denied")}} {
		target.Folders[datastore.TopFolder{Datacenter: target.Placement.Datacenter.Ref, Datastore: "ds:///ds/", Name: name}] = answer
	}
	return target
}

func TestOnlyAFolderThatMayBeTheSameIsLookedUp(t *testing.T) {
	for _, row := range []struct {
		a, b       string
		same, asks bool
	}{
		{a: shownID + "/a.iso", b: "[ds] db/a.iso", same: true},
		{a: "[ds] /db//a.iso", b: shownID + "/a.iso", same: true},
		{a: shownID + "/a.iso", b: "[ds] other/a.iso"},
		{a: shownID + "/a.iso", b: "[ds] new/a.iso", same: true, asks: true},
		{a: "[ds] rfc4122.0a-1b/a.iso", b: "[ds] new/a.iso", same: true, asks: true},
		{a: shownID + "/a.iso", b: "[ds] new/b.iso"},
		{a: shownID + "/a.iso", b: "[fast] new/a.iso"},
		{a: shownID + "/a.iso", b: "[ds] a.iso"},
		{a: shownID + "/a.iso", b: "[ds] 5f3c1a2b-9c1d-4e2f-8a3b-000000000000/a.iso"},
		{a: "[ds] old/a.iso", b: "[ds] new/a.iso"},
	} {
		var needs change.Needs
		if same, doubt := (paths{onVSAN(), &needs}).sameFile(row.a, row.b); same != row.same || doubt != nil || needs.None() == row.asks {
			t.Errorf("%s and %s: got %v, %v, and the needs %+v", row.a, row.b, same, doubt, needs)
		}
	}
}

func TestAFolderOnVMFSHasOneName(t *testing.T) {
	target, needs := onVSAN(), change.Needs{}
	inventory.FileSystem.Set(target.Inventory.Get(&target.VM.Datastore[0]), "VMFS")
	if same, _ := (paths{target, &needs}).sameFile(shownID+"/a.iso", "[ds] new/a.iso"); same || !needs.None() {
		t.Errorf("got %v, and the needs %+v", same, needs)
	}
}

func TestAFolderThatTheServerDoesNotPlace(t *testing.T) {
	const file = "[ds] secret/data.vmdk"
	plantest.ExpectStarts(t, PlanSlots([]SlotDisk{at(0, 0, SlotDisk{Filename: file})}, onVSAN()), []string{"warn: disk[0].filename is taken to be"})
	plantest.ExpectStarts(t, PlanSlots([]SlotDisk{at(0, 0, SlotDisk{Filename: file, State: stateAbsent})}, onVSAN()),
		[]string{"refuse: disk[0].filename is " + file + ", and whether scsi0:0 holds that cannot be told, since denied"})
	plantest.ExpectStarts(t, PlanSlots([]SlotDisk{at(0, 2, SlotDisk{Filename: file})}, onVSAN()),
		[]string{"disk[0]:", "send", "refuse: disk[0].filename may be a file of the disk at scsi0:0"})
}

func TestADiskInTheVMsFolderOnAnotherVSANIsItsOwn(t *testing.T) {
	for name, last := range map[string]string{"db": "warn: 1 of the VMs", "web": "refuse: disk[0] is not destroyed"} {
		target := onVSAN()
		target.VM.Name, target.Config.Files.VmPathName, target.DiskUses.Hidden = name, "[home] vm/vm.vmx", 1
		plantest.ExpectStarts(t, PlanSlots([]SlotDisk{at(0, 0, SlotDisk{State: stateAbsent, Destroy: true})}, target), []string{"disk[0]:", "send", last})
	}
}
