package vsphere_test

import (
	"fmt"
	"testing"
	"time"

	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_guest_tools_wait"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// onWeb gives a function that runs a module on the VM web, as a user who has just the privileges of its table.
func (s *site) onWeb(module ansible.Module, table privileges.Table) func(options ...string) lab.Result {
	login := s.AddDocumentedUser(s.t, table, vspherelab.Places{privileges.Folder: {"/DC0/vm"}})
	return func(options ...string) lab.Result {
		s.t.Helper()
		return lab.Execute(s.t, module, s.args(append([]string{"name: web"}, options...)...).With(login))
	}
}

func (s *site) expectNoWrites() {
	s.t.Helper()
	if writes := s.Writes(); len(writes) > 0 {
		s.t.Fatalf("there were writes: %v", writes)
	}
}

func TestDayTwoRequestsDoNotGrowWithTheInventory(t *testing.T) {
	t.Parallel()
	for _, vms := range []int{10, 2000} {
		t.Run(fmt.Sprint(vms, " VMs"), func(t *testing.T) {
			s := vcenter(t)
			s.Crowd(t, s.AddVM(t, "/DC0/vm/prod/web").Running().WithTools().Snapshot("a"), "/DC0/vm/prod", vms)
			scheduled := fmt.Sprintf(`state: powered-off, scheduled_at: "%s"`, time.Now().Add(time.Hour).Format(time.RFC3339))
			lab.Execute(t, vmwareguestpowerstate.Module, s.args(`name: web`, scheduled)).Changed(t)
			proxy := s.proxied()
			for _, task := range []struct {
				module   ansible.Module
				options  string
				requests int
			}{
				{vmwareguestsnapshot.Module, `snapshot_name: a`, 5},
				{vmwareguestsnapshot.Module, `snapshot_name: a, quiesce: true`, 6},
				{vmwareguestsnapshot.Module, `state: absent, older_than: 1d, datacenter: DC0, folder: vm`, 7},
				{vmwareguestsnapshotinfo.Module, `datacenter: DC0, folder: prod`, 5},
				{vmwareguestpowerstate.Module, `state: powered-on`, 5},
				{vmwareguestpowerstate.Module, scheduled, 6},
				{vmwareguesttoolswait.Module, ``, 5},
			} {
				proxy.Reset(nil)
				lab.Execute(t, task.module, s.args(`name: web`, task.options)).Unchanged(t)
				if methods := counted(proxy); len(methods) != task.requests {
					t.Errorf("%s with %s took %d requests, want %d: %v", task.module.Name, task.options, len(methods), task.requests, methods)
				}
			}
		})
	}
}

func TestDayTwoWritersChangeOnlyTheVMThatIsMeant(t *testing.T) {
	s := vcenter(t)
	moid := s.AddVM(t, "/DC0/vm/prod/eu/web").Reference().Value
	s.AddVM(t, "/DC0/vm/away").Disconnected()
	s.AddVM(t, "/DC0/vm/lost").Inaccessible()
	s.AddVM(t, golden).Template()
	for _, task := range []struct {
		module  ansible.Module
		options string
		onVM    bool
	}{
		{vmwareguestsnapshot.Module, `snapshot_name: a`, true},
		{vmwareguestpowerstate.Module, `state: powered-on`, true},
		{vmwareguestpowerstate.Module, `scheduled_at: "1/1/2099 0:00"`, false},
	} {
		run := func(options string) lab.Result { return lab.Execute(t, task.module, s.args(task.options, options)) }
		run(`name: wbe`).Failed(t, "lookup", "wbe does not exist", "the nearest is web")
		run(`name: web, folder: prod`).Failed(t, "lookup", "/DC0/vm/prod/eu/web", "is not changed")
		run(`name: golden`).Failed(t, "validate", "is a template")
		run(`name: db, moid: `+moid).Failed(t, "lookup", "is named web, and not db")
		if task.onVM {
			run(`name: away`).Failed(t, "validate", "is disconnected")
			run(`name: lost`).Failed(t, "validate", "inaccessible")
		}
	}
	s.expectNoWrites()
}

func TestToolsWait(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web)
	s.AddVM(t, golden).Template()
	await := s.onWeb(vmwareguesttoolswait.Module, vmwareguesttoolswait.Privileges)

	s.expect(await(`name: golden`).Failed(t, "wait", "template"), `diagnosis.cause: template`)
	s.expectWarnings(await(checkMode).Unchanged(t), "does not wait", "powered off")
	s.expect(await(`timeout: 0`).Failed(t, "wait", "timed out", "powered off"), `changed: false, diagnosis.cause: not_running, instance.hw_name: web`)

	proxy.Reset(nil)
	finish := lab.Background(t, vmwareguesttoolswait.Module, s.args(`name: web`))
	untilPolls(t, proxy, 2)
	vm.Running().WithTools()
	s.expect(finish().Unchanged(t), `instance.guest_tools_status: guestToolsRunning, instance.hw_power_status: poweredOn`)
}
