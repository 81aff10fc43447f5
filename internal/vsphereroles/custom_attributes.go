package vsphereroles

// CustomAttributes is the table of vmware_guest_custom_attributes.
func (Tables) CustomAttributes() Table {
	return Table{Module: "vmware_guest_custom_attributes", Roles: []Role{
		{Folder, true, []Privilege{{"Global.SetCustomField", "Setting or clearing a value"}}},
		{Root, false, []Privilege{{"Global.ManageCustomFields", "An attribute that vCenter does not define yet"}}},
	}}
}
