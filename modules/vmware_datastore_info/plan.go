package vmwaredatastoreinfo

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// choose picks the datastores to read, in the server's order.
func choose(want *options, layout *inventory.Layout) ([]*inventory.Entity, error) {
	datacenters := layout.All(vsphere.KindDatacenter)
	if want.Datacenter != "" {
		var err error
		if datacenters, err = named(layout, vsphere.KindDatacenter, "datacenter", want.Datacenter); err != nil {
			return nil, err
		}
	}
	inDatacenter := func(entity *inventory.Entity) bool {
		return want.Datacenter == "" || slices.Contains(datacenters, layout.Enclosing(entity, vsphere.KindDatacenter))
	}
	chosen := lists.Keep(layout.Order, func(entity *inventory.Entity) bool { return entity.Is(vsphere.KindDatastore) && inDatacenter(entity) })
	if want.Cluster != "" {
		clusters, err := named(layout, vsphere.KindCluster, "cluster", want.Cluster)
		if err != nil {
			return nil, err
		}
		switch inside := lists.Keep(clusters, inDatacenter); {
		case len(inside) == 0:
			return nil, fmt.Errorf("the datacenter %s has no cluster named %s; there is %s", want.Datacenter, want.Cluster, inventory.Listed(clusters, layout.Path))
		case len(inside) > 1:
			return nil, fmt.Errorf("the cluster %s could be any of %s; give datacenter, or its path", want.Cluster, inventory.Listed(inside, layout.Path))
		case layout.Unread(&inside[0].Ref) != nil:
			return nil, layout.Unread(&inside[0].Ref)
		default:
			chosen = layout.Resolve(inside[0].Datastores)
		}
	}
	return lists.Keep(chosen, func(datastore *inventory.Entity) bool {
		return want.Name == "" || vsphere.SameName(want.Name, datastore.Name) || vsphere.SameName(strings.TrimSpace(want.Name), datastore.Name)
	}), nil
}

func named(layout *inventory.Layout, kind, noun, typed string) ([]*inventory.Entity, error) {
	all := layout.All(kind)
	if matches := layout.Inventory.Named(all, strings.TrimSpace(typed)); len(matches) > 0 {
		return matches, nil
	}
	return nil, fmt.Errorf("there is no %s named %s; this user sees %s%s", noun, typed, inventory.Listed(all, (*inventory.Entity).Label), layout.Inventory.Unreadable(kind))
}

// unusedOptions warns of the options that belong to the other schema.
func unusedOptions(want *options) (warnings []string) {
	if want.Schema == schemaSummary && len(want.Properties) > 0 {
		warnings = append(warnings, "properties has no effect without schema: vsphere.")
	}
	if want.Schema != schemaSummary && (want.NFSMount || want.VMFSMount) {
		warnings = append(warnings, "gather_nfs_mount_info and gather_vmfs_mount_info have no effect with schema: vsphere; ask for the property info.")
	}
	return warnings
}

func wantedPaths(want *options) []string {
	if want.NFSMount || want.VMFSMount {
		return []string{"summary", "info"}
	}
	return []string{"summary"}
}

// summarize gives a datastore with community.vmware's keys. Its own info has the volume that its hosts mount, so no host is read.
func summarize(want *options, properties map[string]any, parent *inventory.Entity) map[string]any {
	sent, _ := properties["summary"].(map[string]any)
	summary := map[string]any{"datastore_cluster": "N/A"}
	for _, name := range []string{"accessible", "capacity", "freeSpace", "maintenanceMode", "multipleHostAccess", "name", "type", "url"} {
		summary[name] = sent[name]
	}
	capacity, _ := sent["capacity"].(int64)
	free, _ := sent["freeSpace"].(int64)
	uncommitted, _ := sent["uncommitted"].(int64)
	summary["uncommitted"], summary["provisioned"] = uncommitted, capacity-free+uncommitted
	if parent.Is(vsphere.KindPod) {
		summary["datastore_cluster"] = parent.Name
	}
	info, _ := properties["info"].(map[string]any)
	fileSystem, _ := sent["type"].(string)
	if want.NFSMount && strings.HasPrefix(fileSystem, "NFS") {
		volume, _ := info["nas"].(map[string]any)
		summary["nfs_server"], summary["nfs_path"] = volume["remoteHost"], volume["remotePath"]
	}
	if want.VMFSMount && fileSystem == "VMFS" {
		volume, _ := info["vmfs"].(map[string]any)
		summary["vmfs_blockSize"], summary["vmfs_version"], summary["vmfs_uuid"] = volume["blockSize"], volume["version"], volume["uuid"]
	}
	return summary
}
