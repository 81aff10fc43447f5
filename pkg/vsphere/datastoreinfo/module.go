// Package datastoreinfo is vmware_datastore_info.
package datastoreinfo

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Datastores []map[string]any `json:"datastores" doc:"With schema summary, each has name, type, url, accessible, maintenanceMode, multipleHostAccess and datastore_cluster (or N/A), and in bytes capacity, freeSpace, uncommitted and provisioned. With schema vsphere, each has the API's own properties."`
}

// Module is vmware_datastore_info.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_datastore_info", Group: "vmware", ReadOnly: true,
	Summary: "List vSphere datastores",
	Description: []string{
		"Lists the datastores of a vCenter, a datacenter, a cluster or a standalone host, with no request for each datastore or host. It replaces `community.vmware.vmware_datastore_info`.",
		"A name that matches nothing gives an empty list. A datacenter or cluster that does not exist is a failure.",
	},
	Privileges: vsphereroles.Tables{}.DatastoreInfo().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: List a cluster's datastores
  settle.infra.vmware_datastore_info:
    cluster: Prod
  register: storage

- name: Read two of the API's properties
  settle.infra.vmware_datastore_info:
    datacenter: DC1
    schema: vsphere
    properties: [name, info.vmfs.ssd]
`,
}, inform)
