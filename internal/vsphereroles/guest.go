package vsphereroles

// Guest is the table of vmware_guest.
func (Tables) Guest() Table {
	return Table{Module: "vmware_guest", Note: "With `tags`, it needs the privileges of `vmware_tag_manager` too. With `Datastore.Browse` on a datastore, it checks a size beside `filename` before the file is attached, and without it afterwards.", Roles: []Role{
		{Folder, true, []Privilege{
			{"VirtualMachine.Inventory.Create", "A new VM without `template`"},
			{"VirtualMachine.Inventory.CreateFromExisting", "A clone"},
			{"VirtualMachine.Inventory.Delete", "`state: absent`"},
			{"VirtualMachine.Inventory.Unregister", "`delete_from_inventory`"},
			{"VirtualMachine.Config.CPUCount", "The number of CPUs, and their hot-add and hot-remove"},
			{"VirtualMachine.Config.Memory", "The memory's size and hot-add"},
			{"VirtualMachine.Config.Resource", "Limits, reservations and shares"},
			{"VirtualMachine.Config.Settings", "`guest_id`, secure boot, `iommu`, `nested_virt`, `virt_based_security` and `vpmc_enabled`"},
			{"VirtualMachine.Config.MksControl", "`max_connections`"},
			{"VirtualMachine.Config.UpgradeVirtualHardware", "A higher `hardware.version`"},
			{"VirtualMachine.Config.AddNewDisk", "A new disk, on a new VM too"},
			{"VirtualMachine.Config.AddExistingDisk", "A disk with `filename`, on a new VM too"},
			{"VirtualMachine.Config.RemoveDisk", "`state: absent` on a VM with a first class disk, or with a disk of another VM"},
			{"VirtualMachine.Config.DiskExtend", "A larger disk"},
			{"VirtualMachine.Config.EditDevice", "Any change of an existing disk, NIC or NVDIMM"},
			{"VirtualMachine.Config.AddRemoveDevice", "Adding or removing a NIC, controller, CD-ROM drive or NVDIMM"},
			{"VirtualMachine.Config.AdvancedConfig", "`advanced_settings` and `max_connections: 0`, on a new VM too"},
			{"VirtualMachine.Config.Annotation", "`annotation`"},
			{"VirtualMachine.Config.Rename", "A new `name`"},
			{"VirtualMachine.Interact.DeviceConnection", "Connecting or disconnecting a NIC or CD-ROM drive, now or at power-on"},
			{"VirtualMachine.Interact.SetCDMedia", "Changing what is in a CD-ROM drive"},
			{"VirtualMachine.Interact.PowerOn", "Powering on, and `downtime`"},
			{"VirtualMachine.Interact.PowerOff", "Powering off, `shutdownguest`, `downtime`, and removing a VM that runs, or a suspended one with a disk to detach"},
			{"VirtualMachine.Interact.Reset", "`restarted` and `rebootguest`"},
			{"VirtualMachine.Interact.Suspend", "`suspended`"},
			{"VirtualMachine.Provisioning.Customize", "`customization.existing_vm`"},
			{"VirtualMachine.Provisioning.MarkAsTemplate", "`is_template: true`"},
			{"VirtualMachine.Provisioning.MarkAsVM", "`is_template: false` on a template"},
			{"VApp.ApplicationConfig", "Adding, removing or describing one of `vapp_properties`"},
			{"VApp.InstanceConfig", "The value of one of `vapp_properties`"},
			{"Global.SetCustomField", "`customvalues`"},
			{"Resource.ColdMigrate", "Moving a VM to another `resource_pool`"},
			{"Resource.HotMigrate", "The same while it runs, as well as `Resource.ColdMigrate`"},
		}},
		{Source, false, []Privilege{
			{"VirtualMachine.Provisioning.DeployTemplate", "A VM from a template"},
			{"VirtualMachine.Provisioning.Clone", "A VM from a VM"},
			{"VirtualMachine.Provisioning.CloneTemplate", "A template from a template"},
			{"VirtualMachine.Provisioning.CreateTemplateFromVM", "A template from a VM"},
			{"VirtualMachine.Provisioning.Customize", "A clone with `customization`, `customization_spec` or `networks`"},
			{"Cryptographer.Clone", "A source that is encrypted"},
		}},
		{Pool, true, []Privilege{
			{"Resource.AssignVMToPool", "A new VM, a move, and a template that becomes a VM"},
		}},
		{Datastore, false, []Privilege{
			{"Datastore.AllocateSpace", "A new VM, and a new or larger disk"},
		}},
		{Network, false, []Privilege{
			{"Network.Assign", "A NIC that is added or changed, on an existing VM too"},
		}},
		{Root, false, []Privilege{
			{"VirtualMachine.Provisioning.ReadCustSpecs", "`customization_spec`"},
			{"StorageProfile.View", "A new NVDIMM"},
		}},
	}}
}
