package vsphere_test

import (
	"strings"
	"testing"

	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_disk_info"
	"settle/modules/vmware_guest_find"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_guest_tools_wait"
)

// refusesInBothModes expects a task to fail before any write, in check mode too.
func (o deviceOperator) refusesInBothModes(op, phrase string, options ...string) {
	o.t.Helper()
	o.refuses(op, phrase, options...)
	o.refuses(op, phrase, append(options, checkMode)...)
}

func TestAScheduleWithNoTimeNeverActsNow(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	power := deviceOperator{s, vmwareguestpowerstate.Module, `name: web, state: powered-off`}
	for _, options := range []string{
		`schedule_task_name: night, schedule_task_enabled: false`, `schedule_task_name: night`,
		`schedule_task_description: Planned`, `schedule_task_enabled: false`, `schedule_task_enabled: true`,
	} {
		power.refusesInBothModes("args", "needs scheduled_at", options)
	}
	power.refusesInBothModes("args", "scheduled_at has no value", `scheduled_at: null`)
	const night = `scheduled_at: "1/1/2099 0:00", schedule_task_name: night`
	power.refusesInBothModes("args", "schedule_task_enabled has no value", night, `schedule_task_enabled: null`)

	s.expect(power.run(night).Changed(t), `scheduled_task.enabled: true, instance.hw_power_status: poweredOn`)
	s.expect(power.run(night, `schedule_task_enabled: false`).Changed(t), `scheduled_task.enabled: false`)
	s.expect(power.run(`schedule_task_name: null`).Changed(t), `instance.hw_power_status: poweredOff`)
}

func TestASnapshotRemovalIsNeverWidened(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Snapshot("gold").Snapshot("tmp").Snapshot("third")
	snap := deviceOperator{s, vmwareguestsnapshot.Module, `name: web`}
	snap.refusesInBothModes("args", "older_than has no value", `state: remove_all, older_than: null`)
	snap.refusesInBothModes("args", "older_than has no value", `state: absent, snapshot_name: tmp, older_than: null`)
	for _, state := range []string{`state: absent`, `state: remove_all`} {
		snap.refusesInBothModes("args", "snapshot_name has no value", state, `older_than: 0s, snapshot_name: null`)
		snap.refusesInBothModes("args", "snapshot_id has no value", state, `older_than: 0s, snapshot_id: null`)
	}
	for _, options := range []string{`snapshot_name: tmp`, `snapshot_name: mistyped`, `snapshot_id: 2`} {
		snap.refusesInBothModes("validate", "state: absent", `state: remove_all`, options)
	}

	snap.run(`state: absent, snapshot_name: null, snapshot_id: 3`).Changed(t)
	snap.run(`state: absent, snapshot_name: gold, snapshot_id: null, older_than: 0s`).Changed(t)
	s.expectSnapshots("tmp*")
	s.expectWarnings(snap.run(`state: remove_all, snapshot_name: tmp`).Changed(t))
	s.expectWarnings(snap.run(`state: remove_all, snapshot_name: tmp`).Unchanged(t))
}

func TestANullNeverWidensWhatADayTwoTaskDestroys(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	moid := `moid: ` + s.AddVM(t, "/DC0/vm/held").Snapshot("a").Reference().Value
	disks, nics := deviceOperator{s, vmwareguestdisk.Module, `name: web`}, deviceOperator{s, vmwareguestnetwork.Module, `name: web`}
	snap := deviceOperator{s, vmwareguestsnapshot.Module, `name: held`}
	slot := func(options string) string { return `disk: [{controller_number: 0, unit_number: 0, ` + options + `}]` }
	for _, option := range []string{"folder", "datacenter"} {
		null, phrase := option+`: null`, option+" has no value"
		disks.refusesInBothModes("args", phrase, null, slot(`state: absent`))
		nics.refusesInBothModes("args", phrase, null, `state: absent, label: Network adapter 1`)
		for _, state := range []string{"absent", "revert", "remove_all"} {
			snap.refusesInBothModes("args", phrase, null, `snapshot_name: a, state: `+state)
		}
		disks.run(null, slot(`filename: null, controller_type: null`)).Unchanged(t)
		nics.run(null, `label: Network adapter 1, mac_address: null`).Unchanged(t)
		snap.run(null, `snapshot_name: a`).Unchanged(t)
	}
	disks.refusesInBothModes("args", "filename has no value", slot(`state: absent, filename: null`))
	disks.refusesInBothModes("args", "controller_type has no value", slot(`state: absent, controller_type: null`))
	nics.refusesInBothModes("args", "mac_address has no value", `state: absent, label: Network adapter 1, mac_address: null`)

	snap.run(moid, `folder: null, state: remove_all`).Changed(t)
	disks.run(slot(`state: absent, destroy: false, filename: null`), checkMode).Changed(t)
	disks.run(`disk: [{scsi_controller: 0, unit_number: 0, state: absent, controller_type: null}]`).Changed(t)
	nics.run(`state: absent, label: Network adapter 1`).Changed(t)
}

func TestANameThatDisagreesWithTheIDRefusesEachDayTwoWrite(t *testing.T) {
	s := vcenter(t)
	keep := s.AddVM(t, "/DC0/vm/keep").Running().Snapshot("a")
	s.AddVM(t, "/DC0/vm/scratch")
	uuid := keep.UUID(t.Context())
	for _, id := range []string{`uuid: ` + uuid, `moid: ` + keep.Reference().Value} {
		for _, writer := range []deviceOperator{
			{s, vmwareguestpowerstate.Module, `state: powered-off`},
			{s, vmwareguestpowerstate.Module, `state: powered-off, scheduled_at: "1/1/2099 0:00"`},
			{s, vmwareguestsnapshot.Module, `state: remove_all`},
			{s, vmwareguestdisk.Module, `disk: [{scsi_controller: 0, unit_number: 1, size_mb: 1}]`},
			{s, vmwareguestnetwork.Module, `state: absent, label: Network adapter 1`},
		} {
			writer.refusesInBothModes("lookup", "is named keep, and not scratch, so it is not changed. Leave out name", id, `name: scratch`)
			for _, name := range []string{"keep", "keep_" + uuid} {
				s.expectWarnings(writer.run(id, `name: `+name, checkMode).Changed(t))
			}
		}
		for _, reader := range []deviceOperator{
			{s, vmwareguestsnapshotinfo.Module, ``}, {s, vmwareguestdiskinfo.Module, ``}, {s, vmwareguestnetwork.Module, `gather_network_info: true`},
		} {
			s.expectWarnings(reader.run(id, `name: scratch`).Unchanged(t), "is named keep, and not scratch")
		}
	}
	deviceOperator{s, vmwareguestpowerstate.Module, `state: powered-off`}.run(`uuid: `+uuid, `name: keep_`+uuid).Changed(t)
}

func TestAUUIDOfTheOtherKindIsNoMissingVM(t *testing.T) {
	s := vcenter(t)
	config := s.AddVM(t, web).Running().WithTools().Read().Get("config")
	bios, instance := config.Get("uuid").Str, config.Get("instanceUuid").Str
	for _, who := range []deviceOperator{{s, vmwareguestpowerstate.Module, ``}, {s, vmwareguestfind.Module, ``}} {
		who.refusesInBothModes("lookup", "instance UUID of "+web+". If that VM is meant, set use_instance_uuid: true", `uuid: `+instance)
		who.refusesInBothModes("lookup", "set use_instance_uuid: false", `use_instance_uuid: true, uuid: `+bios)
		who.run(`use_instance_uuid: true, uuid: ` + instance).Unchanged(t)
	}
	shell := s.shellOperator()
	shell.refusesInBothModes("lookup", "set vm_id_type: instance_uuid", `vm_shell: /bin/true, vm_id_type: uuid, vm_id: `+instance)
	shell.refusesInBothModes("lookup", "set vm_id_type: uuid", `vm_shell: /bin/true, vm_id_type: instance_uuid, vm_id: `+bios)
}

func TestNoDayTwoTaskVouchesForADisconnectedVM(t *testing.T) {
	s := vcenter(t)
	off, on := s.AddVM(t, "/DC0/vm/down"), s.AddVM(t, web).Running().WithTools()
	tasks := map[string]deviceOperator{
		"off":   {s, vmwareguestpowerstate.Module, `name: down, state: powered-off`},
		"on":    {s, vmwareguestpowerstate.Module, `name: web, state: powered-on`},
		"Tools": {s, vmwareguesttoolswait.Module, `name: web`},
	}
	for _, task := range tasks {
		task.run().Unchanged(t)
	}
	off.Disconnected()
	on.Disconnected()
	for _, task := range tasks {
		for _, mode := range []string{``, checkMode} {
			s.expect(task.run(mode), `failed: true, changed: false, diagnosis.cause: disconnected`)
		}
	}
}

func TestASnapshotIsTakenAsAskedOrNotAtAll(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	snap := deviceOperator{s, vmwareguestsnapshot.Module, `name: web`}
	s.expectWarnings(snap.run(`snapshot_name: cold, quiesce: true, memory_dump: true`).Changed(t))

	machine.Running()
	snap.refusesInBothModes("validate", "leave quiesce out", `snapshot_name: a, quiesce: true`)
	snap.refusesInBothModes("validate", "leave memory_dump out", `snapshot_name: a, memory_dump: true`)
	snap.run(`snapshot_name: cold, quiesce: true, memory_dump: true`).Unchanged(t)
	machine.WithFullSnapshots()
	snap.refusesInBothModes("validate", "VMware Tools", `snapshot_name: a, quiesce: true`)
	machine.WithTools()
	s.expectWarnings(snap.run(`snapshot_name: a, quiesce: true`).Changed(t))

	snap.refusesInBothModes("validate", "cold (id 1)", `snapshot_name: p, new_snapshot_name: q`)
	snap.refusesInBothModes("validate", "to rename", `snapshot_id: 9, new_description: q`)
	snap.run(`snapshot_name: a, new_snapshot_name: b`).Changed(t)
	snap.run(`snapshot_name: a, new_snapshot_name: b`).Unchanged(t)
}

func TestANICKeepsWhatTheTaskLeavesOut(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).AddStandardNetwork("backup", 40).Running()
	nics := s.nicOperator()
	const switches = `connected: false, start_connected: false, guest_control: false, wake_onlan: true`
	const kept = `connected: false, start_connected: false, allow_guest_ctl: false, wake_onlan: true`
	nics.changes(`mac_address: "00:50:56:aa:bb:cc", network_name: backup, ` + switches)
	for _, move := range []string{
		`label: Network adapter 2, network_name: DC0_DVPG0`, `mac_address: "00:50:56:aa:bb:cc", network_name: backup`,
	} {
		s.expectSecondNIC(nics.changes(move), kept)
	}
	s.expectSecondNIC(nics.changes(`label: Network adapter 2, connected: true`), `connected: true, start_connected: false`)
}

func TestTheOnlyNICOnANetworkGetsWhatIsGiven(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).AddStandardNetwork("backup", 40).Running()
	nics := s.nicOperator()
	nics.changes(`network_name: backup, wake_onlan: true`)
	result := nics.changes(`network_name: backup, connected: false`)
	s.expectSecondNIC(result, `connected: false, start_connected: true, wake_onlan: true`)
	s.expectWarnings(result)
	s.expectSecondNIC(nics.changes(`vlan_id: 40, connected: true`), `connected: true`)

	nics.run(`network_name: backup, force: true`).Changed(t)
	nics.refusesInBothModes("validate", "say which with label or mac_address", `network_name: backup, connected: false`)
	s.expectWarnings(nics.run(`network_name: backup, connected: true`).Unchanged(t))
}

func TestARemovalByALabelOfOnesOwnDoesNotPassForDone(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	nics := s.nicOperator()
	nics.refusesInBothModes("validate", "on VM Network on vSwitch0, give its label or mac_address", `state: absent, label: storage, network_name: VM Network`)
	s.expectWarnings(nics.run(`state: absent, label: storage, network_name: DC0_DVPG0`).Unchanged(t), "No NIC has the label")
	s.expectWarnings(nics.run(`state: absent, label: Network adapter 2, network_name: VM Network`).Unchanged(t))
	nics.run(`state: absent, label: SR-IOV network adapter 1, network_name: VM Network`).Unchanged(t)
}

func TestSecretVariablesOfAProgramAreMasked(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools()
	shell := s.shellOperator()
	const program = `vm_shell: /bin/echo, vm_shell_args: "hunter=2", wait_for_process: true, _ansible_diff: true`
	const variables = `vm_shell_env: ["DB_PASSWORD=hunter=2", " apiToken=t0k3n", USE_TOKEN=true, REGION=north]`
	for _, options := range []string{checkMode, `vm_id: missing`, `password: wrong`, `vm_shell_env: "REGION=north, DB_PASSWORD=hunter=2"`, ``} {
		s.Reset(nil)
		result := shell.run(program, variables, options)
		if strings.Contains(result.Raw, "hunter") || strings.Contains(result.Raw, "t0k3n") || !strings.Contains(result.Raw, "REGION=north") {
			t.Errorf("with {%s} the result is %s", options, result.Raw)
		}
	}
	s.expect(s.Sent(t, "StartProgramInGuest"), `spec.envVariables: ["DB_PASSWORD=hunter=2", apiToken=t0k3n, USE_TOKEN=true, REGION=north]`)
	s.expect(shell.run(program, variables), `invocation.module_args.vm_shell_env.2: USE_TOKEN=true`)
}
