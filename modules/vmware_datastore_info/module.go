// Package vmwaredatastoreinfo is vmware_datastore_info.
package vmwaredatastoreinfo

import "settle/pkg/vsphere"

type result struct {
	Datastores []map[string]any `json:"datastores" doc:"With schema summary, each has name, type, url, accessible, maintenanceMode, multipleHostAccess and datastore_cluster (or N/A), and in bytes capacity, freeSpace, uncommitted and provisioned. With schema vsphere, each has the API's own properties."`
}

// Module is vmware_datastore_info.
var Module = vsphere.Define(docs, inform, warnOfUnusedOptions)
