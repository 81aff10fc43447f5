package vsphere_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_disk_info"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_vm_shell"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const shellLogin = `vm_id: web, vm_username: root, vm_password: ` + vspherelab.GuestPassword

// deviceOperator runs one of the modules for devices and guest commands, as a user who has only that module's documented privileges.
type deviceOperator struct {
	*site
	module ansible.Module
	// usual are the options of each task that does not override them.
	usual string
}

func (s *site) deviceOperator(module ansible.Module, table privileges.Table, usual string) deviceOperator {
	login := s.AddDocumentedUser(s.t, table, vspherelab.Places{
		privileges.Folder:    {"/DC0/vm"},
		privileges.Host:      {"/DC0/host/DC0_C0"},
		privileges.Datastore: {"/DC0/datastore/LocalDS_0", "/DC0/datastore/LocalDS_1"},
		privileges.Network:   s.portgroupPaths(),
	})
	return deviceOperator{&site{s.Server, s.t, s.connection.With(login)}, module, usual}
}

func (s *site) portgroupPaths() []string {
	paths := []string{"/DC0/network/VM Network", "/DC0/network/DC0_DVPG0", "/DC0/network/vlan30", "/DC0/network/backup"}
	return slices.DeleteFunc(paths, func(path string) bool { return s.Find(s.t, path) == nil })
}

func (s *site) diskOperator() deviceOperator {
	return s.deviceOperator(vmwareguestdisk.Module, vmwareguestdisk.Privileges, `name: web`)
}

func (s *site) diskReader() deviceOperator {
	return s.deviceOperator(vmwareguestdiskinfo.Module, vmwareguestdiskinfo.Privileges, `name: web`)
}

func (s *site) nicOperator() deviceOperator {
	return s.deviceOperator(vmwareguestnetwork.Module, vmwareguestnetwork.Privileges, `name: web`)
}

func (s *site) shellOperator() deviceOperator {
	return s.deviceOperator(vmwarevmshell.Module, vmwarevmshell.Privileges, shellLogin)
}

func (o deviceOperator) run(options ...string) lab.Result {
	o.t.Helper()
	return lab.Execute(o.t, o.module, o.args(append([]string{o.usual}, options...)...))
}

// changes expects check mode to write nothing, a real run to make one write with the same diff, and a rerun to make none.
func (o deviceOperator) changes(options string) lab.Result {
	o.t.Helper()
	o.Reset(nil)
	planned := o.run(options, checkMode).Changed(o.t)
	o.expectWriteCount(0)
	result := o.run(options, `_ansible_diff: true`).Changed(o.t).Expect(o.t, lab.Args{"ops.#.op": []string{"reconfig"}, "diff": planned.Get("diff").Value()})
	o.run(options).Unchanged(o.t)
	o.expectWriteCount(1)
	return result
}

func (o deviceOperator) refuses(op, phrase string, options ...string) {
	o.t.Helper()
	o.Reset(nil)
	o.run(options...).Failed(o.t, op, phrase).Expect(o.t, lab.Args{"changed": false})
	o.expectWriteCount(0)
}

func (o deviceOperator) expectWriteCount(count int) {
	o.t.Helper()
	if writes := o.Writes(); len(writes) != count {
		o.t.Fatalf("got %d writes, want %d: %v", len(writes), count, writes)
	}
}

func TestDeviceTasksCostFewRequests(t *testing.T) {
	s := vcenter(t)
	s.Crowd(t, s.AddVM(t, web).Running().WithTools(), "/DC0/vm/others", 2000)
	proxy := s.proxied()
	for _, row := range []struct {
		who     deviceOperator
		options string
		most    int
	}{
		{s.diskOperator(), `disk: [{scsi_controller: 0, unit_number: 0, size_gb: 1, datastore: LocalDS_0}, {scsi_controller: 1, unit_number: 0, state: absent}]`, 5},
		{s.diskReader(), ``, 5},
		{s.nicOperator(), `network_name: VM Network`, 6},
		{s.nicOperator(), `vlan_id: 0`, 6},
		{s.nicOperator(), `network_name: VM Network, switch: another`, 7},
		{s.nicOperator(), `gather_network_info: true`, 6},
		{s.shellOperator(), `vm_shell: /bin/true, _ansible_check_mode: true`, 7},
	} {
		proxy.Reset(nil)
		row.who.run(`datacenter: DC0, folder: vm`, row.options).Expect(t, lab.Args{"failed": false, "change_applied": false})
		if got := len(proxy.Requests()); got > row.most {
			t.Errorf("%s {%s} made %d requests, want at most %d", row.who.module.Name, row.options, got, row.most)
		}
	}
}

func TestDeviceTasksTouchOnlyTheVMThatIsMeant(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, "/DC0/vm/prod/deep/web").Running().WithTools()
	for who, options := range map[*deviceOperator]string{
		new(s.diskOperator()):  `disk: [{scsi_controller: 0, unit_number: 0, state: absent}]`,
		new(s.nicOperator()):   `network_name: DC0_DVPG0`,
		new(s.shellOperator()): `vm_shell: /bin/true`,
	} {
		who.refuses("lookup", "is not changed", options, `datacenter: DC0, folder: prod`)
		key, _, _ := strings.Cut(who.usual, ":")
		who.refuses("lookup", "the nearest is web", options, key+`: wbe`)
		machine.Disconnected()
		who.refuses("validate", "is disconnected", options)
		machine.Set("runtime.connectionState", types.VirtualMachineConnectionStateConnected)
	}
}

func TestDeviceTasksOnAStandaloneHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.AddVM(t, "/ha-datacenter/vm/web").Running().WithTools()
	disks, nics := deviceOperator{s, vmwareguestdisk.Module, `name: web, datacenter: ha-datacenter`}, deviceOperator{s, vmwareguestnetwork.Module, `name: web, esxi_hostname: esx1`}
	disks.changes(`disk: [{scsi_controller: 0, unit_number: 1, size_mb: 8, datastore: LocalDS_1}]`)
	disks.changes(`disk: [{scsi_controller: 0, unit_number: 1, state: absent}]`)
	s.expectWarnings(nics.changes(`label: Network adapter 2, network_name: VM Network`))
	shell := deviceOperator{s, vmwarevmshell.Module, shellLogin}
	s.expect(shell.run(`vm_shell: /bin/true, wait_for_process: true`), `exit_code: 0`)
}
