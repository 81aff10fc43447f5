package vm

import "settle/pkg/ansible"

// The causes that several sets, or several modules, have.
var (
	Gone            = ansible.Cause{Name: "vm_gone", Meaning: "Someone removed the VM during the wait."}
	NotRunning      = ansible.Cause{Name: "not_running", Meaning: "The VM is off or suspended, so its guest cannot report anything. Power it on."}
	ToolsNotRunning = ansible.Cause{Name: "tools_not_running", Meaning: "VMware Tools was not running at the deadline. Check that the guest has booted, and that it has VMware Tools."}
	StillRunning    = ansible.Cause{Name: "still_running", Meaning: "The guest did not shut down in time, and its power was not cut. If `msg` says that VMware Tools still runs, the guest has ignored the request. Otherwise it is slow, or hangs on its way down, so look at its console."}
)

// ConnectionCauses are the states of a VM that vSphere cannot reach.
var ConnectionCauses = []ansible.Cause{
	{Name: "disconnected", Meaning: "vCenter has lost touch with the VM's host. Reconnect the host."},
	{Name: "orphaned", Meaning: "vCenter lists the VM, but its host does not have it. Register it again, or remove it."},
	{Name: "inaccessible", Meaning: "The host cannot reach the VM's files. Check its datastores."},
	{Name: "invalid", Meaning: "The host cannot make sense of the VM's configuration file. Repair or restore that file."},
}

// AddressCauses are those of a wait for the guest's address.
var AddressCauses = []ansible.Cause{
	{Name: "no_address", Meaning: "VMware Tools runs, but had reported no address by the deadline. Check the guest's network."},
	{Name: "link_local_only", Meaning: "The guest has only a link-local address. Check its network and DHCP."},
	ToolsNotRunning, NotRunning, Gone,
}
