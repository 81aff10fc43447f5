package vsphereroles

// ListedDatastores is where vmware_datastore_info needs its role.
const ListedDatastores Object = "the folder or datastore cluster of the datastores to list"

// VMInfo is the table of vmware_vm_info.
func (Tables) VMInfo() Table {
	return Table{
		Module: "vmware_vm_info", Roles: []Role{{On: Folder, Propagate: true}, {On: Pool, Propagate: true}},
		Note: "It lists only the VMs that the user can see. Without the role on a VM's host or pool, those are null, with a warning. The inventory plugin `vmware_vm_inventory` needs the same.",
	}
}

// GuestFind is the table of vmware_guest_find.
func (Tables) GuestFind() Table {
	return Table{Module: "vmware_guest_find", Roles: []Role{{On: Folder, Propagate: true}}}
}

// DatastoreInfo is the table of vmware_datastore_info.
func (Tables) DatastoreInfo() Table {
	return Table{
		Module: "vmware_datastore_info", Roles: []Role{{On: ListedDatastores, Propagate: true}},
		Note: "With `cluster`, it needs the read-only role on that cluster too.",
	}
}
