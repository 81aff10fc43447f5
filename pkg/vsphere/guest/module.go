// Package guest is vmware_guest.
//
// A run (run.go) finds the VM and reads what the plan needs (observe.go), makes the plan (plan.go), and has a task.Runner
// apply it. Each concern, such as hardware or disks, is planned by a package under ../internal. This package puts their
// change sets in order: for a new VM (create.go, clone.go), an existing one (update.go, power.go), or one to remove (removal.go).
package guest

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// result has the peer's keys.
type result struct {
	Instance          *vm.Instance   `json:"instance,omitempty" returned:"when the VM exists and state is not absent" doc:"The VM after the task, or in check mode as it is."`
	Changes           map[string]any `json:"changes,omitzero" masked:"true" returned:"when the options are applied to an existing VM" doc:"What was changed or would be, under configspec, hardware.version, resourcePool, name, MarkAsTemplate, MarkAsVirtualMachine, customization and tags."`
	Drift             []driftEntry   `json:"drift,omitzero" returned:"when a power state leaves the options of an existing VM unapplied, or the guest has another address or name" doc:"Each option that the VM does not meet, and that the task leaves so. It is returned also when the task fails on it."`
	NeedsDowntime     *bool          `json:"needs_downtime,omitempty" returned:"in check mode, and when downtime is given" doc:"Whether the task has an edit that needs the VM off, while the VM was not off. It is returned also when that edit is refused."`
	DesiredOperation  string         `json:"desired_operation,omitempty" returned:"in check mode, except for state present on an existing VM" doc:"One of deploy_vm, remove_vm and set_vm_power_state."`
	VMName            string         `json:"vm_name,omitempty" returned:"with remove_vm and set_vm_power_state" doc:"The VM's name."`
	CurrentPowerState string         `json:"current_powerstate,omitempty" returned:"with remove_vm and set_vm_power_state" doc:"One of poweredon, poweredoff and suspended."`
	CloneMethod       string         `json:"clone_method,omitempty" returned:"when a create or a clone fails" doc:"Clone or CreateVM_Task."`
	ConfigSpec        map[string]any `json:"configspec,omitempty" masked:"true" returned:"when a create or a clone fails" doc:"The configuration that was sent, with secrets masked."`
	CloneSpec         map[string]any `json:"clonespec,omitempty" masked:"true" returned:"when a clone fails" doc:"The whole specification that was sent, with secrets masked."`
}

// Module is vmware_guest.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest", Group: "vmware",
	Summary: "Manage a vSphere virtual machine",
	Description: []string{
		"Creates, clones, reconfigures, powers and removes one VM or template, on vCenter or a standalone ESXi host. It is a drop-in for `community.vmware.vmware_guest`.",
		"It validates the whole change before the first write. After a failure, `changed` says whether the VM was touched and `op` names the step. Running the task again finishes the work if the state is `present` or `reconfigure` is true. Without that, a power state fails on a VM that differs from the other options, so give `reconfigure: true` in every task that builds a VM with one.",
		"Before it destroys a VM, it detaches each first class disk and each disk that another VM has. It refuses if another VM needs a file in this VM's folder, as a linked clone does.",
		"vSphere never shows a vApp property of type `password`, so it is sent only when the VM or the property is new, or when its entry has `update_password: always`.",
		"A bad value is refused only by a run that would use it, and is otherwise a warning. So one task can serve `present` and `absent`.",
		"Check mode and `--diff` show the plan that a real run follows. A new VM is read and planned for once more after it is made, which can add a step that they did not show. In check mode, a missing VM, folder, template, snapshot, pool, network, attribute or tag is taken to come from an earlier task, with a warning.",
	},
	Privileges: vsphereroles.Tables{}.Guest().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Clone a template, set up the guest, and wait for its address
  settle.infra.vmware_guest:
    datacenter: DC1
    cluster: Cluster1
    folder: prod
    name: web01
    template: debian-12
    state: poweredon
    reconfigure: true
    hardware:
      num_cpus: 2
      memory_mb: 4096
    networks:
      - name: VM Network
        ip: 192.0.2.10
        netmask: 255.255.255.0
        gateway: 192.0.2.1
    customization:
      domain: example.com
    wait_for_customization: true
    wait_for_ip_address: true

- name: Create an empty VM that boots an installer
  settle.infra.vmware_guest:
    datacenter: DC1
    cluster: Cluster1
    folder: lab
    name: build01
    guest_id: debian12_64Guest
    datastore: datastore1
    hardware: {num_cpus: 4, memory_mb: 8192, boot_firmware: efi}
    disk:
      - {size_gb: 40, type: thin}
    cdrom:
      - {controller_number: 0, unit_number: 0, type: iso, iso_path: "[datastore1] iso/debian.iso"}
    networks:
      - name: VM Network

- name: Shut the guest down, and then take memory away
  settle.infra.vmware_guest:
    name: web01
    state: shutdownguest
    state_change_timeout: 300
    reconfigure: true
    hardware:
      memory_mb: 2048

- name: Take memory away, with a clean shutdown and a start if the VM runs
  settle.infra.vmware_guest:
    name: web01
    downtime: graceful
    state_change_timeout: 300
    hardware:
      memory_mb: 2048

- name: Give an existing appliance a password, which vSphere cannot compare
  settle.infra.vmware_guest:
    name: edge01
    vapp_properties:
      - {id: root_password, value: "{{ edge_password }}", update_password: always}

- name: Remove a VM, running or not
  settle.infra.vmware_guest:
    datacenter: DC1
    folder: lab
    name: build01
    state: absent
    force: true
`,
}, manage)
