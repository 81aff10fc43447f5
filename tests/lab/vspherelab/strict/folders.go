package strict

import (
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("CreateFolder", method{check: folderNamesAreValid, perform: createFolder})
	addMethod("UnregisterAndDestroy_Task", method{privilege: "Folder.Delete", needs: unregisteringNeeds, perform: func(c *call) (any, *refusal) {
		if !slices.Contains(c.registry.Get(c.this).(*simulator.Folder).ChildType, "VirtualMachine") {
			return nil, notSupported()
		}
		return nil, c.unregisterAndDestroy(c.this)
	}})
}

func folderNamesAreValid(c *call) *refusal {
	return entityNamesAreValid(c.request.(*types.CreateFolder).Name)
}

// entityNamesAreValid: a name has fewer than 80 characters, and a % in it starts an escape. API, CreateFolder.
func entityNamesAreValid(name string) *refusal {
	if meant, err := url.PathUnescape(name); err != nil || meant == "" || utf8.RuneCountInString(meant) >= 80 {
		return refuse(&types.InvalidName{Name: name}, "'%s' is invalid or exceeds the maximum number of characters permitted.", name)
	}
	return nil
}

// createFolder keeps the simulator from escaping a name twice. A standalone host makes no folder. API, CreateFolder; reports.
func createFolder(c *call) (any, *refusal) {
	if c.registry.IsESX() && !c.user.Fixture {
		return nil, notSupported()
	}
	request := *c.request.(*types.CreateFolder)
	if refused := c.namesAreUniqueInAFolder(c.this, storedName(request.Name)); refused != nil {
		return nil, refused
	}
	if meant, err := url.PathUnescape(request.Name); err == nil && !c.user.Fixture {
		request.Name = meant
	}
	return c.run(c.this, &request)
}

// unregisteringNeeds: the right to delete each VM and vApp. API, UnregisterAndDestroy_Task.
func unregisteringNeeds(c *call) (needs []need) {
	for kind, privilege := range map[string]string{"VirtualMachine": "VirtualMachine.Inventory.Delete", "VirtualApp": "VApp.Delete"} {
		for _, object := range c.registry.AllReference(kind) {
			if c.isBelow(object.Reference(), c.this) {
				needs = append(needs, need{object.Reference(), privilege})
			}
		}
	}
	return needs
}

// unregisterAndDestroy removes one object after another, keeps the VMs' files, and stops at a VM that runs. API, UnregisterAndDestroy_Task.
func (c *call) unregisterAndDestroy(ref Ref) (refused *refusal) {
	if vm := c.vm(ref); vm != nil {
		if vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn {
			return refuse(&types.InvalidState{}, "The operation is not allowed in the current state.")
		}
		_, refused = c.run(ref, &types.UnregisterVM{This: ref})
		return refused
	}
	for _, child := range slices.Clone(refsAt(c.registry.Get(ref), "childEntity")) {
		if refused = c.unregisterAndDestroy(child); refused != nil {
			return refused
		}
	}
	defer c.registry.AcquireLock(c.ctx, ref)()
	_, refused = c.run(ref, &types.Destroy_Task{This: ref})
	return refused
}
