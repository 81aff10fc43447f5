package strict

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// carryOut checks a write against the rules, and does it if none refuses.
func (c *call) carryOut() (result any, refused *refusal) {
	c.writing.Lock()
	defer c.writing.Unlock()
	defer c.registry.AcquireLock(c.ctx, c.this)()
	if c.ctx.Session.Get(c.this) == nil {
		return nil, notFound(c.this)
	}
	if !c.user.Fixture {
		refused = firstRefusal(c, unreachableVMsRefuseWrites, hostsHaveNoTemplates, percentSignsAreEscaped, checkPlacement, checkEdit, checkCustomization, addedChecks)
	}
	if refused != nil {
		return nil, refused
	}
	result, refused = c.perform()
	if refused == nil && c.this.Type == "VirtualMachine" && c.method != "CloneVM_Task" {
		c.noteChange(c.this)
	}
	return result, refused
}

func (c *call) perform() (any, *refusal) {
	if perform := c.addedPerformer(); perform != nil {
		return perform(c)
	}
	return c.performBuiltIn()
}

func (c *call) performBuiltIn() (any, *refusal) {
	vm := c.vm(c.this)
	switch request := c.request.(type) {
	case *types.CreateVM_Task:
		return c.create(request.This, request.Config)
	case *types.CreateChildVM_Task:
		return c.create(refsAt(c.registry.Get(c.this), "parentFolder")[0], request.Config)
	case *types.CloneVM_Task:
		return c.clone(request)
	case *types.ReconfigVM_Task:
		return nil, c.reconfigure(vm, request.Spec)
	case *types.CustomizeVM_Task:
		c.stagingDisconnectsNICs(vm, &request.Spec)
		return nil, nil
	case *types.PowerOnVM_Task:
		return nil, c.powerOn(vm)
	case *types.Rename_Task:
		if vm != nil {
			return nil, c.rename(vm, request.NewName)
		}
	case *types.MarkAsVirtualMachine:
		request.Host = c.placement().chooseHost()
	case *types.RelocateVM_Task:
		request.Spec.Host = c.placement().chooseHost()
	}
	return c.run(c.this, c.request)
}

// noteChange follows every write that has changed, made or removed a VM.
func (c *call) noteChange(ref Ref) {
	c.recordPorts(ref)
	if vm := c.vm(ref); vm != nil && vm.Config != nil {
		c.disksAreLabelledByTheirPlace(vm)
		c.foldersComeBackByID(vm)
		c.everyChangeMovesTheVersion(vm)
	}
	c.thickDisksTakeTheirSize(c.ctx)
}

// everyChangeMovesTheVersion: power counts, since it rewrites the VM's file. API, VirtualMachineConfigInfo.changeVersion; reports.
func (c *call) everyChangeMovesTheVersion(vm *simulator.VirtualMachine) {
	c.set(vm, "config.changeVersion", fmt.Sprint("change-", c.lastChange.Add(1)))
}

// unreachableVMsRefuseWrites: such a VM can only be taken out of the inventory. API, VirtualMachineConnectionState, and each method's InvalidState.
func unreachableVMsRefuseWrites(c *call) *refusal {
	vm := c.vm(c.this)
	if vm == nil || c.method == "UnregisterVM" {
		return nil
	}
	switch state := vm.Runtime.ConnectionState; {
	case state == types.VirtualMachineConnectionStateConnected, state == types.VirtualMachineConnectionStateOrphaned && c.method == "Destroy_Task":
		return nil
	case state == types.VirtualMachineConnectionStateDisconnected:
		return refuse(&types.HostNotConnected{}, "Unable to communicate with the remote host, since it is disconnected.")
	}
	return refuse(&types.InvalidState{}, "The operation is not allowed in the current state.")
}

// hostsHaveNoTemplates: a standalone host neither clones, customizes nor marks. API, CloneVM_Task's NotSupported; reports.
func hostsHaveNoTemplates(c *call) *refusal {
	switch c.request.(type) {
	case *types.CloneVM_Task, *types.CustomizeVM_Task, *types.MarkAsTemplate, *types.MarkAsVirtualMachine:
		if c.registry.IsESX() {
			return notSupported()
		}
	}
	return nil
}

// percentSignsAreEscaped: a % in a name must start an escape sequence. API, VirtualMachineConfigSpec.name and CloneVM_Task.
func percentSignsAreEscaped(c *call) *refusal {
	var name string
	switch request := c.request.(type) {
	case *types.CloneVM_Task:
		name = request.Name
	case *types.Rename_Task:
		name = request.NewName
	default:
		if e := c.edit(); e != nil {
			name = e.spec.Name
		}
	}
	if _, err := url.PathUnescape(name); err != nil {
		return refuse(&types.InvalidName{Name: name}, "'%s' is invalid or exceeds the maximum number of characters permitted.", name)
	}
	return nil
}

// storedName is a name as the server keeps it, with exactly %, / and \ escaped. API, ManagedEntity.name.
func storedName(sent string) string {
	if meant, err := url.PathUnescape(sent); err == nil {
		sent = meant
	}
	return strings.NewReplacer("%", "%25", "/", "%2f", `\`, "%5c").Replace(sent)
}

// namesAreUniqueInAFolder is true of VMs on vCenter. API, the DuplicateName of CreateVM_Task and Rename_Task.
func (c *call) namesAreUniqueInAFolder(folder Ref, stored string) (refused *refusal) {
	c.ctx.WithLock(folder, func() {
		if other := c.registry.FindByName(stored, refsAt(c.registry.Get(folder), "childEntity")); other != nil {
			refused = refuse(&types.DuplicateName{Name: stored, Object: other.Reference()}, "The name '%s' already exists.", stored)
		}
	})
	return refused
}

func (c *call) rename(vm *simulator.VirtualMachine, sent string) *refusal {
	stored := storedName(sent)
	if stored == vm.Name {
		return nil
	}
	refused := c.namesAreUniqueInAFolder(*vm.Parent, stored)
	if refused == nil {
		c.setName(vm, stored)
	}
	return refused
}

func (c *call) setName(vm *simulator.VirtualMachine, stored string) {
	for _, path := range []string{"name", "config.name", "summary.config.name"} {
		c.set(vm, path, stored)
	}
}

// Empty stands in a decoded request for an element that was sent empty. govmomi's types cannot tell that from a missing one.
const Empty = "(sent empty)"

var emptyElement = regexp.MustCompile(`<(annotation|externalId)(?:/>|></\w+>)`)

// MarkEmpty puts Empty into the elements of a request's XML that vSphere clears when they are empty.
func MarkEmpty(request []byte) []byte {
	return emptyElement.ReplaceAll(markEmptyVAppTexts(request), []byte("<$1>"+Empty+"</$1>"))
}

// emptyElementsClear: a missing element leaves the value alone. API, VirtualMachineConfigSpec.annotation and VirtualEthernetCard.externalId.
func emptyElementsClear(sent, current string) string {
	switch sent {
	case "":
		return current
	case Empty:
		return ""
	}
	return sent
}
