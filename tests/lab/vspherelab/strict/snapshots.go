package strict

import (
	"cmp"
	"sync"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// The privileges are pyVmomi's.
func init() {
	const state = "VirtualMachine.State."
	addMethod("CreateSnapshot_Task", method{check: templatesKeepTheirSnapshots})
	addMethod("RenameSnapshot", method{privilege: state + "RenameSnapshot", perform: renameSnapshot})
	addMethod("RevertToSnapshot_Task", method{privilege: state + "RevertToSnapshot", check: templatesKeepTheirSnapshots, perform: revertRestoresConfigAndPower})
	addMethod("RemoveSnapshot_Task", method{privilege: state + "RemoveSnapshot", check: templatesKeepTheirSnapshots, perform: removeSnapshot})
	addMethod("RemoveAllSnapshots_Task", method{privilege: state + "RemoveSnapshot", check: templatesKeepTheirSnapshots, perform: removeAllSnapshots})
	addMethod("ConsolidateVMDisks_Task", method{privilege: state + "RemoveSnapshot", perform: consolidateDisks})
}

// templatesKeepTheirSnapshots: none is taken, removed or reverted to. Reports.
func templatesKeepTheirSnapshots(c *call) *refusal {
	if config := c.vm(c.taskOwner()).Config; config != nil && config.Template {
		return notSupported()
	}
	return nil
}

// findSnapshot gives a snapshot's node, and its parent unless it is a root.
func findSnapshot(level []types.VirtualMachineSnapshotTree, ref Ref) (node *types.VirtualMachineSnapshotTree, parent *Ref) {
	for i := range level {
		if level[i].Snapshot == ref {
			return &level[i], nil
		}
		if node, parent = findSnapshot(level[i].ChildSnapshotList, ref); node != nil {
			return node, cmp.Or(parent, new(level[i].Snapshot))
		}
	}
	return nil, nil
}

// renameSnapshot leaves alone what the request leaves out. API, RenameSnapshot.
func renameSnapshot(c *call) (any, *refusal) {
	request, vm := c.request.(*types.RenameSnapshot), c.vm(c.taskOwner())
	defer c.registry.AcquireLock(c.ctx, vm)()
	tree := deepCopy(vm.Snapshot.RootSnapshotList)
	node, _ := findSnapshot(tree, c.this)
	node.Name, node.Description = cmp.Or(request.Name, node.Name), cmp.Or(request.Description, node.Description)
	c.set(vm, "snapshot.rootSnapshotList", tree)
	return nil, nil
}

// revertRestoresConfigAndPower: a snapshot without memory is one of a VM that is off. API, RevertToSnapshot_Task and CreateSnapshot_Task's memory.
func revertRestoresConfigAndPower(c *call) (any, *refusal) {
	request, vm := c.request.(*types.RevertToSnapshot_Task), c.vm(c.taskOwner())
	defer c.registry.AcquireLock(c.ctx, vm)()
	node, _ := findSnapshot(vm.Snapshot.RootSnapshotList, c.this)
	config := deepCopy(c.registry.Get(c.this).(*simulator.VirtualMachineSnapshot).Config)
	config.Name = vm.Config.Name
	c.set(vm, "config", config)
	c.set(vm, "snapshot.currentSnapshot", c.this)
	defer c.noteChange(vm.Self)

	var steps []any
	if vm.Runtime.PowerState != types.VirtualMachinePowerStatePoweredOff {
		steps = append(steps, &types.PowerOffVM_Task{This: vm.Self})
	}
	if node.State != types.VirtualMachinePowerStatePoweredOff {
		steps = append(steps, &types.PowerOnVM_Task{This: vm.Self})
		if node.State == types.VirtualMachinePowerStateSuspended || isTrue(request.SuppressPowerOn) {
			steps = append(steps, &types.SuspendVM_Task{This: vm.Self})
		}
	}
	for _, step := range steps {
		if _, refused := c.run(vm.Self, step); refused != nil {
			return nil, refused
		}
	}
	return nil, nil
}

// removeSnapshot makes the parent the current snapshot, if the current one was among those that went. API, VirtualMachineSnapshotInfo.currentSnapshot.
func removeSnapshot(c *call) (any, *refusal) {
	vm := c.vm(c.taskOwner())
	defer c.registry.AcquireLock(c.ctx, vm)()
	_, parent := findSnapshot(vm.Snapshot.RootSnapshotList, c.this)
	if _, refused := c.performBuiltIn(); refused != nil {
		return nil, refused
	}
	if vm.Snapshot != nil && vm.Snapshot.CurrentSnapshot != nil {
		if current, _ := findSnapshot(vm.Snapshot.RootSnapshotList, *vm.Snapshot.CurrentSnapshot); current == nil {
			c.set(vm, "snapshot.currentSnapshot", parent)
		}
	}
	c.removalsMayLeaveFiles(vm, c.request.(*types.RemoveSnapshot_Task).Consolidate)
	return nil, nil
}

func removeAllSnapshots(c *call) (any, *refusal) {
	if _, refused := c.performBuiltIn(); refused != nil {
		return nil, refused
	}
	c.removalsMayLeaveFiles(c.vm(c.this), c.request.(*types.RemoveAllSnapshots_Task).Consolidate)
	return nil, nil
}

// lockedDisks has the VMs whose disks cannot be merged.
type lockedDisks struct{ sync.Map }

// LockDisks holds a VM's disks, as a backup does, until unlock is called.
func (l *Layer) LockDisks(vm Ref) (unlock func()) {
	stateOf[lockedDisks](l).Store(vm, true)
	return func() { stateOf[lockedDisks](l).Delete(vm) }
}

// removalsMayLeaveFiles: a removal succeeds even if it merges no disks. API, VirtualMachineRuntimeInfo.consolidationNeeded.
func (c *call) removalsMayLeaveFiles(vm *simulator.VirtualMachine, consolidate *bool) {
	_, locked := stateOf[lockedDisks](c.Layer).Load(vm.Self)
	if locked || consolidate != nil && !*consolidate {
		c.set(vm, "runtime.consolidationNeeded", true)
	}
}

// consolidateDisks merges what a removal has left. API, ConsolidateVMDisks_Task and its FileFault.
func consolidateDisks(c *call) (any, *refusal) {
	if _, locked := stateOf[lockedDisks](c.Layer).Load(c.this); locked {
		return nil, refuse(&types.FileLocked{}, "Unable to access file since it is locked.")
	}
	c.set(c.vm(c.this), "runtime.consolidationNeeded", false)
	return nil, nil
}
