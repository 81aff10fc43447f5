package vmwareguestdisk

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_disk", Group: "vmware",
	Summary: "Add, grow, detach and destroy the disks of a vSphere virtual machine",
	Description: []string{
		"Manages the disks in the slots that it is given, and leaves all others alone. It is a drop-in for `community.vmware.vmware_guest_disk`.",
		"It checks every entry first, and then makes all changes in one reconfiguration. Only a file that is attached and must grow takes a second. It never shrinks, converts or moves a disk.",
		"In check mode a missing VM is a predicted change, with a warning.",
		"`state: absent` deletes the disk's files unless `destroy` is false, and `--diff` names each of them. It refuses to remove a disk that is part of one of the VM's snapshots, and to destroy a first class disk or one that another VM uses.",
	},
	Privileges: Privileges,
	Notes:      []string{vm.SimulatorNote},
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
