package vm

import (
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/vmread"
)

// Devices gives the VM's devices to a task that only reads them. It warns if they may be out of date.
func (f *Found) Devices(warn func(format string, args ...any)) ([]types.BaseVirtualDevice, error) {
	if f.VM.Config == nil {
		return nil, fmt.Errorf("the devices of %s are unknown: it is still being created, or it is %s", Label(&f.Identity), ConnectionWords(f.VM))
	}
	if vmread.OutOfTouch(f.VM) != "" {
		warn("%s", StaleWords(f.VM))
	}
	return f.VM.Config.Hardware.Device, nil
}
