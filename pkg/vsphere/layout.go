package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"
)

const hostNamePath = "summary.config.name"

// Layout is the inventory without its VMs and networks: all that a VM or a datastore can be in.
type Layout struct {
	*Inventory
	Root Ref
	// Order has the entities as the server listed them.
	Order []*Entity
	// HostNames has the name that each host gives itself.
	HostNames map[Ref]string
}

// ReadVMLayout reads the folders, datacenters, clusters, hosts, pools, vApps and custom attributes in one paged request.
func (c *Client) ReadVMLayout(ctx context.Context) (*Layout, error) {
	hops := []types.BaseSelectionSpec{
		hop("datacenters", KindFolder, "childEntity", "datacenters", "vmFolder", "hostFolder"),
		hop("vmFolder", KindDatacenter, "vmFolder", "folders"),
		hop("folders", KindFolder, "childEntity", "folders"),
		hop("hostFolder", KindDatacenter, "hostFolder", "computes"),
		hop("computes", KindFolder, "childEntity", "computes", "hosts", "rootPool"),
		hop("hosts", KindCompute, "host"),
		hop("rootPool", KindCompute, "resourcePool", "pools"),
		hop("pools", KindPool, "resourcePool", "pools"),
	}
	filters := []types.PropertyFilterSpec{{
		ObjectSet: startAt([]Ref{c.content.RootFolder}, hops...),
		PropSet: append(namesAndParents(KindFolder, KindDatacenter, KindCompute, KindPool),
			properties(KindHost, "name", "parent", hostNamePath), properties(KindVApp, "parentFolder")),
	}}
	if manager := c.content.CustomFieldsManager; manager != nil {
		filters = append(filters, types.PropertyFilterSpec{
			ObjectSet: []types.ObjectSpec{{Obj: *manager}}, PropSet: []types.PropertySpec{properties(manager.Type, "field")},
		})
	}
	return c.readLayout(ctx, filters...)
}

// ReadDatastoreLayout reads the datastores' names, all that is above them, and which of them each cluster reaches.
func (c *Client) ReadDatastoreLayout(ctx context.Context) (*Layout, error) {
	return c.readLayout(ctx, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{c.content.RootFolder},
			hop("children", KindFolder, "childEntity", "children", "datastoreFolder", "hostFolder"),
			hop("datastoreFolder", KindDatacenter, "datastoreFolder", "children"),
			hop("hostFolder", KindDatacenter, "hostFolder", "children")),
		PropSet: append(namesAndParents(KindFolder, KindDatacenter, KindDatastore), properties(KindCluster, "name", "parent", "datastore")),
	})
}

func namesAndParents(kinds ...string) []types.PropertySpec {
	specs := make([]types.PropertySpec, len(kinds))
	for i, kind := range kinds {
		specs[i] = properties(kind, "name", "parent")
	}
	return specs
}

func (c *Client) readLayout(ctx context.Context, filters ...types.PropertyFilterSpec) (*Layout, error) {
	layout := &Layout{Inventory: NewInventory(), Root: plain(c.content.RootFolder), HostNames: map[Ref]string{}}
	err := c.retrieve(ctx, func(object types.ObjectContent) error {
		isNew := layout.Get(&object.Obj) == nil
		c.load(layout.Inventory, object)
		if entity := layout.Get(&object.Obj); entity != nil && isNew {
			layout.Order = append(layout.Order, entity)
		}
		for _, property := range object.PropSet {
			if name, isText := property.Val.(string); isText && property.Name == hostNamePath {
				layout.HostNames[plain(object.Obj)] = name
			}
		}
		return nil
	}, filters...)
	return layout, err
}
