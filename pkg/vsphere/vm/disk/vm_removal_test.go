package disk

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
	"settle/tests/lab/vspherelab/devicetest"
	"settle/tests/lab/vspherelab/plantest"
)

// chain is a disk that writes to the first file, which is a delta of the others.
func chain(files ...string) *types.VirtualDisk {
	disk := diskAt(scsiKey, 0)
	backing := disk.Backing.(*flatBacking)
	backing.FileName = files[0]
	if len(files) > 1 {
		backing.Parent = chain(files[1:]...).Backing.(*flatBacking)
	}
	return disk
}

func toDestroy(disk *types.VirtualDisk, uses vmread.DiskUses) change.Target {
	target := vmWith(disk)
	target.Config.Files.VmPathName, target.DiskUses = "[home] web/web.vmx", &uses
	target.VM.Name, target.VM.Datastore = "web", []vsphere.Ref{target.Placement.Datastore.Ref}
	return target
}

func TestPlanRelease(t *testing.T) {
	const own, foreign, refusal = "[home] web/0.vmdk", "[home] web2/0.vmdk", "refuse: /DC/vm/web is not destroyed, since "
	other := func(files ...string) vmread.DiskUses {
		user := vmread.DiskUser{VM: vsphere.Ref{Value: "vm-9"}, VMName: "db", Disks: []*types.VirtualDisk{chain(files...)}}
		return vmread.DiskUses{Users: []vmread.DiskUser{user}}
	}
	volume, multiWriter := chain(own), chain(own)
	volume.VDiskId, multiWriter.Backing.(*flatBacking).Sharing = &types.ID{Id: "v1"}, "sharingMultiWriter"
	for name, row := range map[string]struct {
		disk     *types.VirtualDisk
		uses     vmread.DiskUses
		orphaned bool
		lines    []string
	}{
		"a neighbour whose folder's name is longer": {disk: chain(own), uses: other(foreign)},
		"a linked clone":         {disk: chain(own, foreign), uses: other(foreign)},
		"a linked clone's base":  {disk: chain(own), uses: other(foreign, own), lines: []string{refusal + own + " is in its folder"}},
		"a volume in its folder": {disk: volume, lines: []string{refusal + "the first class disk v1"}},
		"another VM's disk": {
			disk: chain(foreign), uses: other(foreign),
			lines: []string{"disk[0]: 10 GB, " + foreign + " to detached", "warn: " + foreign + " is detached and kept"},
		},
		"the same in an orphan": {
			disk: chain(foreign), uses: other(foreign), orphaned: true,
			lines: []string{"disk[0]", refusal + foreign + " must be kept", "warn: "},
		},
		"a multi-writer disk beside hidden VMs": {
			disk: multiWriter, uses: vmread.DiskUses{Hidden: 1},
			lines: []string{refusal + "its folder holds a shared disk", "warn: Whether another VM uses"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			target := toDestroy(row.disk, row.uses)
			if row.orphaned {
				target.VM.Runtime.ConnectionState = types.VirtualMachineConnectionStateOrphaned
			}
			set, _ := PlanRelease(target)
			plantest.ExpectStarts(t, set, row.lines)
		})
	}
}

func TestALostDiskNamesEachFile(t *testing.T) {
	target := toDestroy(chain("[home] web/0.vmdk", "[home] web/1.vmdk"), vmread.DiskUses{})
	_, lost := PlanRelease(target)
	devicetest.Check(t, change.Set{Differences: lost}, []string{"disk[0]: 10 GB, [home] web/0.vmdk over [home] web/1.vmdk to <nil>"})
}
