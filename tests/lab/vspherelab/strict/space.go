package strict

import (
	"cmp"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	for _, name := range []string{"ReconfigVM_Task", "CreateVM_Task", "CreateChildVM_Task", "CloneVM_Task"} {
		addMethod(name, method{check: datastoresFillUp})
	}
}

// capacities has the bytes that each datastore with a limit holds in all. The lock for writing guards it.
type capacities map[*simulator.Datastore]int64

// SetFreeSpace gives a datastore that many bytes more than its disks take now. Until then it never fills up.
func (l *Layer) SetFreeSpace(ref Ref, bytes int64) {
	l.writing.Lock()
	defer l.writing.Unlock()
	datastore, limits := l.registry.Get(ref).(*simulator.Datastore), stateOf[capacities](l)
	if *limits == nil {
		*limits = capacities{}
	}
	(*limits)[datastore] = l.spaceTakenOn(datastore) + bytes
	l.thickDisksTakeTheirSize(&simulator.Context{Map: l.registry})
}

// spaceOf is what a disk takes. A thin one takes nothing, since no guest writes to it, and nor does a linked clone's.
func spaceOf(disk *types.VirtualDisk) int64 {
	if file, flat := disk.Backing.(*flatDisk); flat && !isTrue(file.ThinProvisioned) && file.Parent == nil {
		return sizeOf(disk)
	}
	return 0
}

func (l *Layer) spaceTakenOn(datastore *simulator.Datastore) (taken int64) {
	files := map[string]*types.VirtualDisk{}
	for _, entity := range l.registry.All("VirtualMachine") {
		for _, device := range cmp.Or(entity.(*simulator.VirtualMachine).Config, &types.VirtualMachineConfigInfo{}).Hardware.Device {
			if disk, isDisk := device.(*types.VirtualDisk); isDisk && fileOf(disk).Datastore == datastore.Name {
				files[fileOf(disk).Path] = disk
			}
		}
	}
	for _, disk := range files {
		taken += spaceOf(disk)
	}
	return taken
}

// thickDisksTakeTheirSize from the free space. API, DatastoreSummary.freeSpace and thinProvisioned.
func (l *Layer) thickDisksTakeTheirSize(ctx *simulator.Context) {
	for datastore, capacity := range *stateOf[capacities](l) {
		free := capacity - l.spaceTakenOn(datastore)
		l.registry.AtomicUpdate(ctx, datastore, []types.PropertyChange{{Name: "summary.freeSpace", Val: free}})
	}
}

// datastoresFillUp: the disks that one call makes, copies or grows must fit together. API, NoDiskSpace.
func datastoresFillUp(c *call) *refusal {
	e, limits := c.edit(), *stateOf[capacities](c.Layer)
	if e == nil || limits == nil {
		return nil
	}
	wanted := e.spaceWanted()
	for datastore := range limits {
		if wanted[datastore.Name] > max(datastore.Summary.FreeSpace, 0) {
			return refuse(&types.NoDiskSpace{Datastore: datastore.Name}, "Insufficient disk space on datastore '%s'.", datastore.Name)
		}
	}
	return nil
}

// spaceWanted has the bytes that an edit adds, by the name of their datastore.
func (e *edit) spaceWanted() map[string]int64 {
	wanted, home := map[string]int64{}, e.homeDatastore()
	clone, cloning := e.request.(*types.CloneVM_Task)
	for _, change := range e.diskChanges() {
		datastore := cmp.Or(fileOf(change.disk).Datastore, home)
		switch {
		case change.creates():
			wanted[datastore] += spaceOf(change.disk)
		case change.destroys():
			wanted[datastore] -= spaceOf(change.disk)
		case change.growsDisk() && !cloning:
			wanted[datastore] += spaceOf(change.disk) - spaceOf(change.old)
		}
	}
	if !cloning {
		return wanted
	}
	for _, device := range deepCopy([]types.BaseVirtualDevice(e.devicesAfter())) {
		disk, isDisk := device.(*types.VirtualDisk)
		if !isDisk || disk.Key < 0 {
			continue
		}
		if move := locatorsWithoutAMoveTypeCopyAll(clone.Spec.Location, disk.Key); !move.linked {
			datastore := cmp.Or(e.datastoreName(move.datastore), home)
			clonesHaveTheirOwnDisks(disk, datastore, move.format)
			wanted[datastore] += spaceOf(disk)
		}
	}
	return wanted
}
