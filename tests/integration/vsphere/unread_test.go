package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab/vspherelab"
)

var tenantPrivileges = []string{
	"VirtualMachine.Inventory.Create", "VirtualMachine.Inventory.CreateFromExisting", "VirtualMachine.Inventory.Delete",
	"VirtualMachine.Provisioning.DeployTemplate", "VirtualMachine.Provisioning.Customize",
	"VirtualMachine.Provisioning.MarkAsTemplate", "VirtualMachine.Provisioning.MarkAsVM",
	"VirtualMachine.Config.AddNewDisk", "VirtualMachine.Config.AddRemoveDevice", "VirtualMachine.Config.EditDevice",
	"VirtualMachine.Config.Settings", "VirtualMachine.Config.UpgradeVirtualHardware", "VirtualMachine.Interact.DeviceConnection",
	"Resource.AssignVMToPool", "Datastore.AllocateSpace", "Network.Assign",
}

// tenant may use the folder team, the pool gold, LocalDS_0 and those networks. It can read no host or switch.
func (s *site) tenant(networks ...string) *site {
	s.Folder(s.t, "/DC0/vm/team")
	s.AddPool(s.t, "/DC0/host/DC0_C0/Resources/gold")
	var grants []vspherelab.Grant
	for _, path := range append(networks, "/DC0/vm/team", "/DC0/host/DC0_C0/Resources/gold", "/DC0/datastore/LocalDS_0") {
		grants = append(grants, vspherelab.Grant{On: path, Privileges: tenantPrivileges})
	}
	return s.as("tenant", grants...)
}

func TestATenantNeedsNoHostDatacenterOrSwitch(t *testing.T) {
	s := vcenter(t)
	s.AddPortgroups(t, "/DC0/network/DVS0", "vlan", 30, 2)
	s = s.tenant("/DC0/network/VM Network", "/DC0/network/vlan30")
	const place = `folder: team, resource_pool: gold`
	made := s.converge("create", newVM, place, `networks: [{name: VM Network}], disk: [{size_mb: 1}]`)
	s.expect(made, "instance.hw_esxi_host: null, instance.hw_cluster: DC0_C0, instance.hw_folder: /DC0/vm/team")
	s.expectWarnings(made)
	s.expectWarnings(s.converge("upgrade reconfig", `name: web, cluster: DC0_C0, hardware: {version: latest},
		networks: [{vlan: 30, dvswitch_name: DVS0}], disk: [{}, {size_mb: 1, datastore: LocalDS_0}]`))
	s.converge("mark_template", `name: web, is_template: true`)
	s.run(`name: web, hardware: {version: latest}, networks: [{name: vlan30}]`).Unchanged(t)
	s.converge("clone", place, `name: copy, template: web, networks: [{name: vlan30}, {name: VM Network}]`)
	s.converge("mark_vm", place, `name: web, is_template: false`)
	s.converge("destroy", `name: web, state: absent`)
}

func TestWhatATenantCannotReadIsNamed(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/team/golden").Template()
	lacks := func(kind, path string) string {
		return "System.View on " + kind + " " + s.Ref(t, path).Value
	}
	s = s.tenant("/DC0/network/DC0_DVPG0")
	const place = `folder: team, resource_pool: gold`
	s.refuses("validate", lacks("Network", "/DC0/network/VM Network"), newVM, place, `networks: [{name: VM Network}]`)
	s.refuses("validate", lacks("Datastore", "/DC0/datastore/LocalDS_1"), newVM, place, `datastore: LocalDS_1`)
	s.refuses("validate", "on HostSystem "+s.Ref(t, secondHost).Value, newVM, place, `esxi_hostname: DC0_C0_H1`)
	s.refuses("validate", "on HostSystem "+s.Ref(t, firstHost).Value, `name: golden, networks: [{name: DC0_DVPG0}]`)
	s.converge("create", newVM, place)
	s.expectWarnings(s.run(`name: web, esxi_hostname: DC0_C0_H1`).Unchanged(t), "esxi_hostname is not checked", "on HostSystem")
	s.info(rawWeb, `properties: [runtime.host.name]`).Failed(t, "lookup", "System.View on HostSystem")
	s.info(rawWeb, `properties: [parent.parent.name, resourcePool.name]`).Unchanged(t)
}

func TestASystemErrorIsNotAMissingValue(t *testing.T) {
	s := vcenter(t)
	vm, other := s.AddVM(t, web).Reference(), s.AddVM(t, golden).Reference()
	const resize, lasting = `name: web, hardware: {num_cpus: 2}`, 3
	for _, property := range []string{"config", "snapshot", "runtime", "network"} {
		s.AddVM(t, "/DC0/vm/"+property).Snapshot("one")
		s.Unreadable(s.Ref(t, "/DC0/vm/"+property), property, lasting)
		s.refuses("lookup", "cannot read "+property, resize, "name: "+property)
	}
	s.Unreadable(vm, "name", 1)
	s.Unreadable(vm, "config", 1)
	s.converge("reconfig", resize)

	for _, task := range []string{`name: web, state: absent`, newVM} {
		s.Unreadable(vm, "name", lasting)
		s.refuses("lookup", "cannot tell whether web exists", task)
	}
	s.Unreadable(other, "name", lasting)
	s.expectWarnings(s.run(resize).Unchanged(t), "Another VM may have the name")

	s.Unreadable(s.Ref(t, "/DC0/datastore/LocalDS_1"), "summary", lasting)
	s.refuses("validate", "LocalDS_1 is unreadable", newVM, `name: new, datastore: LocalDS_1`)
	s.Unreadable(s.Ref(t, "/DC0/network/DC0_DVPG0"), "key", lasting)
	s.refuses("validate", "cannot read key", newVM, `name: new, networks: [{name: DC0_DVPG0}]`)
	s.Unreadable(s.Ref(t, "/DC0/network/DC0_DVPG0"), "config", lasting)
	s.refuses("validate", "cannot read config", newVM, `name: new, networks: [{vlan: 0}]`)
	s.Unreadable(s.Ref(t, "/DC0/host/DC0_C0"), "datastore", lasting)
	s.refuses("lookup", "cannot read datastore", newVM, `name: new`)
}

func TestAVMThatIsRemovedDuringTheWalk(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	for _, failsWholeRead := range []bool{false, true} {
		s.DeleteDuringWalk(s.AddVM(t, "/DC0/vm/old/web").Reference(), failsWholeRead)
		s.expectWarnings(s.run(`name: web, hardware: {num_cpus: 1}`).Unchanged(t))
	}
}

func TestADisconnectedVMIsReadButNotChanged(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Disconnected()
	s.AddVM(t, golden).Template().Disconnected()
	s.expectWarnings(s.run(`name: web`).Unchanged(t), "is disconnected")
	s.expectWarnings(s.info(`name: web`), "is disconnected")
	for _, write := range []string{`hardware: {num_cpus: 2}`, `state: poweredon`, `state: poweredoff`, `state: absent`} {
		s.refuses("validate", web+" is disconnected", `name: web`, write)
	}
	s.refuses("validate", "golden cannot be cloned: it is disconnected", newClone, `name: copy`)
	s.converge("UnregisterVM", `name: web, state: absent, delete_from_inventory: true`)
	s.AddVM(t, "/DC0/vm/orphan").Set("runtime.connectionState", types.VirtualMachineConnectionStateOrphaned)
	s.converge("destroy", `name: orphan, state: absent`)
}
