package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"
)

// FindByPath returns the object at an inventory path, or nil. vCenter ignores letter case here.
func (c *Client) FindByPath(ctx context.Context, path string) (*Ref, error) {
	return read[*Ref](ctx, c, &types.FindByInventoryPath{This: *c.content.SearchIndex, InventoryPath: path})
}

// FindChild returns the object of that stored name in a folder, or nil.
func (c *Client) FindChild(ctx context.Context, folder Ref, name string) (*Ref, error) {
	return read[*Ref](ctx, c, &types.FindChild{This: *c.content.SearchIndex, Entity: folder, Name: name})
}

// FindByUUID returns the VMs with that BIOS or instance UUID. A copied VM can keep its BIOS UUID.
func (c *Client) FindByUUID(ctx context.Context, uuid string, instance bool) ([]Ref, error) {
	return read[[]Ref](ctx, c, &types.FindAllByUuid{This: *c.content.SearchIndex, Uuid: uuid, VmSearch: true, InstanceUuid: &instance})
}

// Scan says what to list, besides the datacenters and the folders above them.
type Scan struct {
	// KeepVM lists the VM folders, and the VMs whose stored name it accepts.
	KeepVM func(name string) bool
	// Compute lists clusters, hosts and pools.
	Compute bool
}

// Scan walks the whole inventory in one request, and keeps only what is asked for.
func (c *Client) Scan(ctx context.Context, inventory *Inventory, scan Scan) error {
	return c.retrieve(ctx, func(object types.ObjectContent) error {
		if object.Obj.Type != KindVM || scan.KeepVM != nil && scan.KeepVM(nameOf(object)) {
			c.load(inventory, object)
		}
		return nil
	}, scan.filter(c.content.RootFolder))
}

func (s Scan) filter(root Ref) types.PropertyFilterSpec {
	wanted := []types.PropertySpec{properties("ManagedEntity", "name", "parent")}
	fromFolder := []string{"children"}
	var hops []types.BaseSelectionSpec
	if s.KeepVM != nil {
		fromFolder = append(fromFolder, "vmFolder", "appVMs", "childApps")
		hops = append(hops,
			hop("vmFolder", KindDatacenter, "vmFolder", "children"),
			hop("appVMs", KindVApp, "vm"),
			hop("childApps", KindVApp, "resourcePool", "appVMs", "childApps"))
		wanted = append(wanted, properties(KindVM, "parentVApp"), properties(KindVApp, "parentFolder"))
	}
	if s.Compute {
		fromFolder = append(fromFolder, "hostFolder", "hosts", "rootPool")
		hops = append(hops,
			hop("hostFolder", KindDatacenter, "hostFolder", "children"),
			hop("hosts", KindCompute, "host"),
			hop("rootPool", KindCompute, "resourcePool", "pools"),
			hop("pools", KindPool, "resourcePool", "pools"))
		wanted = append(wanted, computeProperties()...)
	}
	hops = append(hops, hop("children", KindFolder, "childEntity", fromFolder...))
	return types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: root, Skip: new(false), SelectSet: hops}}, PropSet: wanted}
}

func computeProperties() []types.PropertySpec {
	return []types.PropertySpec{
		properties(KindCompute, "resourcePool", "environmentBrowser"),
		properties(KindHost, "runtime.connectionState", "runtime.inMaintenanceMode"),
	}
}

func nameOf(object types.ObjectContent) string {
	for _, property := range object.PropSet {
		if name, ok := property.Val.(string); ok && property.Name == "name" {
			return name
		}
	}
	return ""
}
