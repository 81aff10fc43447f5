package disk

import (
	"cmp"
	"strconv"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
)

// allocateIO gives a disk the entry's limit and shares.
func (e *slotEditor) allocateIO(option string, entry *SlotDisk, disk *types.VirtualDisk) {
	limits := optional.ValueOr(entry.IOLimit, IOLimit{})
	allocation := optional.ValueOr(disk.StorageIOAllocation, types.StorageIOAllocationInfo{})
	if now := optional.ValueOr(allocation.Limit, -1); limits.Limit != nil && *limits.Limit != now {
		e.differAt(disk, option+".iolimit.limit", now, *limits.Limit)
		allocation.Limit, disk.StorageIOAllocation = limits.Limit, &allocation
	}
	shares := optional.ValueOr(entry.Shares, Shares{})
	if shares.Level == "" {
		shares = optional.ValueOr(limits.Shares, Shares{})
	}
	if shares.Level == "" {
		return
	}
	wanted := types.SharesInfo{Level: types.SharesLevel(shares.Level)}
	if wanted.Level == types.SharesLevelCustom {
		wanted.Shares = shares.Value
	} else if shares.Value != 0 {
		e.Warn("%s has shares at the level %s, so level_value has no effect.", option, shares.Level)
	}
	if now := sharesWords(allocation.Shares); now != sharesWords(&wanted) {
		e.differAt(disk, option+".shares", now, sharesWords(&wanted))
		// The disk's own Shares is an older name for the same value, which would contradict the new one.
		allocation.Shares, disk.StorageIOAllocation, disk.Shares = &wanted, &allocation, nil
	}
}

// sharesWords gives the level, or for a custom one the number.
func sharesWords(shares *types.SharesInfo) string {
	shares = cmp.Or(shares, &types.SharesInfo{Level: types.SharesLevelNormal})
	if shares.Level == types.SharesLevelCustom {
		return strconv.Itoa(int(shares.Shares))
	}
	return string(shares.Level)
}
