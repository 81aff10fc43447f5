package vmwareresourcepool

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
)

var docs = ansible.Docs{
	Name: "vmware_resource_pool", Group: "vmware",
	Summary: "Make, change or remove a resource pool",
	Description: []string{
		"Makes a resource pool in a cluster, a host or another pool, sets its shares, limits and reservations, or removes it. It replaces `community.vmware.vmware_resource_pool`.",
		"The defaults are for a new pool. An option that is left out changes nothing in a pool that exists.",
		"A pool that holds VMs or vApps is removed only with `force`, and one that holds other pools is never removed.",
	},
	Privileges: Privileges,
	Notes: []string{
		"A slash in `resource_pool` is part of the name, and may also be written as `%2f`. A pool that exists can also be given by its id, such as `resgroup-42`.",
		"The module refuses a vApp of that name, and the root pool of a cluster or a host.",
		"In check mode, a missing parent or a cluster without DRS is a predicted change, with a warning. With `state: absent`, a missing parent only warns.",
		"Only vSphere knows whether the parent can cover a reservation, so check mode does not tell.",
	},
	Causes: task.Causes,
	Examples: `
- name: Make a pool that gets more CPU than its siblings, and at most 64 GB of memory
  settle.infra.vmware_resource_pool:
    datacenter: DC0
    cluster: Cluster1
    resource_pool: shop
    cpu_shares: high
    mem_limit: 65536

- name: Guarantee 2 GHz to a pool within it
  settle.infra.vmware_resource_pool:
    datacenter: DC0
    parent_resource_pool: Cluster1/Resources/shop
    resource_pool: db
    cpu_reservation: 2000

- name: Remove that pool, and leave its VMs to shop
  settle.infra.vmware_resource_pool:
    datacenter: DC0
    parent_resource_pool: Cluster1/Resources/shop
    resource_pool: db
    state: absent
    force: true
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Pool, Propagate: true, Privileges: []privileges.Privilege{
	{ID: "Resource.CreatePool", For: "A new pool"},
	{ID: "Resource.EditPool", For: "Changing a pool"},
	{ID: "Resource.DeletePool", For: "`state: absent`"},
	{ID: "Resource.AssignVMToPool", For: "`force`, for a pool that holds VMs"},
}}}, Note: "Grant the role on the pool's parent or above it, since vSphere checks a change and a removal on the parent too. To move a vApp, `force` may also need `Resource.AssignVAppToPool`."}
