// Package vmwaredatastoreinfo is vmware_datastore_info.
package vmwaredatastoreinfo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/settings"
)

const schemaSummary = "summary"

type options struct {
	Name       string   `option:"name" doc:"List only the datastores of this name."`
	Datacenter string   `option:"datacenter" aliases:"datacenter_name" doc:"List only this datacenter's. Beside cluster, it says which cluster of that name is meant. On a standalone host any name but ha-datacenter gives a warning."`
	Cluster    string   `option:"cluster" doc:"List only those that this cluster's hosts reach."`
	NFSMount   bool     `option:"gather_nfs_mount_info" default:"false" doc:"With schema summary, add nfs_server and nfs_path to each NFS datastore."`
	VMFSMount  bool     `option:"gather_vmfs_mount_info" default:"false" doc:"With schema summary, add vmfs_blockSize, vmfs_version and vmfs_uuid to each VMFS datastore."`
	Schema     string   `option:"schema" default:"summary" choices:"summary,vsphere" doc:"Whether to return a summary, or the API's own properties."`
	Properties []string `option:"properties" doc:"With schema vsphere, the properties to return, such as info.vmfs.ssd. A path may lead through a reference, as parent.name does. Left out, all of them."`
	ShowTag    bool     `option:"show_tag" default:"false" doc:"Add tags, each with id, name, description, category_id and category_name. It needs vCenter."`
	vsphere.Connection
}

// Validate checks the properties only if they are used.
func (o *options) Validate() error {
	o.Properties = nic.Words(o.Properties)
	if o.Schema == schemaSummary {
		return nil
	}
	return property.Check(vsphere.KindDatastore, o.Properties)
}

// Subject names what is listed in warnings and in the log.
func (o *options) Subject() string { return cmp.Or(o.Name, o.Cluster, o.Datacenter) }

// warnOfUnusedOptions warns of the options that belong to the other schema.
func warnOfUnusedOptions(run *ansible.Run, want *options, _ *result) error {
	if want.Schema == schemaSummary && len(want.Properties) > 0 {
		run.Warn("properties has no effect without schema: vsphere.")
	}
	if want.Schema != schemaSummary && (want.NFSMount || want.VMFSMount) {
		run.Warn("gather_nfs_mount_info and gather_vmfs_mount_info have no effect with schema: vsphere; ask for the property info.")
	}
	return nil
}

type result struct {
	Datastores []map[string]any `json:"datastores" doc:"With schema summary, each has name, type, url, accessible, maintenanceMode, multipleHostAccess and datastore_cluster (or N/A), and in bytes capacity, freeSpace, uncommitted and provisioned. With schema vsphere, each has the API's own properties."`
}

// Module is vmware_datastore_info.
var Module = vsphere.Define(docs, inform, warnOfUnusedOptions)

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
		described, err = property.Select(ctx, s, settings.NewScreen(nil), refs, want.Properties)
		for _, properties := range described {
			plain.UsePyVmomiNames(properties)
		}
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

// choose picks the datastores to read, in the server's order.
func choose(want *options, inv *inventory.Inventory) ([]*inventory.Entity, error) {
	datacenters, err := named(inv, vsphere.KindDatacenter, want.Datacenter)
	if err != nil && want.Datacenter != "" {
		return nil, err
	}
	inDatacenter := func(entity *inventory.Entity) bool {
		return want.Datacenter == "" || slices.Contains(datacenters, inv.Enclosing(entity, vsphere.KindDatacenter))
	}
	chosen := lists.Keep(inv.Order, func(entity *inventory.Entity) bool { return entity.Is(vsphere.KindDatastore) && inDatacenter(entity) })
	if want.Cluster != "" {
		clusters, err := named(inv, vsphere.KindCluster, want.Cluster)
		if err != nil {
			return nil, err
		}
		switch inside := lists.Keep(clusters, inDatacenter); {
		case len(inside) == 0:
			return nil, fmt.Errorf("the datacenter %s has no cluster named %s; there is %s",
				want.Datacenter, want.Cluster, inventory.Listed(clusters, inv.Path))
		case len(inside) > 1:
			return nil, fmt.Errorf("the cluster %s could be any of %s; give datacenter, or its path",
				want.Cluster, inventory.Listed(inside, inv.Path))
		case inv.Unread(&inside[0].Ref) != nil:
			return nil, inv.Unread(&inside[0].Ref)
		default:
			chosen = inv.Resolve(inventory.Datastores.Of(inside[0]))
		}
	}
	return lists.Keep(chosen, func(datastore *inventory.Entity) bool {
		return want.Name == "" || vsphere.SameName(want.Name, datastore.Name) || vsphere.SameName(strings.TrimSpace(want.Name), datastore.Name)
	}), nil
}

// named may give several, as Pick may not: the list is of all the datacenters that have the name.
func named(inv *inventory.Inventory, kind, typed string) ([]*inventory.Entity, error) {
	all := inv.All(kind)
	if matches := inv.Named(all, strings.TrimSpace(typed)); len(matches) > 0 {
		return matches, nil
	}
	return nil, fmt.Errorf("there is no %s named %s; this user sees %s%s",
		inventory.Noun(kind), typed, inventory.Listed(all, (*inventory.Entity).Label), inv.Unreadable(kind))
}
