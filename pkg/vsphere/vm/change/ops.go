package change

// The names of the writes, as a result's op and ops give them.
const (
	OpCreate           = "create"
	OpClone            = "clone"
	OpUpgrade          = "upgrade"
	OpRelocate         = "relocate"
	OpReconfig         = "reconfig"
	OpAnnotation       = "annotation"
	OpAdvancedSettings = "advanced_settings"
	OpCustomValues     = "customvalues"
	OpRename           = "rename"
	OpCustomize        = "customize_exist"
	OpMarkTemplate     = "mark_template"
	OpMarkVM           = "mark_vm"
	OpPower            = "power"
	OpDetachDisks      = "detach_disks"
	OpDestroy          = "destroy"
	OpUnregister       = "UnregisterVM"
	OpCreateSnapshot   = "create_snapshot"
	OpRenameSnapshot   = "rename_snapshot"
	OpRevertSnapshot   = "revert_snapshot"
	OpRemoveSnapshot   = "remove_snapshot"
)
