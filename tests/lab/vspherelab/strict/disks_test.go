package strict_test

import (
	"slices"
	"testing"

	"github.com/vmware/govmomi/guest"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestMappingsNeedALUNAModeAndAPrivilege(t *testing.T) {
	s := vcenter(t)
	mapping := func(lun, mode string) configSpec {
		disk := s.newDisk(-1, 1, "")
		disk.Backing = &types.VirtualDiskRawDiskMappingVer1BackingInfo{DeviceName: lun, CompatibilityMode: mode}
		disk.StorageIOAllocation = &types.StorageIOAllocationInfo{Shares: &types.SharesInfo{Level: "high"}}
		return change("add", "create", disk)
	}
	lun := s.AddLUN("naa.60", 2048)
	s.expect("InvalidDeviceSpec", s.reconfigure(mapping("naa.61", "physicalMode")))
	s.expect("InvalidDeviceSpec", s.reconfigure(mapping(lun, "")))
	missing := missingPrivileges(s.as(grant{On: web}).reconfigure(mapping(lun, "physicalMode")))
	if !slices.Contains(missing, "VirtualMachine.Config.RawDevice") || !slices.Contains(missing, "VirtualMachine.Config.Resource") {
		t.Errorf("it needs only %v", missing)
	}
	s.expect("", s.reconfigure(mapping(lun, "physicalMode")))
	s.web.Read().Expect(t, lab.Args{`config.hardware.device.#(backing.diskMode=="independent_persistent").[capacityInKB,shares.shares]`: []int{2048, 2000}})
}

func TestRunningVMsLockTheirDisks(t *testing.T) {
	s := vcenter(t)
	other := s.AddVM(t, "/DC0/vm/db").Running()
	file := other.Read().Get(firstDisk + ".backing.fileName").String()
	s.expect("", s.reconfigure(change("add", "", s.newDisk(-1, 1, file))))
	attached := s.devices().SelectByType(&types.VirtualDisk{})[1]
	s.expect("FileLocked", s.reconfigure(change("remove", "destroy", attached)))
	s.expect("", s.reconfigure(change("remove", "", attached)))
	s.web.Running()
	s.expect("FileLocked", s.reconfigure(change("add", "", s.newDisk(-1, 1, file))))
	lazy := s.newDisk(-1, 1, "")
	lazy.Backing.(*types.VirtualDiskFlatVer2BackingInfo).Sharing = "sharingMultiWriter"
	s.expect("InvalidDeviceSpec", s.reconfigure(change("add", "create", lazy)))
}

func TestASnapshotKeepsItsDisks(t *testing.T) {
	s := vcenter(t)
	s.web.Snapshot("base")
	disk := s.disk()
	backing := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
	backing.DiskMode = "independent_persistent"
	s.expect("InvalidDeviceSpec", s.reconfigure(change("edit", "", disk)))
	s.web.Running()
	s.expect("InvalidPowerState", s.reconfigure(change("edit", "", disk)))
	s.expect("", s.reconfigure(change("remove", "destroy", s.disk())))
	if !s.HasFile(t, backing.FileName) {
		t.Error("the snapshot has lost its disk")
	}
}

func TestGuestsOnlyPretendToRunPrograms(t *testing.T) {
	s := vcenter(t)
	operations := guest.NewOperationsManager(s.client.Client, s.web.Reference())
	manager, err := operations.ProcessManager(ctx)
	lab.Must(t, err)
	login := &types.NamePasswordAuthentication{Username: "root", Password: vspherelab.GuestPassword}
	start := func(auth types.BaseGuestAuthentication, program string) error {
		_, err := manager.StartProgram(ctx, auth, &types.GuestProgramSpec{ProgramPath: program})
		return err
	}
	s.expect("InvalidPowerState", start(login, "/bin/false"))
	s.web.Running()
	s.expect("GuestOperationsUnavailable", start(login, "/bin/false"))
	s.web.WithTools()
	s.expect("InvalidGuestLogin", start(&types.NamePasswordAuthentication{Username: "root"}, "/bin/false"))
	s.expect("FileNotFound", start(login, "/bin/ls"))
	s.expect("", start(login, "/bin/false"))
	listed, err := manager.ListProcesses(ctx, login, nil)
	if err != nil || len(listed) != 1 || listed[0].ExitCode != 1 || listed[0].EndTime == nil {
		t.Errorf("got %+v, %v", listed, err)
	}
	s.expect("NotSupported", manager.TerminateProcess(ctx, login, 1000))
}
