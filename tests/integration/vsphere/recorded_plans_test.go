package vsphere_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_network"
	"settle/pkg/ansible"
	"settle/tests/lab"
)

// alteration is one option with another value.
type alteration struct {
	// path leads to the option, as in disk.0.size_kb. A value of flip turns a switch.
	path  string
	value any
	// plans are the keys of the diff. Left out, it has only the path.
	plans string
	// device is the only one that the plan edits, if any.
	device types.BaseVirtualDevice
}

const flip = "(the opposite)"

func (a alteration) applyTo(t lab.T, options lab.Args) (altered lab.Args) {
	lab.Must(t, json.Unmarshal([]byte(lab.JSON(t, options)), &altered))
	steps := strings.Split(a.path, ".")
	var holder any = map[string]any(altered)
	for _, step := range steps[:len(steps)-1] {
		if index, err := strconv.Atoi(step); err == nil {
			holder = holder.([]any)[index]
		} else {
			holder = holder.(map[string]any)[step]
		}
	}
	members, name := holder.(map[string]any), steps[len(steps)-1]
	if a.value == flip {
		a.value = members[name] != true
	}
	members[name] = a.value
	return altered
}

func (s *site) preview(module ansible.Module, options lab.Args) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, module, s.args(checkMode).With(options))
}

// expectNothingPlanned is a real run, so that a write would be seen.
func (s *site) expectNothingPlanned(module ansible.Module, options lab.Args) {
	s.t.Helper()
	s.expectWarnings(lab.Execute(s.t, module, s.args().With(options)).Unchanged(s.t))
}

func (s *site) expectOnly(module ansible.Module, options lab.Args, a alteration) {
	s.t.Run(a.path, func(t *testing.T) {
		result := s.in(t).preview(module, a.applyTo(t, options)).Changed(t)
		planned := result.Get("diff.before").Map()
		maps.Copy(planned, result.Get("diff.after").Map())
		want := strings.Split(a.plans, ", ")
		if a.plans == "" {
			want = []string{a.path}
		}
		if got := slices.Sorted(maps.Keys(planned)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("the diff has %q, want %q: %s", got, want, result.Get("diff"))
		}
		var edited []int32
		if a.device != nil {
			edited = []int32{a.device.GetVirtualDevice().Key}
		}
		if module.Name == vmwareguest.Module.Name {
			result.Expect(t, lab.Args{"changes.configspec.deviceChange.#.device.key": edited})
		}
	})
}

func TestRecordedVMsMeetTheirOwnOptions(t *testing.T) {
	forEachRecordedVM(t, func(s *site, vm recordedVM) {
		options := vm.guestOptions()
		s.expectNothingPlanned(vmwareguest.Module, options)
		s.expectNothingPlanned(vmwareguest.Module, options.With(lab.Args{"state": "poweredon"}))
		s.expectNothingPlanned(vmwareguest.Module, options.With(lab.Args{
			"uuid": vm.Config.Uuid, "cluster": nil, "esxi_hostname": vm.host, "disk": each(vm.disks(), vm.slottedDiskOptions),
		}))
		s.expectNothingPlanned(vmwareguestdisk.Module, vm.identity().With(lab.Args{"disk": each(vm.disks(), vm.guestDiskOptions)}))
		for _, card := range vm.nics() {
			s.expectNothingPlanned(vmwareguestnetwork.Module, vm.guestNetworkOptions(card))
			s.expectNothingPlanned(vmwareguestnetwork.Module, vm.guestNetworkOptions(card).With(lab.Args{"mac_address": nil}))
		}
	})
}

func TestRecordedVMsPlanOnlyWhatIsAltered(t *testing.T) {
	forEachRecordedVM(t, func(s *site, vm recordedVM) {
		options := vm.guestOptions().With(lab.Args{"downtime": "hard", "moid": vm.Self.Value})
		options["hardware"].(lab.Args)["allow_firmware_change"] = true
		for _, a := range slices.Concat(vm.hardwareAlterations(), vm.settingAlterations(), vm.deviceAlterations(s.otherNetwork())) {
			s.expectOnly(vmwareguest.Module, options, a)
		}
	})
}

// cold is an alteration for which the VM goes down.
func cold(path string, value any) alteration {
	return alteration{path: path, value: value, plans: path + ", power"}
}

// hardwareAlterations leave out the version, since the recording does not say which ones the cluster offers.
func (vm recordedVM) hardwareAlterations() []alteration {
	now := vm.Config.Hardware
	all := []alteration{
		{path: "hardware.cpu_limit", value: 50_000}, {path: "hardware.cpu_reservation", value: 100},
		{path: "hardware.cpu_shares_level", value: "high"}, {path: "hardware.mem_shares_level", value: "low"},
		{path: "hardware.cpu_shares", value: 7, plans: "hardware.cpu_shares, hardware.cpu_shares_level"},
		{path: "hardware.mem_shares", value: 7, plans: "hardware.mem_shares, hardware.mem_shares_level"},
		{path: "hardware.mem_limit", value: 50_000}, {path: "hardware.mem_reservation", value: 128},
		{path: "hardware.memory_reservation_lock", value: flip}, {path: "hardware.max_connections", value: 3},
		{path: "encryption.encrypted_vmotion", value: "required"}, {path: "encryption.encrypted_ft", value: "disabled"},
		cold("hardware.hotadd_cpu", flip), cold("hardware.hotremove_cpu", flip), cold("hardware.hotadd_memory", flip),
		cold("hardware.nested_virt", flip), cold("hardware.iommu", flip), cold("hardware.vpmc_enabled", flip),
		cold("guest_id", "debian12_64Guest"),
	}
	cpus, memory := cold("hardware.num_cpus", now.NumCPU+1), cold("hardware.memory_mb", now.MemoryMB+1024)
	if *vm.Config.CpuHotAddEnabled {
		cpus.plans = ""
	}
	if *vm.Config.MemoryHotAddEnabled {
		memory.plans = ""
	}
	if now.NumCPU > 1 {
		all = append(all, cold("hardware.num_cpu_cores_per_socket", 2))
	}
	if vm.Config.Firmware == "efi" {
		return append(all, cpus, memory, cold("hardware.secure_boot", flip))
	}
	return append(all, cpus, memory, cold("hardware.boot_firmware", "efi"))
}

func (vm recordedVM) settingAlterations() []alteration {
	otherPool := "Mgmt-ResourcePool"
	if vm.pool == otherPool {
		otherPool = "Compute-ResourcePool"
	}
	all := []alteration{
		{path: "annotation", value: "altered"}, {path: "name", value: "altered"},
		{path: "resource_pool", value: otherPool},
		{path: "advanced_settings.0.value", value: "altered", plans: "advanced_settings[" + vm.Config.ExtraConfig[0].GetOptionValue().Key + "]"},
	}
	if i := slices.IndexFunc(vm.vAppProperties(), func(p types.VAppPropertyInfo) bool { return p.Type == "string" }); i >= 0 {
		property := vm.vAppProperties()[i]
		id := strings.Trim(property.ClassId+"."+property.Id+"."+property.InstanceId, ".")
		for field, value := range map[string]any{"value": "altered", "label": "altered", "userConfigurable": flip} {
			all = append(all, alteration{path: fmt.Sprintf("vapp_properties.%d.%s", i, field), value: value, plans: "vapp_properties[" + id + "]." + field})
		}
	}
	return all
}

// otherNetwork is a portgroup of the recording that no VM is on.
func (s *site) otherNetwork() string {
	return s.nameOf(types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: "dvportgroup-48"})
}

// ofEntry alters an option in an entry of a list. shown is its name in the diff.
func ofEntry(list string, index int, device types.BaseVirtualDevice, option string, value any, shown string) alteration {
	entry := fmt.Sprintf("%s[%d]", list, index)
	a := alteration{fmt.Sprintf("%s.%d.%s", list, index, option), value, entry + shown, device}
	if list == "disk" {
		// The diff names the disk too.
		a.plans += ", " + entry
	}
	return a
}

// diskAlterations are for the last disk. One under a snapshot takes neither.
func (vm recordedVM) diskAlterations() []alteration {
	if vm.Snapshot != nil {
		return nil
	}
	last := len(vm.disks()) - 1
	disk := vm.disks()[last]
	return []alteration{
		ofEntry("disk", last, disk, "size_kb", disk.CapacityInKB+1024, ".size"),
		ofEntry("disk", last, disk, "disk_mode", "independent_persistent", ".disk_mode, power"),
	}
}

func (vm recordedVM) deviceAlterations(otherNetwork string) []alteration {
	all, last := vm.diskAlterations(), len(vm.nics())-1
	card := vm.nics()[last]
	for _, option := range []string{"connected", "start_connected", "allow_guest_control", "wake_on_lan"} {
		all = append(all, ofEntry("networks", last, card, option, flip, "."+option))
	}
	for i, drive := range devicesOf[*types.VirtualCdrom](vm) {
		all = append(all, ofEntry("cdrom", i, drive, "iso_path", "[WorkloadDatastore] other.iso", ""))
	}
	return append(all,
		ofEntry("networks", last, card, "name", otherNetwork, ".name"),
		ofEntry("networks", last, card, "mac", "00:50:56:00:00:01", ".mac, power"))
}

func TestRecordedDevicesPlanOnlyWhatIsAltered(t *testing.T) {
	forEachRecordedVM(t, func(s *site, vm recordedVM) {
		options := vm.guestNetworkOptions(vm.nics()[len(vm.nics())-1])
		for _, option := range []string{"connected", "start_connected", "guest_control", "wake_onlan", "directpath_io"} {
			s.expectOnly(vmwareguestnetwork.Module, options, alteration{path: option, value: flip})
		}
		s.expectOnly(vmwareguestnetwork.Module, options, alteration{path: "network_name", value: s.otherNetwork()})

		options = vm.identity().With(lab.Args{"disk": each(vm.disks(), vm.guestDiskOptions)})
		last := len(vm.disks()) - 1
		s.expectOnly(vmwareguestdisk.Module, options, ofEntry("disk", last, nil, "shares.level", "high", ".shares"))
		s.expectOnly(vmwareguestdisk.Module, options, ofEntry("disk", last, nil, "iolimit.limit", 500, ".iolimit.limit"))
		if vm.Snapshot == nil {
			s.expectOnly(vmwareguestdisk.Module, options, ofEntry("disk", last, nil, "size_kb", vm.disks()[last].CapacityInKB+1024, ".size"))
		}
	})
}

func TestARecordedPasswordIsNoDifference(t *testing.T) {
	s := recorded(t)
	const task = `name: NSX-Edge-0, vapp_properties: [{id: nsx_passwd_0, value: hush-twelve-long`
	s.run(task + `}]`).Unchanged(t)
	s.expect(s.run(task+`}], state: poweredon`).Unchanged(t), `drift: []`)
	s.expectNoWrites()
	s.expectNoSecret(s.run(task + `, update_password: always}]`).Changed(t).Raw)
	s.expect(s.Sent(t, "ReconfigVM_Task"), `"spec.vAppConfig.property.#.info.[id,value]": [[nsx_passwd_0, hush-twelve-long]]`)
}
