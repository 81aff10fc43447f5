package guest

import (
	"cmp"

	"github.com/vmware/govmomi/vim25/types"
)

// allocation is what the options say of a VM's share of CPU or of memory.
type allocation struct {
	prefix             string
	limit, reservation *int64
	level              string
	shares             *int32
}

func (p *planner) allocations() {
	want := &p.want.Hardware
	cpu := allocation{"hardware.cpu_", want.CPULimit, want.CPUReservation, want.CPUSharesLevel, want.CPUShares}
	memory := allocation{"hardware.mem_", want.MemoryLimit, want.MemoryReservation, want.MemorySharesLevel, want.MemoryShares}
	size := valueOr(want.MemoryMB, int64(p.config.Hardware.MemoryMB))
	locked := isTrue(cmp.Or(want.ReservationLock, p.config.MemoryReservationLockedToMax))
	if locked && valueOr(memory.reservation, size) != size {
		p.warn("hardware.mem_reservation has no effect while memory_reservation_lock reserves all memory.")
		memory.reservation = nil
	}
	p.spec.CpuAllocation = p.allocate(cpu, p.config.CpuAllocation)
	if p.spec.MemoryAllocation = p.allocate(memory, p.config.MemoryAllocation); locked && p.spec.MemoryAllocation != nil {
		p.spec.MemoryAllocation.Reservation = &size
	}
}

// allocate returns the whole allocation if any part of it differs, and otherwise nil.
func (p *planner) allocate(want allocation, current *types.ResourceAllocationInfo) *types.ResourceAllocationInfo {
	now := valueOr(current, types.ResourceAllocationInfo{})
	shares := valueOr(now.Shares, types.SharesInfo{Level: types.SharesLevelNormal})
	const custom = string(types.SharesLevelCustom)
	if want.shares != nil {
		if want.level != "" && want.level != custom {
			p.warn("%sshares_level %s has no effect, since %sshares makes the level custom.", want.prefix, want.level, want.prefix)
		}
		want.level = custom
	} else if want.level == custom && now.Shares == nil {
		p.refuse(want.prefix+"shares_level", "custom needs %sshares", want.prefix)
	}
	before := len(p.unclaimed)
	differs(p, want.prefix+"limit", want.limit, valueOr(now.Limit, -1))
	differs(p, want.prefix+"reservation", want.reservation, valueOr(now.Reservation, 0))
	differs(p, want.prefix+"shares_level", given(want.level), string(shares.Level))
	differs(p, want.prefix+"shares", want.shares, shares.Shares)
	if len(p.unclaimed) == before {
		return nil
	}
	return &types.ResourceAllocationInfo{
		Limit: cmp.Or(want.limit, now.Limit), Reservation: cmp.Or(want.reservation, now.Reservation),
		Shares: &types.SharesInfo{Level: cmp.Or(types.SharesLevel(want.level), shares.Level), Shares: valueOr(want.shares, shares.Shares)},
	}
}
