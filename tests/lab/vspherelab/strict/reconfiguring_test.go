package strict_test

import (
	"slices"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

func TestEveryChangeMovesTheVersion(t *testing.T) {
	s := vcenter(t)
	current := func() configSpec {
		return configSpec{ChangeVersion: s.web.Read().Get("config.changeVersion").String(), Annotation: "new"}
	}
	stale := current()
	s.web.Running()
	s.expect("ConcurrentAccess", s.reconfigure(stale))
	s.web.Read().Expect(t, lab.Args{"config.annotation": nil})
	s.expect("", s.reconfigure(current()))
}

func TestFieldsNeedTheirPrivileges(t *testing.T) {
	s := vcenter(t)
	const config = "VirtualMachine.Config."
	unplugged := s.nic()
	unplugged.Connectable.StartConnected = false
	property := &types.VmConfigSpec{Property: []types.VAppPropertySpec{
		{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: "add"}, Info: &types.VAppPropertyInfo{Key: 1, Id: "role", Value: "db"}},
	}}
	reader := s.as(grant{On: "/DC0/vm/team"})
	for name, row := range map[string]struct {
		spec configSpec
		want []string
	}{
		"sizes":           {configSpec{NumCPUs: 2, MemoryMB: 1024}, []string{config + "CPUCount", config + "Memory"}},
		"notes":           {configSpec{Annotation: "new"}, []string{config + "Annotation"}},
		"a larger disk":   {s.grownDisk(), []string{"Datastore.AllocateSpace", config + "DiskExtend", config + "EditDevice"}},
		"a new disk":      {change("add", "create", s.newDisk(-1, 1, "")), []string{"Datastore.AllocateSpace", config + "AddNewDisk"}},
		"a new NIC":       {change("add", "", newNIC(-1)), []string{"Network.Assign", config + "AddRemoveDevice"}},
		"a connection":    {change("edit", "", unplugged), []string{"Network.Assign", config + "EditDevice", "VirtualMachine.Interact.DeviceConnection"}},
		"a vApp property": {configSpec{VAppConfig: property}, []string{"VApp.ApplicationConfig", "VApp.InstanceConfig"}},
	} {
		if got := missingPrivileges(reader.reconfigure(row.spec)); !slices.Equal(got, row.want) {
			t.Errorf("%s needs %v, want %v", name, got, row.want)
		}
	}
	spec := newVM("new")
	spec.NumCPUs, spec.ExtraConfig = 2, []types.BaseOptionValue{&types.OptionValue{Key: "a", Value: "b"}}
	want := []string{"Datastore.AllocateSpace", "Resource.AssignVMToPool", config + "AdvancedConfig", "VirtualMachine.Inventory.Create"}
	if got := missingPrivileges(reader.create(spec, rootPool, nil)); !slices.Equal(got, want) {
		t.Errorf("a new VM needs %v, want %v", got, want)
	}
	s.expect("", s.as(grant{On: web, Privileges: []string{config + "CPUCount"}}).reconfigure(configSpec{NumCPUs: 2}))
}

func missingPrivileges(err error) (ids []string) {
	denied, _ := faultOf(err).(types.NoPermission)
	for _, missing := range denied.MissingPrivileges {
		ids = append(ids, missing.PrivilegeIds...)
	}
	return slices.Sorted(slices.Values(ids))
}

func TestPortsAreFreeOrTheNICsOwn(t *testing.T) {
	s := vcenter(t)
	backing, err := s.Find(t, "/DC0/network/DC0_DVPG0").(*object.DistributedVirtualPortgroup).EthernetCardBackingInfo(ctx)
	lab.Must(t, err)
	nic := s.nic()
	nic.Backing = backing
	s.expect("", s.reconfigure(change("edit", "", nic)))
	s.expect("", s.reconfigure(change("edit", "", s.nic())))
	s.expect("ResourceInUse", s.clone("new", cloneSpec{Config: new(change("edit", "", s.nic()))}))
	const port = firstNIC + ".backing.port.portKey"
	own, source := s.cloned("new", cloneSpec{Config: new(change("edit", "", nic))}).Read().Get(port).String(), s.web.Read().Get(port).String()
	if own == "" || own == source {
		t.Errorf("the clone has the port %q, and its source %q", own, source)
	}
}

func TestTypedKeysAreIgnored(t *testing.T) {
	s := vcenter(t)
	s.expect("", s.reconfigure(configSpec{ExtraConfig: []types.BaseOptionValue{
		&types.OptionValue{Key: "memSize", Value: "64"}, &types.OptionValue{Key: "own", Value: "kept"},
	}}))
	s.web.Read().Expect(t, lab.Args{"config.extraConfig.#.key": []string{"govcsim", "own"}, "config.hardware.memoryMB": 512})
}

func TestVersionCountsOnlyAtCreation(t *testing.T) {
	s := vcenter(t)
	before, spec := s.web.Read().Get("config.version").String(), newVM("new")
	spec.Version = "vmx-10"
	s.expect("", s.create(spec, rootPool, nil))
	s.expect("", s.reconfigure(configSpec{Version: spec.Version}))
	s.VM(t, "/DC0/vm/team/new").Read().Expect(t, lab.Args{"config.version": spec.Version})
	s.web.Read().Expect(t, lab.Args{"config.version": before})
}

func TestUnsetMembersStay(t *testing.T) {
	s := vcenter(t)
	s.expect("", s.reconfigure(configSpec{CpuAllocation: &types.ResourceAllocationInfo{Limit: new(int64(100))}}))
	s.web.Read().Expect(t, lab.Args{"config.cpuAllocation.limit": 100, "config.cpuAllocation.shares.level": "normal"})
}

func TestRunningVMsRefuseWhatNeedsThemOff(t *testing.T) {
	s := vcenter(t)
	s.web.Running()
	drive := &types.VirtualCdrom{VirtualDevice: types.VirtualDevice{Key: -1, ControllerKey: 200, UnitNumber: new(int32(0))}}
	s.expect("InvalidPowerState", s.reconfigure(change("add", "", drive)))
	s.expect("InvalidPowerState", s.reconfigure(configSpec{CpuHotAddEnabled: new(true)}))
	s.expect("InvalidPowerState", s.reconfigure(configSpec{Firmware: "efi"}))
	s.expect("CpuHotPlugNotSupported", s.reconfigure(configSpec{NumCPUs: 2}))
	s.expect("MemoryHotPlugNotSupported", s.reconfigure(configSpec{MemoryMB: 1024}))
	s.expect("", s.reconfigure(configSpec{NumCPUs: 1, MemoryMB: 512, Firmware: "bios", Annotation: "new"}))
}

func TestHotAddedMemoryHasALimitAndAStep(t *testing.T) {
	s := vcenter(t)
	s.web.Configure(configSpec{MemoryHotAddEnabled: new(true)}).Running()
	s.expect("MemoryHotPlugNotSupported", s.reconfigure(configSpec{MemoryMB: 256}))
	s.expect("InvalidArgument", s.reconfigure(configSpec{MemoryMB: 600}))
	s.expect("InvalidArgument", s.reconfigure(configSpec{MemoryMB: 8192 + 128}))
	s.expect("", s.reconfigure(configSpec{MemoryMB: 8192}))
}

func TestDevicesShareNeitherKeyNorUnit(t *testing.T) {
	s := vcenter(t)
	for _, disks := range [][]types.BaseVirtualDevice{
		{s.newDisk(-1, 1, ""), s.newDisk(-1, 2, "")}, {s.newDisk(4000, 1, "")},
		{s.newDisk(-1, 1, ""), s.newDisk(-2, 1, "")}, {s.newDisk(-1, 0, "")}, {s.newDisk(-1, 7, "")},
	} {
		s.expect("InvalidDeviceSpec", s.reconfigure(change("add", "create", disks...)))
	}
	s.expect("", s.reconfigure(change("add", "create", s.newDisk(-1, 1, ""), s.newDisk(-2, 2, ""))))
}

func TestDevicesHaveLimits(t *testing.T) {
	s := vcenter(t)
	var nics []types.BaseVirtualDevice
	for key := range int32(10) {
		nics = append(nics, newNIC(-1-key))
	}
	s.expect("TooManyDevices", s.reconfigure(change("add", "", nics...)))
	s.expect("", s.reconfigure(change("add", "", nics[1:]...)))
	disk := s.newDisk(-1, 1, "")
	disk.CapacityInKB = 62<<30 + 1
	s.expect("InvalidDeviceSpec", s.reconfigure(change("add", "create", disk)))
}

func TestFilesExistUnlessCreated(t *testing.T) {
	s := vcenter(t)
	iso := &types.VirtualCdromIsoBackingInfo{}
	iso.FileName = "[LocalDS_0] a.iso"
	for file, device := range map[string]types.BaseVirtualDevice{
		"[LocalDS_0] a.vmdk": s.newDisk(-1, 1, "[LocalDS_0] a.vmdk"),
		iso.FileName:         &types.VirtualCdrom{VirtualDevice: types.VirtualDevice{Key: -1, ControllerKey: 200, UnitNumber: new(int32(0)), Backing: iso}},
	} {
		s.expect("FileNotFound", s.reconfigure(change("add", "", device)))
		s.AddFile(t, file)
		s.expect("", s.reconfigure(change("add", "", device)))
	}
}

func TestDisksUnderASnapshotCannotGrow(t *testing.T) {
	s := vcenter(t)
	s.expect("", s.reconfigure(s.grownDisk()))
	s.web.Snapshot("base")
	s.expect("InvalidDeviceOperation", s.reconfigure(s.grownDisk()))
	linked := s.linked()
	linked.Config = new(s.grownDisk())
	s.expect("InvalidDeviceOperation", s.clone("new", linked))
	s.expect("", s.clone("new", cloneSpec{Config: linked.Config}))
}
