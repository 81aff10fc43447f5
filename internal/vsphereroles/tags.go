package vsphereroles

// The objects that get a role for tags.
const (
	// Global is above every vCenter. Tags and categories inherit from it, and not from the vCenter.
	Global Object = "the global root (a global permission)"
	Tagged Object = "the object that is tagged"
)

// Category is the table of vmware_category.
func (Tables) Category() Table {
	return Table{Module: "vmware_category", Roles: []Role{{Global, true, []Privilege{
		{"InventoryService.Tagging.CreateCategory", "A new category"},
		{"InventoryService.Tagging.EditCategory", "A new name or description"},
		{"InventoryService.Tagging.DeleteCategory", "`state: absent`"},
	}}}}
}

// Tag is the table of vmware_tag.
func (Tables) Tag() Table {
	return Table{Module: "vmware_tag", Roles: []Role{{Global, true, []Privilege{
		{"InventoryService.Tagging.CreateTag", "A new tag"},
		{"InventoryService.Tagging.EditTag", "A new description"},
		{"InventoryService.Tagging.DeleteTag", "`state: absent`"},
	}}}}
}

// TagManager is the table of vmware_tag_manager.
func (Tables) TagManager() Table {
	return Table{Module: "vmware_tag_manager", Roles: []Role{
		{Global, true, []Privilege{{"InventoryService.Tagging.AttachTag", "Attaching and detaching"}}},
		{Tagged, false, []Privilege{{"InventoryService.Tagging.ObjectAttachable", "Attaching and detaching"}}},
	}}
}
