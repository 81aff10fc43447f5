package vmwareguestnetwork

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// readStandardNetworks gives the standard networks of a host their VLAN and their switch, which only the host knows.
// For a user who may not read the host, it gives them neither.
func readStandardNetworks(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, host vsphere.Ref) error {
	var portgroups []types.HostPortGroup
	var networks []vsphere.Ref
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		if object.Obj.Type == vsphere.KindNetwork {
			inv.Load(s, object)
			networks = append(networks, object.Obj)
		}
		for _, property := range object.PropSet {
			if listed, ok := property.Val.(types.ArrayOfHostPortGroup); ok {
				portgroups = listed.HostPortGroup
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{host}, inventory.Edge{Kind: vsphere.KindHost, Path: "network"}),
		PropSet:   []types.PropertySpec{vsphere.Properties(vsphere.KindHost, "config.network.portgroup"), vsphere.Properties(vsphere.KindEntity, "name")},
	})
	for _, network := range inv.Resolve(networks) {
		for _, portgroup := range portgroups {
			if spec := portgroup.Spec; vsphere.SameName(spec.Name, network.Name) {
				// A standard switch is no managed object, so its name stands in for a reference and a UUID.
				network.VLAN, network.Switch = &spec.VlanId, vsphere.Ref{Type: "HostVirtualSwitch", Value: spec.VswitchName}
				inv.Entities[network.Switch] = &inventory.Entity{Ref: network.Switch, Name: spec.VswitchName, UUID: spec.VswitchName}
			}
		}
	}
	return err
}
