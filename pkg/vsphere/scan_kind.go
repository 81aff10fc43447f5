package vsphere

import (
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// The types of a distributed switch. vCenter's own are of the second, which extends the first.
const (
	KindSwitch       = "DistributedVirtualSwitch"
	KindVMwareSwitch = "VmwareDistributedVirtualSwitch"
)

// ScanKind lists the objects of one type, with the folders and other objects above them, in one paged request.
// A portgroup comes with its switch. For VMs there is Scan.
func (c *Client) ScanKind(ctx context.Context, inventory *Inventory, kind string) error {
	wanted := []types.PropertySpec{properties(KindFolder, "name", "parent"), properties(KindDatacenter, "name", "parent")}
	var topFolders, below []string
	var hops []types.BaseSelectionSpec
	switch kind {
	case KindFolder:
		topFolders = []string{"vmFolder", "hostFolder", "datastoreFolder", "networkFolder"}
	case KindCluster, KindHost, KindPool:
		topFolders, below = []string{"hostFolder"}, []string{"hosts", "rootPool"}
		hops = append(hops, hop("hosts", KindCompute, "host"), hop("rootPool", KindCompute, "resourcePool", "pools"), hop("pools", KindPool, "resourcePool", "pools"))
		wanted = append(wanted, properties(KindCompute, "name", "parent"))
		if kind != KindCluster {
			wanted = append(wanted, properties(kind, "name", "parent"))
		}
	case KindDatastore, KindPod:
		topFolders, wanted = []string{"datastoreFolder"}, append(wanted, properties(KindDatastore, "name", "parent"))
	case KindPortgroup:
		wanted = append(wanted, properties(KindPortgroup, "name", "parent", "config.distributedVirtualSwitch"))
		fallthrough
	case KindSwitch, KindVMwareSwitch:
		topFolders, wanted = []string{"networkFolder"}, append(wanted, properties(KindSwitch, "name", "parent"))
	}
	for _, folder := range topFolders {
		hops = append(hops, hop(folder, KindDatacenter, folder, "children"))
	}
	hops = append(hops, hop("children", KindFolder, "childEntity", slices.Concat([]string{"children"}, topFolders, below)...))
	return c.retrieve(ctx, func(object types.ObjectContent) error {
		c.load(inventory, object)
		return nil
	}, types.PropertyFilterSpec{ObjectSet: startAt([]Ref{c.content.RootFolder}, hops...), PropSet: wanted})
}
