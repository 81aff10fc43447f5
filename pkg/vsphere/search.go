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

// Scan walks the whole inventory in one paged request, and keeps only what is asked for. If there are vApps,
// a second request opens them.
func (c *Client) Scan(ctx context.Context, inventory *Inventory, scan Scan) error {
	visit := func(object types.ObjectContent) error {
		if object.Obj.Type != KindVM || scan.KeepVM != nil && scan.KeepVM(nameOf(object)) {
			c.load(inventory, object)
		} else if nameOf(object) == "" {
			c.noteUnread(inventory, object)
		}
		return nil
	}
	if err := c.retrieve(ctx, visit, scan.filter(c.content.RootFolder)); err != nil {
		return err
	}
	vApps := inventory.All(KindVApp)
	if scan.KeepVM == nil || len(vApps) == 0 {
		return nil
	}
	return c.retrieve(ctx, visit, vAppFilter(vApps))
}

// filter walks the folders of VMs and those of hosts by separate hops, so that the server tries few on each VM.
func (s Scan) filter(root Ref) types.PropertyFilterSpec {
	wanted := []types.PropertySpec{properties("ManagedEntity", "name", "parent")}
	fromRoot := []string{"datacenters"}
	var hops []types.BaseSelectionSpec
	if s.KeepVM != nil {
		fromRoot = append(fromRoot, "vmFolder")
		hops = append(hops,
			hop("vmFolder", KindDatacenter, "vmFolder", "vms"),
			hop("vms", KindFolder, "childEntity", "vms"))
		wanted = append(wanted, properties(KindVApp, "parentFolder"))
	}
	if s.Compute {
		fromRoot = append(fromRoot, "hostFolder")
		hops = append(hops,
			hop("hostFolder", KindDatacenter, "hostFolder", "computes"),
			hop("computes", KindFolder, "childEntity", "computes", "hosts", "rootPool"),
			hop("hosts", KindCompute, "host"),
			hop("rootPool", KindCompute, "resourcePool", "pools"),
			hop("pools", KindPool, "resourcePool", "pools"))
		wanted = append(wanted, computeProperties()...)
	}
	hops = append(hops, hop("datacenters", KindFolder, "childEntity", fromRoot...))
	return types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: root, Skip: new(false), SelectSet: hops}}, PropSet: wanted}
}

func vAppFilter(vApps []*Entity) types.PropertyFilterSpec {
	refs := make([]Ref, len(vApps))
	for i, vApp := range vApps {
		refs[i] = vApp.Ref
	}
	return types.PropertyFilterSpec{
		ObjectSet: startAt(refs, hop("appVMs", KindVApp, "vm"), hop("childApps", KindVApp, "resourcePool", "appVMs", "childApps")),
		PropSet: []types.PropertySpec{
			properties("ManagedEntity", "name", "parent"), properties(KindVM, "parentVApp"), properties(KindVApp, "parentFolder"),
		},
		ReportMissingObjectsInResults: new(true),
	}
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
