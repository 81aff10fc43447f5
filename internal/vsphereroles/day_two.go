package vsphereroles

// GuestSnapshot is the table of vmware_guest_snapshot.
func (Tables) GuestSnapshot() Table {
	return Table{Module: "vmware_guest_snapshot", Roles: []Role{{Folder, true, []Privilege{
		{"VirtualMachine.State.CreateSnapshot", "A new snapshot"},
		{"VirtualMachine.State.RenameSnapshot", "`new_snapshot_name` and `new_description`"},
		{"VirtualMachine.State.RevertToSnapshot", "`state: revert`"},
		{"VirtualMachine.State.RemoveSnapshot", "`absent` and `remove_all`, and taking back a snapshot that another run took at the same time"},
	}}}}
}

// GuestSnapshotInfo is the table of vmware_guest_snapshot_info.
func (Tables) GuestSnapshotInfo() Table {
	return Table{Module: "vmware_guest_snapshot_info", Roles: []Role{{On: Folder, Propagate: true}}}
}

// GuestPowerState is the table of vmware_guest_powerstate.
func (Tables) GuestPowerState() Table {
	return Table{
		Module: "vmware_guest_powerstate",
		Roles: []Role{{Folder, true, []Privilege{
			{"VirtualMachine.Interact.PowerOn", "Powering on"},
			{"VirtualMachine.Interact.PowerOff", "`powered-off` and `shutdown-guest`"},
			{"VirtualMachine.Interact.Reset", "`restarted` and `reboot-guest`"},
			{"VirtualMachine.Interact.Suspend", "`suspended`"},
			{"VirtualMachine.Interact.AnswerQuestion", "`answer`"},
			{"ScheduledTask.Create", "`scheduled_at`"},
			{"ScheduledTask.Edit", "Changing a scheduled task that exists"},
		}}},
		Note: "A scheduled task also needs the privilege of its state.",
	}
}

// GuestToolsWait is the table of vmware_guest_tools_wait.
func (Tables) GuestToolsWait() Table {
	return Table{Module: "vmware_guest_tools_wait", Roles: []Role{{On: Folder, Propagate: true}}}
}
