package vsphereroles

// Host is where the VM runs.
const Host Object = "the VM's host, or its cluster"

// GuestDisk is the table of vmware_guest_disk.
func (Tables) GuestDisk() Table {
	return Table{Module: "vmware_guest_disk", Roles: []Role{
		{Folder, true, []Privilege{
			{"VirtualMachine.Config.AddNewDisk", "A new disk or mapping"},
			{"VirtualMachine.Config.AddExistingDisk", "Attaching a `filename`"},
			{"VirtualMachine.Config.RemoveDisk", "`state: absent`"},
			{"VirtualMachine.Config.DiskExtend", "A larger disk"},
			{"VirtualMachine.Config.EditDevice", "Any change of an existing disk"},
			{"VirtualMachine.Config.AddRemoveDevice", "A new controller"},
			{"VirtualMachine.Config.RawDevice", "Adding, changing or removing an `rdm`"},
			{"VirtualMachine.Config.Resource", "`iolimit` and `shares`"},
		}},
		{Datastore, false, []Privilege{
			{"Datastore.AllocateSpace", "A new or larger disk"},
			{"Datastore.Browse", "Checking a size beside `filename` before the file is attached. Without it, the size is checked afterwards."},
		}},
		{On: Host, Propagate: true},
	}, Note: "The host is read only for `datastore`, `autoselect_datastore`, and a size beside `filename`. Before it destroys a disk, the module reads the datastore and the VMs on it, and it can see only those that the user may read."}
}

// GuestDiskInfo is the table of vmware_guest_disk_info.
func (Tables) GuestDiskInfo() Table {
	return Table{Module: "vmware_guest_disk_info", Roles: []Role{{On: Folder, Propagate: true}}}
}

// GuestNetwork is the table of vmware_guest_network.
func (Tables) GuestNetwork() Table {
	return Table{Module: "vmware_guest_network", Roles: []Role{
		{Folder, true, []Privilege{
			{"VirtualMachine.Config.AddRemoveDevice", "Adding or removing a NIC"},
			{"VirtualMachine.Config.EditDevice", "Any change of an existing NIC"},
			{"VirtualMachine.Interact.DeviceConnection", "`connected`, `start_connected` and `guest_control` on an existing NIC"},
		}},
		{Network, false, []Privilege{{"Network.Assign", "A NIC that is added or changed"}}},
		{On: Host, Propagate: true},
	}, Note: "To return the name of a distributed switch, it needs the read-only role on that too."}
}

// VMShell is the table of vmware_vm_shell.
func (Tables) VMShell() Table {
	return Table{Module: "vmware_vm_shell", Roles: []Role{
		{Folder, true, []Privilege{
			{"VirtualMachine.GuestOperations.Execute", "Starting the program"},
			{"VirtualMachine.GuestOperations.Query", "`wait_for_process`, and finding the program after a lost reply"},
		}},
	}, Note: "With `cluster`, it needs the read-only role on that cluster and its hosts too."}
}
