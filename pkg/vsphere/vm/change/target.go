// Package change holds what the parts of a vSphere plan have in common. Each part is a function from its own options
// and a Target, which is what has been read, to a Set, which is plain data. No part reads from the server or changes its Target.
package change

import (
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// The power states.
const (
	On        = types.VirtualMachinePowerStatePoweredOn
	Off       = types.VirtualMachinePowerStatePoweredOff
	Suspended = types.VirtualMachinePowerStateSuspended
)

// PowerWords gives a power state for a sentence, such as "powered on".
func PowerWords(state types.VirtualMachinePowerState) string {
	return strings.Replace(strings.ToLower(string(state)), "powered", "powered ", 1)
}

// Origin says what the VM that is compared with the options stands for.
type Origin int

const (
	// Existing is the VM that is to be changed.
	Existing Origin = iota
	// CloneSource is the VM or template that a new VM is copied from.
	CloneSource
	// Blank is an empty VM, which stands for one that is made without a template.
	Blank
)

// Target is the VM that options are compared with, as it will be when the writes that are planned so far have been made.
type Target struct {
	*Server
	VM *vsphere.VM
	// Config is the VM's. It is nil for a VM that is orphaned or still being made.
	Config *types.VirtualMachineConfigInfo
	Origin Origin
	// Power is the state that the VM will be in when it is edited.
	Power types.VirtualMachinePowerState
	// StaysTemplate says that the VM is a template while it is edited, and LeavesTemplate that an earlier write makes it a VM.
	StaysTemplate, LeavesTemplate bool
	// Path names the VM in messages and in the result's ops.
	Path      string
	Placement Placement
}

// TargetOf describes a VM that exists. It leaves the placement's datastore unset.
func TargetOf(server *Server, vm *vsphere.VM) Target {
	return Target{
		Server: server, VM: vm, Config: vm.Config, Power: vm.Runtime.PowerState, StaysTemplate: vm.Config != nil && vm.Config.Template,
		Path: server.Inventory.Path(server.Inventory.Get(&vm.Self)), Placement: PlacementOf(server.Inventory, vm),
	}
}

// Placement is where a VM is, or is to be. Without a host, vCenter picks one.
type Placement struct {
	Datacenter, Folder, Compute, Host, Pool *inventory.Entity
	// Datastore holds the VM's own files.
	Datastore *inventory.Entity
}

// PlacementOf says where a VM is. It finds the compute resource through the pool if the user may not read the host.
func PlacementOf(inv *inventory.Inventory, vm *vsphere.VM) Placement {
	host, pool := inv.Get(vm.Runtime.Host), inv.Get(vm.ResourcePool)
	member := host
	if member == nil {
		member = pool
	}
	return Placement{
		Datacenter: inv.Enclosing(inv.Get(&vm.Self), vsphere.KindDatacenter), Folder: inv.Get(vm.Parent),
		Compute: inv.Enclosing(member, vsphere.KindCluster, vsphere.KindCompute), Host: host, Pool: pool,
	}
}

// RefOf is nil for no entity.
func RefOf(entity *inventory.Entity) *vsphere.Ref {
	if entity == nil {
		return nil
	}
	return &entity.Ref
}

// HardwareVersion reads vmx-19 or 19. It is zero for anything else.
func HardwareVersion(key string) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(key, "vmx-"))
	return number
}

// WhyUnplaced explains a Placement with no compute resource, and names the privileges that are missing.
func (t Target) WhyUnplaced() string {
	text := "this user can read neither its host nor its pool"
	for _, ref := range []*vsphere.Ref{t.VM.Runtime.Host, t.VM.ResourcePool} {
		if err := t.Inventory.Unread(ref); err != nil {
			text += ": " + err.Error()
		}
	}
	return text
}
