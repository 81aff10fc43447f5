package vmwaredatastoreinfo

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
)

var docs = ansible.Docs{
	Name: "vmware_datastore_info", Group: "vmware", ReadOnly: true,
	Summary: "List vSphere datastores",
	Description: []string{
		"Lists the datastores of a vCenter, a datacenter, a cluster or a standalone host, with no request for each datastore or host. It replaces `community.vmware.vmware_datastore_info`.",
		"A name that matches nothing gives an empty list. A datacenter or cluster that does not exist is a failure.",
	},
	Privileges: Privileges,
	Notes:      []string{"Where `properties` lead to a VM, its secrets are masked as in `vmware_guest_info`."},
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
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{
	Roles: []privileges.Role{{On: privileges.ListedDatastores, Propagate: true}},
	Note:  "With `cluster`, it needs the read-only role on that cluster too.",
}
