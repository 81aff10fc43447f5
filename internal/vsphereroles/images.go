package vsphereroles

// ParentFolder is where vcenter_folder works.
const ParentFolder Object = "the parent folder"

// VCenterFolder is the table of vcenter_folder.
func (Tables) VCenterFolder() Table {
	return Table{Module: "vcenter_folder", Roles: []Role{{ParentFolder, true, []Privilege{
		{"Folder.Create", "A new folder"},
		{"Folder.Delete", "`state: absent`"},
		{"VirtualMachine.Inventory.Delete", "`force`, for a folder that holds VMs"},
	}}}, Note: "With `force`, it also needs the privilege to remove each other object in the folder, such as `VApp.Delete`."}
}

// DeployOVF is the table of vmware_deploy_ovf.
func (Tables) DeployOVF() Table {
	return Table{Module: "vmware_deploy_ovf", Roles: []Role{
		{Folder, true, []Privilege{
			{"VApp.Import", "A new VM"},
			{"VirtualMachine.Config.AddNewDisk", "An image with a disk"},
			{"VirtualMachine.Config.AdvancedConfig", "The mark that lets a rerun finish the VM, `inject_ovf_env`, and an image with advanced settings"},
			{"VirtualMachine.Interact.PowerOn", "`power_on`"},
		}},
		{Pool, true, []Privilege{{"VApp.Import", "A new VM"}}},
		{Datastore, false, []Privilege{{"Datastore.AllocateSpace", "A new VM"}}},
		{Network, false, []Privilege{{"Network.Assign", "A network that the image uses"}}},
	}}
}

// Copy is the table of vsphere_copy.
func (Tables) Copy() Table {
	return Table{Module: "vsphere_copy", Roles: []Role{
		{Datastore, false, []Privilege{
			{"Datastore.FileManagement", "Reading, writing and renaming the file"},
			{"Datastore.Config", "A new top folder on vSAN or vVols, only if the server makes none with the privilege above"},
		}},
	}}
}
