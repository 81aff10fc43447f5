package vmwareguestnetwork

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/customize"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/nic"
)

// plan also takes the VM as it was before the task changed it. That one has a Config whenever the target does.
func plan(want *options, first *vsphere.VM, target change.Target) change.Set {
	return nic.PlanAdapter(&want.Adapter, target, nic.Circumstances{Staged: customize.Staged(target), First: first.Config.Hardware.Device})
}

// devicesAfter lists the devices that a VM would have after the writes.
func devicesAfter(config *types.VirtualMachineConfigInfo, writes []change.Write) device.List {
	var changes device.Changes
	for _, write := range writes {
		changes = append(changes, write.Request.(*types.ReconfigVM_Task).Spec.DeviceChange...)
	}
	return device.After(config, changes)
}

// byPosition keys the NICs by the order of their units.
func byPosition(cards []nic.Facts) map[string]nic.Facts {
	cards = slices.Clone(cards)
	slices.SortStableFunc(cards, func(a, b nic.Facts) int { return cmp.Compare(optional.ValueOr(a.Unit, 0), optional.ValueOr(b.Unit, 0)) })
	all := map[string]nic.Facts{}
	for i, card := range cards {
		all[strconv.Itoa(i)] = card
	}
	return all
}
