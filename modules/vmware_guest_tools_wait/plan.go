package vmwareguesttoolswait

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/gueststate"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
)

// judge says whether the VM, as it was found, needs a wait at all, and whether one can succeed.
func judge(machine *vsphere.VM) wait.Verdict {
	if machine.Config != nil && machine.Config.Template {
		return wait.Never("template", "the VM is a template, which never runs")
	}
	guest := optional.ValueOr(machine.Guest, types.GuestInfo{})
	guest.GuestId = optional.ValueOr(machine.Summary.Guest, types.VirtualMachineGuestSummary{}).GuestId
	if state := vmread.OutOfTouch(machine); state != "" && machine.Runtime.PowerState == change.On && vm.ToolsRun(&guest) {
		return wait.Never(state, "the VM is %s, so vSphere cannot tell whether VMware Tools still runs; "+
			"check its host and datastores, and run the task again", state)
	}
	return gueststate.Tools(machine.Runtime.PowerState, guest)
}
