package hardware

import (
	"cmp"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

// allocation is what the options say of a VM's share of CPU or of memory.
type allocation struct {
	prefix             string
	limit, reservation *int64
	level              string
	shares             *int32
}

func allocations(want Hardware, target change.Target) (set change.Set) {
	cpu := allocation{"hardware.cpu_", want.CPULimit, want.CPUReservation, want.CPUSharesLevel, want.CPUShares}
	memory := allocation{"hardware.mem_", want.MemoryLimit, want.MemoryReservation, want.MemorySharesLevel, want.MemoryShares}
	size := optional.ValueOr(want.MemoryMB, int64(target.Config.Hardware.MemoryMB))
	locked := optional.IsTrue(cmp.Or(want.ReservationLock, target.Config.MemoryReservationLockedToMax))
	if locked && optional.ValueOr(memory.reservation, size) != size {
		if want.ReservationLock == nil {
			set.Refuse("hardware.mem_reservation", "cannot apply while the VM reserves all of its memory; "+
				"give hardware.memory_reservation_lock: false, or leave it out")
		} else {
			set.Warn("hardware.mem_reservation has no effect while memory_reservation_lock reserves all memory.")
		}
		memory.reservation = nil
	}
	set.Spec.CpuAllocation = allocate(&set, cpu, target.Config.CpuAllocation)
	set.Spec.MemoryAllocation = allocate(&set, memory, target.Config.MemoryAllocation)
	if locked && set.Spec.MemoryAllocation != nil {
		set.Spec.MemoryAllocation.Reservation = &size
	}
	return set
}

// allocate returns the whole allocation if any part of it differs, and otherwise nil.
func allocate(set *change.Set, want allocation, current *types.ResourceAllocationInfo) *types.ResourceAllocationInfo {
	now := optional.ValueOr(current, types.ResourceAllocationInfo{})
	shares := optional.ValueOr(now.Shares, types.SharesInfo{Level: types.SharesLevelNormal})
	const custom = string(types.SharesLevelCustom)
	if want.shares != nil {
		if want.level != "" && want.level != custom {
			set.Warn("%sshares_level %s has no effect, since %sshares makes the level custom.", want.prefix, want.level, want.prefix)
		}
		want.level = custom
	} else if want.level == custom && now.Shares == nil {
		set.Refuse(want.prefix+"shares_level", "custom needs %sshares", want.prefix)
	}
	before := len(set.Differences)
	plan.Differs(&set.Differences, want.prefix+"limit", want.limit, optional.ValueOr(now.Limit, -1))
	plan.Differs(&set.Differences, want.prefix+"reservation", want.reservation, optional.ValueOr(now.Reservation, 0))
	plan.Differs(&set.Differences, want.prefix+"shares_level", optional.Given(want.level), string(shares.Level))
	plan.Differs(&set.Differences, want.prefix+"shares", want.shares, shares.Shares)
	if len(set.Differences) == before {
		return nil
	}
	return &types.ResourceAllocationInfo{
		Limit: cmp.Or(want.limit, now.Limit), Reservation: cmp.Or(want.reservation, now.Reservation),
		Shares: &types.SharesInfo{Level: cmp.Or(types.SharesLevel(want.level), shares.Level), Shares: optional.ValueOr(want.shares, shares.Shares)},
	}
}
