package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"
)

// ReadStandardNetworks gives the standard networks of a host their VLAN and their switch, which only the host knows.
// For a user who may not read the host, it gives them neither.
func (c *Client) ReadStandardNetworks(ctx context.Context, inventory *Inventory, host Ref) error {
	var portgroups []types.HostPortGroup
	var networks []Ref
	err := c.retrieve(ctx, func(object types.ObjectContent) error {
		if object.Obj.Type == KindNetwork {
			c.load(inventory, object)
			networks = append(networks, object.Obj)
		}
		for _, property := range object.PropSet {
			if listed, ok := property.Val.(types.ArrayOfHostPortGroup); ok {
				portgroups = listed.HostPortGroup
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{host}, hop("hostNetworks", KindHost, "network")),
		PropSet:   []types.PropertySpec{properties(KindHost, "config.network.portgroup"), properties("ManagedEntity", "name")},
	})
	for _, network := range inventory.Resolve(networks) {
		for _, portgroup := range portgroups {
			if spec := portgroup.Spec; SameName(spec.Name, network.Name) {
				// A standard switch is no managed object, so its name stands in for a reference and a UUID.
				network.VLAN, network.Switch = &spec.VlanId, Ref{Type: "HostVirtualSwitch", Value: spec.VswitchName}
				inventory.Entities[network.Switch] = &Entity{Ref: network.Switch, Name: spec.VswitchName, UUID: spec.VswitchName}
			}
		}
	}
	return err
}
