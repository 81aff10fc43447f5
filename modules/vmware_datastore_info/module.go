// Package vmwaredatastoreinfo is vmware_datastore_info.
package vmwaredatastoreinfo

import (
	"cmp"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/vm/nic"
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
	return datastoreKind().Check(o.Properties)
}

// Subject names what is listed in warnings and in the log.
func (o *options) Subject() string { return cmp.Or(o.Name, o.Cluster, o.Datacenter) }

func datastoreKind() property.Kind {
	return property.Kind{Type: vsphere.KindDatastore, Noun: "datastore"}
}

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
