package strict

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// coresAreAutomaticUnlessGiven: a number fixes the cores in a socket, zero makes them automatic, and none changes nothing.
// API, VirtualMachineConfigSpec.numCoresPerSocket. Reports say that a new VM starts automatic from hardware version 20 on.
// Only the spec of a new VM has a version.
func coresAreAutomaticUnlessGiven(hardware *types.VirtualHardware, spec types.VirtualMachineConfigSpec) {
	version, _ := types.ParseHardwareVersion(spec.Version)
	switch given := spec.NumCoresPerSocket; {
	case given == nil && version >= types.VMX20, given != nil && *given == 0:
		hardware.AutoCoresPerSocket, hardware.NumCoresPerSocket = new(true), new(int32(1))
	case given != nil && hardware.AutoCoresPerSocket != nil:
		hardware.AutoCoresPerSocket = new(false)
	}
}

// automaticCoresAreAssigned at power-on. API, VirtualHardware.numCoresPerSocket. Reports say that a small VM gets one socket.
func (c *call) automaticCoresAreAssigned(vm *simulator.VirtualMachine) {
	c.ctx.WithLock(vm, func() {
		if hardware := &vm.Config.Hardware; isTrue(hardware.AutoCoresPerSocket) {
			hardware.NumCoresPerSocket = new(hardware.NumCPU)
		}
	})
}
