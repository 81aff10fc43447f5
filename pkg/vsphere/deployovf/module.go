// Package deployovf is vmware_deploy_ovf.
package deployovf

import (
	"encoding/json"

	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// Module is vmware_deploy_ovf.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_deploy_ovf", Group: "vmware",
	Summary: "Deploy a VM from an OVA or OVF",
	Description: []string{
		"Streams an image from a file or a URL into a new VM, and checks it against its manifest. It replaces `community.vmware.vmware_deploy_ovf`.",
		"If a VM has the name, the image is not read. The module powers that VM on only if it has the mark of an earlier run, " +
			"which is the advanced setting `settle.deployment`. It leaves any other as it is, with a warning.",
		"Of a vApp that holds one VM, it deploys that VM with the vApp's properties, and makes no vApp. It refuses a vApp of several VMs.",
		"An upload that fails or is cancelled leaves no VM.",
	},
	Privileges: vsphereroles.Tables{}.DeployOVF().Summary(),
	Notes:      []string{"The task's host must reach the ESXi hosts, since the disks go straight to one of them.", vm.SimulatorNote},
	Examples: `
- name: Deploy an appliance, and wait for its address
  settle.infra.vmware_deploy_ovf:
    ovf: /srv/images/appliance.ova
    name: appliance01
    datacenter: DC0
    cluster: DC0_C0
    datastore: datastore1
    networks:
      Management: VM Network
    properties:
      hostname: appliance01
    wait_for_ip_address: true
  delegate_to: localhost
`,
}, run)

type result struct {
	Instance *instance `json:"instance,omitempty" returned:"when there is a VM" doc:"The VM after the task. For one that check mode would make, only hw_name."`
}

// instance is a VM, or the name of one that is only planned.
type instance struct {
	vm.Instance
	planned bool
}

// MarshalJSON leaves out what is not known of a planned VM.
func (i *instance) MarshalJSON() ([]byte, error) {
	if i.planned {
		return json.Marshal(map[string]string{"hw_name": i.Name})
	}
	return i.Instance.MarshalJSON()
}
