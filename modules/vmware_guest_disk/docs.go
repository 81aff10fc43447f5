package vmwareguestdisk

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_disk", Group: "vmware",
	Summary: "Add, grow, detach and destroy the disks of a vSphere virtual machine",
	Description: []string{
		"Manages the disks in the slots that it is given, and leaves all others alone. It is a drop-in for `community.vmware.vmware_guest_disk`.",
		"It checks every entry first, and then makes all changes in one reconfiguration. Only a file that is attached and must grow takes a second. It never shrinks, converts or moves a disk.",
		"In check mode a missing VM is a predicted change, with a warning. Without `disk`, it is no change.",
		"`state: absent` deletes the disk's files unless `destroy` is false, and `--diff` names each of them. It refuses to remove a disk that is part of one of the VM's snapshots, and to destroy a first class disk or one that another VM uses.",
	},
	Privileges: Privileges,
	Notes: slices.Concat([]string{
		"The task fails if a slot holds a larger disk, another file than `filename`, or a CD-ROM drive. A disk cannot grow under a snapshot or in a linked clone. If an existing disk differs in `type`, `datastore`, LUN, controller type or `bus_sharing`, the task only warns.",
		"The module changes `iolimit` and `shares` at any time. It changes `disk_mode` and `sharing` only while the VM is off, and never the mode under a snapshot. IDE disks and those in persistent memory need the VM off too. A suspended VM gains and loses no disk.",
		"The module neither detaches nor destroys a disk on another type of controller than the entry gives. An entry that destroys may not have a null `filename`, or a null `controller_type` that leaves the bus open. In the diff, each `.vmdk`, parents included, stands for its data files too. Of an RDM only the mapping goes, and the LUN keeps its data.",
		"It detaches, but refuses to destroy, a disk that shares a file with another VM, template, snapshot or slot, or is on a datastore that the user cannot read. If some VMs on the datastore cannot be read, it refuses to destroy a disk that is multi-writer, on a shared bus, a delta, or outside the VM's folder, and destroys any other with a warning.",
	}, vm.DiskNotes, vm.LookupNotes, vm.WriteNotes),
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, []ansible.Cause{task.QuestionPending}),
	Examples: `
- name: Grow the system disk, and add a data disk on a controller of its own
  settle.infra.vmware_guest_disk:
    datacenter: DC1
    folder: prod
    name: db01
    disk:
      - {scsi_controller: 0, unit_number: 0, size_gb: 60}
      - {scsi_controller: 1, unit_number: 0, size_gb: 500, type: thin, datastore: fast, iolimit: {limit: 5000}}

- name: Attach the LUN that db01 has mapped to the other node
  settle.infra.vmware_guest_disk:
    name: db02
    disk:
      - scsi_controller: 2
        unit_number: 0
        bus_sharing: physicalSharing
        type: rdm
        cluster_disk: true
        filename: "[fast] db01/db01_2.vmdk"

- name: Destroy a disk, but only if it is this file
  settle.infra.vmware_guest_disk:
    name: db01
    disk:
      - {scsi_controller: 1, unit_number: 0, state: absent, filename: "[fast] db01/db01_1.vmdk"}
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Config.AddNewDisk", For: "A new disk or mapping"},
		{ID: "VirtualMachine.Config.AddExistingDisk", For: "Attaching a `filename`"},
		{ID: "VirtualMachine.Config.RemoveDisk", For: "`state: absent`"},
		{ID: "VirtualMachine.Config.DiskExtend", For: "A larger disk"},
		{ID: "VirtualMachine.Config.EditDevice", For: "Any change of an existing disk"},
		{ID: "VirtualMachine.Config.AddRemoveDevice", For: "A new controller"},
		{ID: "VirtualMachine.Config.RawDevice", For: "Adding, changing or removing an `rdm`"},
		{ID: "VirtualMachine.Config.Resource", For: "`iolimit` and `shares`"},
	}},
	{On: privileges.Datastore, Privileges: []privileges.Privilege{
		{ID: "Datastore.AllocateSpace", For: "A new or larger disk"},
		{ID: "Datastore.Browse", For: "Checking a size beside `filename` before the file is attached. Without it, the size is checked afterwards."},
	}},
	{On: privileges.Host, Propagate: true},
}, Note: "The host is read only for `datastore`, `autoselect_datastore`, and a size beside `filename`. Before it destroys a disk, the module reads the datastore and the VMs on it, and it can see only those that the user may read."}
