package vmwareguest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory/inventorytest"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/customize"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/hardware"
	"settle/pkg/vsphere/vm/plantest"
	"settle/pkg/vsphere/vm/power"
)

// existing is a Linux VM with one CPU, 1 GB of memory and VMware Tools.
func existing(state types.VirtualMachinePowerState, edits ...func(*vsphere.VM)) *observed {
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
	return &observed{Found: vm.Found{Server: target.Server, VM: machine}}
}

// outline gives a plan's requests and waits in order.
func outline(made *plan) (steps []string) {
	for _, write := range made.Writes {
		steps = append(steps, vsphere.TypeName(write.Request))
		if write.WaitAfter != nil {
			steps = append(steps, "wait "+write.WaitAfter.Limit.String())
		}
	}
	for _, goal := range made.goals {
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
		want    options
		seen    *observed
		steps   []string
		refusal string
	}{
		"nothing differs":         {want: options{State: statePresent}, seen: on},
		"one reconfiguration":     {want: options{State: statePresent, Hardware: cold, Annotation: notes}, seen: off, steps: []string{"ReconfigVM_Task"}},
		"a cold edit while on":    {want: options{State: statePresent, Hardware: cold}, seen: on, refusal: "Use state shutdownguest with reconfigure: true"},
		"a power state alone":     {want: options{State: power.StateOn, Hardware: cold}, seen: off, steps: []string{"PowerOnVM_Task"}},
		"edit, then start":        {want: options{State: power.StateOn, Reconfigure: new(true), Hardware: cold}, seen: off, steps: []string{"ReconfigVM_Task", "PowerOnVM_Task"}},
		"stop, then edit":         {want: options{State: power.StateOff, Reconfigure: new(true), Hardware: cold}, seen: on, steps: []string{"PowerOffVM_Task", "ReconfigVM_Task"}},
		"a hot edit, and a reset": {want: options{State: power.StateRestarted, Reconfigure: new(true), Annotation: notes}, seen: on, steps: []string{"ReconfigVM_Task", "ResetVM_Task"}},
		"a cold edit within a restart": {
			want: options{State: power.StateRestarted, Reconfigure: new(true), Hardware: cold}, seen: on,
			steps: []string{"PowerOffVM_Task", "ReconfigVM_Task", "PowerOnVM_Task"},
		},
		"a shutdown with no wait": {want: options{State: power.StateShutdown, TaskTimeout: 60}, seen: on, steps: []string{"ShutdownGuest"}},
		"a shutdown with a wait":  {want: options{State: power.StateShutdown, StateChangeTimeout: 5}, seen: on, steps: []string{"ShutdownGuest", "wait 5s"}},
		"an edit waits for the shutdown": {
			want: options{State: power.StateShutdown, Reconfigure: new(true), Hardware: cold, TaskTimeout: 60}, seen: on,
			steps: []string{"ShutdownGuest", "wait 1m0s", "ReconfigVM_Task"},
		},
		"becoming a template comes last": {
			want: options{State: statePresent, Identity: vm.Identity{MOID: "vm-1", Name: "golden"}, IsTemplate: new(true), Hardware: cold}, seen: off,
			steps: []string{"ReconfigVM_Task", "Rename_Task", "MarkAsTemplate"},
		},
		"a template's notes":    {want: options{State: statePresent, Annotation: notes}, seen: template, steps: []string{"ReconfigVM_Task"}},
		"a template's hardware": {want: options{State: statePresent, Hardware: cold}, seen: template, refusal: "cannot change on a template"},
		"a template's power":    {want: options{State: power.StateOn}, seen: template, refusal: "a template cannot be powered on"},

		"an address to come":  {want: options{State: power.StateOn, WaitForIP: true}, seen: on, steps: []string{"wait_for_ip"}},
		"an address is there": {want: options{State: power.StateOn, WaitForIP: true}, seen: addressed},
		"a reset makes it old": {
			want: options{State: power.StateRestarted, WaitForIP: true}, seen: addressed, steps: []string{"ResetVM_Task", "wait_for_ip"},
		},

		"removing a running VM":    {want: options{State: stateAbsent}, seen: on, refusal: "give force: true"},
		"removing it by force":     {want: options{State: stateAbsent, Force: true}, seen: on, steps: []string{"PowerOffVM_Task", "Destroy_Task"}},
		"removing a missing VM":    {want: options{State: stateAbsent}, seen: &observed{}},
		"removing a half-made VM":  {want: options{State: stateAbsent}, seen: halfMade, steps: []string{"Destroy_Task"}},
		"editing a half-made VM":   {want: options{State: statePresent}, seen: halfMade, refusal: "has no configuration"},
		"destroying, host away":    {want: options{State: stateAbsent}, seen: away, refusal: "is disconnected"},
		"unregistering, host away": {want: options{State: stateAbsent, DeleteFromInventory: true}, seen: away, steps: []string{"UnregisterVM"}},
	} {
		t.Run(name, func(t *testing.T) {
			made := makePlan(&c.want, c.seen)
			err := made.err(&c.want)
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
		want  options
		drift []driftEntry
	}{
		"the options are applied": {options{State: statePresent, Hardware: memory}, nil},
		"the options are met":     {options{State: power.StateOff}, []driftEntry{}},
		"an option is left unmet": {options{State: power.StateOff, Hardware: memory}, []driftEntry{{"hardware.memory_mb", int64(2048), int64(1024)}}},
		"a bad CD-ROM beside a customization": {options{
			State: power.StateOff, Customization: customize.Customization{ExistingVM: new(true)}, CDROMs: []disk.CDROM{{State: statePresent, Type: "iso"}},
			badValues: []ansible.Problem{{Path: "cdrom[0].iso_path", Text: "must be a datastore path"}},
		}, []driftEntry{}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.drift, driftOf(makePlan(&c.want, existing(change.Off)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatAnOldSourceCanHold(t *testing.T) {
	asked := options{
		Hardware: hardware.Hardware{NumCPUs: new(int32(16)), SecureBoot: new(true), NestedVirt: new(true)},
		Disks:    []disk.Disk{{ControllerType: "nvme"}},
	}
	for name, c := range map[string]struct {
		version hardware.Version
		want    options
	}{
		"14 holds all":           {14, asked},
		"13 has no secure boot":  {13, options{Hardware: hardware.Hardware{NumCPUs: asked.Hardware.NumCPUs, NestedVirt: new(true)}, Disks: asked.Disks}},
		"10 has 8 CPUs, no NVMe": {10, options{Hardware: hardware.Hardware{NestedVirt: new(true)}}},
		"8 holds none":           {8, options{}},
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
	notes, setting := change.Difference{Option: "annotation"}, change.Difference{Option: "advanced_settings[a]"}
	for name, c := range map[string]struct {
		differences []change.Difference
		created     bool
		want        string
	}{
		"an existing VM's notes": {[]change.Difference{notes}, false, "reconfig"},
		"a new VM's notes":       {[]change.Difference{notes}, true, "annotation"},
		"a new VM's settings":    {[]change.Difference{setting}, true, "advanced_settings"},
		"both":                   {[]change.Difference{notes, setting}, true, "reconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := reconfigureOp(c.differences, c.created); got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
