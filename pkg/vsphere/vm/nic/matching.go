package nic

import (
	"slices"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// Match gives each entry its NIC by position, or nil for a new one, and lists the NICs that have no entry.
// SR-IOV NICs have slots of their own, so an entry for one counts only among those.
func Match(wanted []Network, devices device.List) (matched, unlisted []device.NIC) {
	matched, unlisted = make([]device.NIC, len(wanted)), device.NICs(devices)
	for i, entry := range wanted {
		sriovFollows := slices.ContainsFunc(wanted[i:], func(later Network) bool { return later.DeviceType == modelSRIOV })
		takesAny := entry.DeviceType == "" && !sriovFollows
		j := slices.IndexFunc(unlisted, func(card device.NIC) bool {
			return takesAny || device.IsSRIOV(card) == (entry.DeviceType == modelSRIOV)
		})
		if j >= 0 {
			matched[i] = unlisted[j]
			unlisted = slices.Delete(unlisted, j, j+1)
		}
	}
	return matched, unlisted
}

// PlacesBySlot gives the place that each entry's NIC has, or gets, when the NICs are counted by their slots.
func PlacesBySlot(wanted []Network, devices device.List) []int {
	matched, _ := Match(wanted, devices)
	ranks := make([]int32, len(wanted))
	for i, card := range matched {
		switch {
		case card != nil:
			ranks[i] = slotRank(card)
		case wanted[i].DeviceType == modelSRIOV:
			ranks[i] = sriovRank + int32(i)
		default:
			ranks[i] = lastUnit + 1 + int32(i)
		}
	}
	places := make([]int, len(wanted))
	for i, rank := range ranks {
		for j, other := range ranks {
			if other < rank || other == rank && j < i {
				places[i]++
			}
		}
	}
	return places
}

// sriovRank is far over any unit.
const sriovRank = 1000

// slotRank orders NICs by their slots. SR-IOV NICs come last, and their units count down.
func slotRank(card device.NIC) int32 {
	unit := optional.ValueOr(card.GetVirtualEthernetCard().UnitNumber, 0)
	if device.IsSRIOV(card) {
		return sriovRank - unit
	}
	return unit
}

// Count says how many NICs the target has after those changes.
func Count(target change.Target, changes device.Changes) int {
	return len(device.OfType[device.NIC](device.WithAdded(target.Config, changes)))
}

// countPlain counts the entries that are not for SR-IOV NICs.
func countPlain(wanted []Network, matched []device.NIC) (count int) {
	for i, entry := range wanted {
		if entry.DeviceType != modelSRIOV && !device.IsSRIOV(matched[i]) {
			count++
		}
	}
	return count
}
