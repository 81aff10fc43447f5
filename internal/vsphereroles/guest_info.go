package vsphereroles

// GuestInfo is the table of vmware_guest_info.
func (Tables) GuestInfo() Table {
	return Table{
		Module: "vmware_guest_info", Roles: []Role{{On: Folder, Propagate: true}},
		Note: "To name the VM's host, cluster and datastores, it needs the read-only role on those too. With `tags`, it needs that role as a global permission.",
	}
}
