package datastore

import (
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// AllocateSpace is the privilege to put a VM or a disk on a datastore.
const AllocateSpace = "Datastore.AllocateSpace"

// ReadOnly tells, of the datastores that a host or a cluster reaches, on which the user's roles lack
// AllocateSpace. One whose roles cannot be read is not among them.
func ReadOnly(ctx context.Context, s *vsphere.Session, reach vsphere.Ref) (map[vsphere.Ref]bool, error) {
	readOnly, held, lacks := map[vsphere.Ref]bool{}, map[vsphere.Ref][]int32{}, map[int32]bool{}
	manager := s.Content.AuthorizationManager
	if manager == nil {
		return readOnly, nil
	}
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			switch value := property.Val.(type) {
			case types.ArrayOfInt:
				held[vsphere.Bare(object.Obj)] = value.Int
			case types.ArrayOfAuthorizationRole:
				for _, role := range value.AuthorizationRole {
					lacks[role.RoleId] = !slices.Contains(role.Privilege, AllocateSpace)
				}
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: append(inventory.From([]vsphere.Ref{reach}, inventory.Edge{Kind: reach.Type, Path: "datastore"}),
			types.ObjectSpec{Obj: *manager}),
		PropSet: []types.PropertySpec{vsphere.Properties(vsphere.KindDatastore, "effectiveRole"), vsphere.Properties(manager.Type, "roleList")},
	})
	for datastore, roles := range held {
		readOnly[datastore] = len(roles) > 0 && !slices.ContainsFunc(roles, func(role int32) bool { return !lacks[role] })
	}
	return readOnly, err
}
