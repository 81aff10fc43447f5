package vmwaredatastoreinfo

import (
	"context"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	inv := inventory.New()
	err := inv.Scan(ctx, s, inventory.Scan{
		Kinds: []string{vsphere.KindDatastore}, Trees: []inventory.Edge{inventory.HostFolder},
		More: []types.PropertySpec{inventory.Placed(vsphere.KindCluster, "datastore")},
	})
	if err != nil {
		return err
	}
	want.Datacenter = inventory.DatacenterFor(s, strings.TrimSpace(want.Datacenter))
	chosen, err := choose(want, inv)
	if err != nil {
		return err
	}
	listing.WarnOfGaps(inv, s.Run.Warn)
	refs := inventory.Refs(chosen)
	var described property.Selected
	if want.Schema == schemaSummary {
		described, err = readSummaries(ctx, s, want, inv, refs)
	} else {
		described, err = readProperties(ctx, s, want, refs)
	}
	if err != nil {
		return err
	}
	if want.ShowTag {
		tags, err := tagging.OnObjects(ctx, s, refs)
		if err != nil {
			return err
		}
		for link, one := range described {
			one["tags"] = tagging.Details(tags[vsphere.Ref(link)])
		}
	}
	for _, ref := range refs {
		if one, exists := described[plain.Link(ref)]; exists {
			result.Datastores = append(result.Datastores, one)
		}
	}
	return nil
}

func readSummaries(
	ctx context.Context, s *vsphere.Session, want *options, inv *inventory.Inventory, refs []vsphere.Ref,
) (property.Selected, error) {
	paths := []string{"summary"}
	if want.NFSMount || want.VMFSMount {
		paths = append(paths, "info")
	}
	query := listing.Query{Objects: refs, Paths: map[string][]string{vsphere.KindDatastore: paths}}
	described := property.Selected{}
	var warnings listing.Warnings
	err := plain.ListObjects(ctx, s, query, func(link plain.Link, object plain.Object) {
		datastore := inv.Entities[vsphere.Ref(link)]
		if len(object.Withheld) > 0 {
			warnings.Add("These datastores are left out, since "+listing.Unread(object.Withheld), listing.Label(datastore.Name, link.Value))
			return
		}
		described[link] = summarize(want, object.Properties, inv.Parent(datastore))
	})
	warnings.Send(s.Run.Warn)
	return described, err
}

func readProperties(ctx context.Context, s *vsphere.Session, want *options, refs []vsphere.Ref) (property.Selected, error) {
	links := lists.Map(refs, func(ref vsphere.Ref) plain.Link { return plain.Link(ref) })
	described, err := datastoreKind().Select(ctx, s, settings.NewScreen(nil), links, want.Properties)
	for _, properties := range described {
		plain.UsePyVmomiNames(properties)
	}
	return described, err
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
