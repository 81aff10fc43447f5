package nic

import (
	"slices"

	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/device"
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
