package vmwarevminventory

import "settle/pkg/ansible"

var docs = ansible.Docs{
	Name: "vmware_vm_inventory", ReadOnly: true,
	Summary: "Read vSphere for the inventory plugin of this name",
}
