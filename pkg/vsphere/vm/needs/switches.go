package needs

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// readSwitches learns the switches of the portgroups that a compute resource reaches. The portgroup itself names
// its switch only to a user who may read that switch.
func readSwitches(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, browser vsphere.Ref) error {
	target, err := vsphere.Read[types.ConfigTarget](ctx, s, &types.QueryConfigTarget{This: browser})
	for _, offered := range target.DistributedVirtualPortgroup {
		if portgroup := inv.Get(&offered.Portgroup); portgroup != nil && inv.SwitchOf(portgroup) == nil {
			// The reply has no reference to the switch, so its UUID stands in for one.
			inventory.Key.Set(portgroup, offered.PortgroupKey)
			inv.Attach(portgroup, vsphere.Ref{Type: vsphere.KindSwitch, Value: offered.SwitchUuid}, offered.SwitchName, offered.SwitchUuid)
		}
	}
	return err
}
