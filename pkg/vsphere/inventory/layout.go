package inventory

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

const hostNamePath = "summary.config.name"

// Layout is the inventory without its VMs and networks: all that a VM or a datastore can be in.
type Layout struct {
	*Inventory
	Root vsphere.Ref
	// Order has the entities as the server listed them.
	Order []*Entity
	// HostNames has the name that each host gives itself.
	HostNames map[vsphere.Ref]string
}

// ReadVMLayout reads the folders, datacenters, clusters, hosts, pools, vApps and custom attributes in one paged request.
func ReadVMLayout(ctx context.Context, s *vsphere.Session) (*Layout, error) {
	return readLayout(ctx, s, WithFields(s, Walk(s.Content.RootFolder, []Edge{Children, VMFolder, HostFolder, Hosts, RootPool, Pools},
		Placed(vsphere.KindFolder), Placed(vsphere.KindDatacenter), Placed(vsphere.KindCompute), Placed(vsphere.KindPool),
		Placed(vsphere.KindHost, hostNamePath), vsphere.Properties(vsphere.KindVApp, AppFolder.Path)))...)
}

// ReadDatastoreLayout reads the datastores' names, all that is above them, and which of them each cluster reaches.
func ReadDatastoreLayout(ctx context.Context, s *vsphere.Session) (*Layout, error) {
	return readLayout(ctx, s, Walk(s.Content.RootFolder, []Edge{Children, DatastoreFolder, HostFolder},
		Placed(vsphere.KindFolder), Placed(vsphere.KindDatacenter), Placed(vsphere.KindDatastore), Placed(vsphere.KindCluster, "datastore")))
}

func readLayout(ctx context.Context, s *vsphere.Session, filters ...types.PropertyFilterSpec) (*Layout, error) {
	layout := &Layout{Inventory: New(), Root: vsphere.Bare(s.Content.RootFolder), HostNames: map[vsphere.Ref]string{}}
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		isNew := layout.Get(&object.Obj) == nil
		layout.Inventory.Load(s, object)
		if entity := layout.Get(&object.Obj); entity != nil && isNew {
			layout.Order = append(layout.Order, entity)
		}
		for _, property := range object.PropSet {
			if name, isText := property.Val.(string); isText && property.Name == hostNamePath {
				layout.HostNames[vsphere.Bare(object.Obj)] = name
			}
		}
		return nil
	}, filters...)
	return layout, err
}
