// Package example is the module that docs/adding-a-module.md walks through. It is tested, and not shipped.
package example

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// Module sets a VM's power state.
var Module = ansible.Define(ansible.Docs{
	Name: "example_power", Group: "vmware", Summary: "Set the power state of a VM",
	Description: []string{"Powers a VM on or off, or asks its guest to shut down and waits for that."},
	Privileges:  []string{"`VirtualMachine.Interact.PowerOn` and `PowerOff` on the VM."},
	Examples: `
- name: Shut a VM down
  settle.infra.example_power:
    name: web01
    state: shutdownguest
`,
}, run)

// Result is what the module returns beside the common keys.
type Result struct {
	Instance *vm.Instance `json:"instance,omitempty" returned:"when the VM was found" doc:"The VM after the task."`
}
