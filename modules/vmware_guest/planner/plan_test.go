package planner

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/cdrom"
	"settle/modules/vmware_guest/customize"
	"settle/modules/vmware_guest/hardware"
	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/power"
	"settle/tests/lab/inventorytest"
	"settle/tests/lab/vspherelab/plantest"
)

// existing is a Linux VM with one CPU, 1 GB of memory and VMware Tools.
func existing(state types.VirtualMachinePowerState, edits ...func(*vsphere.VM)) *Observed {
	inv := inventorytest.New()
	inv.Add(vsphere.KindVM, "/DC/vm/web")
	config := types.VirtualMachineConfigInfo{GuestId: "debian12_64Guest", Version: "vmx-13", Hardware: types.VirtualHardware{NumCPU: 1, MemoryMB: 1024}}
	target := plantest.Target(config, state)
	target.Inventory = inv.Inventory
	machine := target.VM
	machine.Self, machine.Name = inv.At("/DC/vm/web").Ref, "web"
	machine.Guest = &types.GuestInfo{ToolsRunningStatus: string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)}
	for _, edit := range edits {
		edit(machine)
	}
	return &Observed{Found: vm.Found{Server: target.Server, VM: machine}}
}

// outline gives a plan's requests and waits in order.
func outline(made *Plan) (steps []string) {
	for _, write := range made.Writes {
		steps = append(steps, vsphere.TypeName(write.Request))
		if write.WaitAfter != nil {
			steps = append(steps, "wait "+write.WaitAfter.Limit.String())
		}
	}
	for _, goal := range made.Goals {
		steps = append(steps, goal.Op)
	}
	return steps
}

func TestTheOrderOfAPlan(t *testing.T) {
	on, off := existing(change.On), existing(change.Off)
	template := existing(change.Off, func(machine *vsphere.VM) { machine.Config.Template = true })
	away := existing(change.Off, func(machine *vsphere.VM) {
		machine.Runtime.ConnectionState = types.VirtualMachineConnectionStateDisconnected
	})
	halfMade := existing(change.Off, func(machine *vsphere.VM) { machine.Config = nil })
	addressed := existing(change.On, func(machine *vsphere.VM) { machine.Guest.IpAddress = "192.0.2.1" })
	cold, notes := hardware.Hardware{NumCPUs: new(int32(2))}, new("notes")
	for name, c := range map[string]struct {
		want    Options
		seen    *Observed
		steps   []string
		refusal string
	}{
		"nothing differs":         {want: Options{State: StatePresent}, seen: on},
		"one reconfiguration":     {want: Options{State: StatePresent, Hardware: cold, Annotation: notes}, seen: off, steps: []string{"ReconfigVM_Task"}},
		"a cold edit while on":    {want: Options{State: StatePresent, Hardware: cold}, seen: on, refusal: "Use state shutdownguest with reconfigure: true"},
		"a power state alone":     {want: Options{State: power.StateOn, Hardware: cold}, seen: off, steps: []string{"PowerOnVM_Task"}},
		"edit, then start":        {want: Options{State: power.StateOn, Reconfigure: new(true), Hardware: cold}, seen: off, steps: []string{"ReconfigVM_Task", "PowerOnVM_Task"}},
		"stop, then edit":         {want: Options{State: power.StateOff, Reconfigure: new(true), Hardware: cold}, seen: on, steps: []string{"PowerOffVM_Task", "ReconfigVM_Task"}},
		"a hot edit, and a reset": {want: Options{State: power.StateRestarted, Reconfigure: new(true), Annotation: notes}, seen: on, steps: []string{"ReconfigVM_Task", "ResetVM_Task"}},
		"a cold edit within a restart": {
			want: Options{State: power.StateRestarted, Reconfigure: new(true), Hardware: cold}, seen: on,
			steps: []string{"PowerOffVM_Task", "ReconfigVM_Task", "PowerOnVM_Task"},
		},
		"a shutdown with no wait": {want: Options{State: power.StateShutdown, TaskTimeout: 60}, seen: on, steps: []string{"ShutdownGuest"}},
		"a shutdown with a wait":  {want: Options{State: power.StateShutdown, StateChangeTimeout: 5}, seen: on, steps: []string{"ShutdownGuest", "wait 5s"}},
		"an edit waits for the shutdown": {
			want: Options{State: power.StateShutdown, Reconfigure: new(true), Hardware: cold, TaskTimeout: 60}, seen: on,
			steps: []string{"ShutdownGuest", "wait 1m0s", "ReconfigVM_Task"},
		},
		"becoming a template comes last": {
			want: Options{State: StatePresent, Identity: vm.Identity{MOID: "vm-1", Name: "golden"}, IsTemplate: new(true), Hardware: cold}, seen: off,
			steps: []string{"ReconfigVM_Task", "Rename_Task", "MarkAsTemplate"},
		},
		"a template's notes":    {want: Options{State: StatePresent, Annotation: notes}, seen: template, steps: []string{"ReconfigVM_Task"}},
		"a template's hardware": {want: Options{State: StatePresent, Hardware: cold}, seen: template, refusal: "cannot change on a template"},
		"a template's power":    {want: Options{State: power.StateOn}, seen: template, refusal: "a template cannot be powered on"},

		"an address to come":  {want: Options{State: power.StateOn, WaitForIP: true}, seen: on, steps: []string{"wait_for_ip"}},
		"an address is there": {want: Options{State: power.StateOn, WaitForIP: true}, seen: addressed},
		"a reset makes it old": {
			want: Options{State: power.StateRestarted, WaitForIP: true}, seen: addressed, steps: []string{"ResetVM_Task", "wait_for_ip"},
		},

		"removing a running VM":    {want: Options{State: StateAbsent}, seen: on, refusal: "give force: true"},
		"removing it by force":     {want: Options{State: StateAbsent, Force: true}, seen: on, steps: []string{"PowerOffVM_Task", "Destroy_Task"}},
		"removing a missing VM":    {want: Options{State: StateAbsent}, seen: &Observed{}},
		"removing a half-made VM":  {want: Options{State: StateAbsent}, seen: halfMade, steps: []string{"Destroy_Task"}},
		"editing a half-made VM":   {want: Options{State: StatePresent}, seen: halfMade, refusal: "has no configuration"},
		"destroying, host away":    {want: Options{State: StateAbsent}, seen: away, refusal: "is disconnected"},
		"unregistering, host away": {want: Options{State: StateAbsent, DeleteFromInventory: true}, seen: away, steps: []string{"UnregisterVM"}},
	} {
		t.Run(name, func(t *testing.T) {
			made := Make(&c.want, c.seen)
			err := made.Refusal(&c.want)
			if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Fatalf("got the error %v, want %q", err, c.refusal)
			}
			if got := outline(made); err == nil && !slices.Equal(got, c.steps) {
				t.Errorf("got %q, want %q", got, c.steps)
			}
		})
	}
}

func TestDrift(t *testing.T) {
	memory := hardware.Hardware{MemoryMB: new(int64(2048))}
	for name, c := range map[string]struct {
		want  Options
		drift []DriftEntry
	}{
		"the options are applied": {Options{State: StatePresent, Hardware: memory}, nil},
		"the options are met":     {Options{State: power.StateOff}, []DriftEntry{}},
		"an option is left unmet": {Options{State: power.StateOff, Hardware: memory}, []DriftEntry{{"hardware.memory_mb", int64(2048), int64(1024)}}},
		"a bad CD-ROM beside a customization": {Options{
			State: power.StateOff, Customization: customize.Customization{ExistingVM: new(true)}, CDROMs: []cdrom.Drive{{State: StatePresent, Type: "iso"}},
			badValues: []ansible.Problem{{Path: "cdrom[0].iso_path", Text: "must be a datastore path"}},
		}, []DriftEntry{}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.drift, DriftOf(Make(&c.want, existing(change.Off)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatAnOldSourceCanHold(t *testing.T) {
	asked := Options{
		Hardware: hardware.Hardware{NumCPUs: new(int32(16)), SecureBoot: new(true), NestedVirt: new(true)},
		Disks:    []disk.Disk{{ControllerType: "nvme"}},
	}
	for name, c := range map[string]struct {
		version hardware.Version
		want    Options
	}{
		"14 holds all":           {14, asked},
		"13 has no secure boot":  {13, Options{Hardware: hardware.Hardware{NumCPUs: asked.Hardware.NumCPUs, NestedVirt: new(true)}, Disks: asked.Disks}},
		"10 has 8 CPUs, no NVMe": {10, Options{Hardware: hardware.Hardware{NestedVirt: new(true)}}},
		"8 holds none":           {8, Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			got := asked.heldBy(c.version)
			if diff := cmp.Diff(c.want.Hardware, got.Hardware); diff != "" || len(got.Disks) != len(c.want.Disks) {
				t.Errorf("%d disks; %s", len(got.Disks), diff)
			}
		})
	}
}

func TestTheNameOfAReconfiguration(t *testing.T) {
	notes, setting := plan.Difference{Option: "annotation"}, plan.Difference{Option: "advanced_settings[a]"}
	for name, c := range map[string]struct {
		differences []plan.Difference
		created     bool
		want        string
	}{
		"an existing VM's notes": {[]plan.Difference{notes}, false, "reconfig"},
		"a new VM's notes":       {[]plan.Difference{notes}, true, "annotation"},
		"a new VM's settings":    {[]plan.Difference{setting}, true, "advanced_settings"},
		"both":                   {[]plan.Difference{notes, setting}, true, "reconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := reconfigureOp(c.differences, c.created); got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
