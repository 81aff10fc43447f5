package vmwareguestsnapshot

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_snapshot", Group: "vmware",
	Summary: "Take, rename, revert to and remove snapshots of a vSphere VM",
	Description: []string{
		"Manages the snapshots of one VM, which it finds as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_snapshot`.",
		"If two snapshots have the given name, the task fails and lists their ids. It warns when the VM's disks need consolidating.",
		"In check mode a missing VM is a predicted change, with a warning.",
		"A revert is always a change. It leaves the VM off, unless the snapshot holds its memory.",
	},
	Privileges: Privileges,
	Notes: slices.Concat([]string{
		"The ops are `create_snapshot`, `rename_snapshot`, `revert_snapshot` and `remove_snapshot`. A template's snapshots cannot be changed. If two runs take a snapshot of one name at once, the later removes its own. A VM that is off needs neither `quiesce` nor `memory_dump`, so its snapshot is taken.",
		"A rename refuses another snapshot's name. If the old name is gone and a snapshot already has the new one, it counts as renamed. If neither exists, the task fails and lists the snapshots, as a revert to a missing one does.",
		"`older_than` needs a unit, which may be spelt out, as in `2 weeks`. Snapshots go one at a time, and their younger children stay. If a removal fails, `removed` lists those that went before it. Beside `older_than`, a null `snapshot_name` or `snapshot_id` is allowed only if the other is given.",
	}, vm.LookupNotes, vm.WriteNotes),
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, []ansible.Cause{task.QuestionPending}),
	Examples: `
- name: Take a snapshot with the guest's file systems at rest
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    description: Remove after the upgrade
    quiesce: true

- name: Go back to it
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    state: revert

- name: Remove every snapshot that is over a week old
  settle.infra.vmware_guest_snapshot:
    name: web01
    state: absent
    older_than: 7d
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
	{ID: "VirtualMachine.State.CreateSnapshot", For: "A new snapshot"},
	{ID: "VirtualMachine.State.RenameSnapshot", For: "`new_snapshot_name` and `new_description`"},
	{ID: "VirtualMachine.State.RevertToSnapshot", For: "`state: revert`"},
	{ID: "VirtualMachine.State.RemoveSnapshot", For: "`absent` and `remove_all`, and taking back a snapshot that another run took at the same time"},
}}}}
