package cdrom

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/disk"
)

type driveEditor struct {
	*device.Editor
	want   []Drive
	target change.Target
}

// Plan adds and removes drives, and changes what they hold. It leaves alone a drive that no entry matches.
func Plan(want []Drive, target change.Target, earlier device.Changes) change.Set {
	e := &driveEditor{device.NewEditor(target, earlier), want, target}
	slots := e.assignSlots()
	for i, wanted := range want {
		if wanted.ISOPath != "" && wanted.Type != mediumISO && wanted.State == statePresent {
			e.Warn("%s.iso_path has no effect with type %s.", cdromOption(i), wanted.Type)
		}
		if slot, assigned := slots[i]; assigned {
			e.planSlot(cdromOption(i), &wanted, slot)
		}
	}
	return e.Set
}

func (e *driveEditor) planSlot(option string, wanted *Drive, slot device.Slot) {
	power, holder := e.target.Power, device.At(e.Devices, slot)
	drive, isDrive := holder.(*types.VirtualCdrom)
	switch {
	case wanted.State == stateAbsent && isDrive:
		e.checkHotPlug(option, slot)
		e.Differ(option, mediumWords(drive, power), nil)
		e.RemoveDevice(drive)
	case wanted.State == stateAbsent, isDrive && wanted.Type == "":
	case isDrive:
		e.editDrive(option, *wanted, drive)
	case holder != nil:
		e.Refuse(option, "cannot be at %s, which holds a disk or another device", slot)
	default:
		drive = withMedium(&types.VirtualCdrom{}, wanted, power)
		drive.ControllerKey, drive.UnitNumber = e.EnsureController(slot, wanted.ControllerType), &slot.Unit
		e.checkHotPlug(option, slot)
		e.Differ(option, nil, mediumWords(drive, power))
		e.AddDevice(drive)
	}
}

// editDrive gives a drive the entry's medium. An image that only may be the one in the drive is put in again,
// unless the server looks no folders up, where that would happen at every run whatever the user's rights.
func (e *driveEditor) editDrive(option string, wanted Drive, drive *types.VirtualCdrom) {
	power, unsure := e.target.Power, false
	if image, holdsImage := drive.Backing.(*types.VirtualCdromIsoBackingInfo); holdsImage && wanted.Type == mediumISO {
		asShown := wanted
		asShown.ISOPath = disk.DatastorePath(image.FileName)
		switch same, doubt := disk.SameFile(e.target, &e.Needs, image.FileName, string(wanted.ISOPath)); {
		case vsphere.IsFault(doubt, "MethodNotFound", "NotImplemented", "NotSupported"):
			wanted = asShown
			e.Warn("%s.iso_path is taken to be %s, though that cannot be told, since %v. To put in another, write its folder by the id.",
				option, image.FileName, doubt)
		case doubt != nil:
			unsure = mediumWords(withMedium(drive, &asShown, power), power) == mediumWords(drive, power)
			e.Warn("Whether the drive holds %s.iso_path already cannot be told, since %v. If it does, write its folder as in %s.",
				option, doubt, image.FileName)
		case same:
			wanted = asShown
		}
	}
	edited := withMedium(drive, &wanted, power)
	if now, then := mediumWords(drive, power), mediumWords(edited, power); now != then {
		e.Differences = append(e.Differences, plan.Difference{Option: option, Before: now, After: then, Unsure: unsure})
		e.EditDevice(edited)
	}
}

func (e *driveEditor) checkHotPlug(option string, slot device.Slot) {
	if slot.Bus == device.IDE {
		e.NeedOffSince(e.target, option, "IDE has no hot-plug")
	}
}

// withMedium is a copy of a drive that holds what the entry asks for.
func withMedium(drive *types.VirtualCdrom, wanted *Drive, power types.VirtualMachinePowerState) *types.VirtualCdrom {
	drive = device.Copy(drive)
	drive.Backing = &types.VirtualCdromRemotePassthroughBackingInfo{}
	drive.Connectable = &types.VirtualDeviceConnectInfo{AllowGuestControl: true, StartConnected: wanted.Type != mediumNone}
	if wanted.Type == mediumISO {
		image := &types.VirtualCdromIsoBackingInfo{}
		image.FileName = string(wanted.ISOPath)
		drive.Backing, drive.Connectable.Connected = image, power == change.On
	}
	return drive
}

// mediumWords describes what a drive holds. Drives with the same description need no edit.
// Only a console can connect a client device, so whether one is connected does not count.
func mediumWords(drive *types.VirtualCdrom, power types.VirtualMachinePowerState) string {
	connection, words := device.Connection(drive, power), "a host device"
	switch backing := drive.Backing.(type) {
	case *types.VirtualCdromIsoBackingInfo:
		words = backing.FileName
		if !connection.StartConnected || power == change.On && !connection.Connected {
			words += ", disconnected"
		}
	case *types.VirtualCdromRemotePassthroughBackingInfo, *types.VirtualCdromRemoteAtapiBackingInfo:
		words = mediumNone
		if connection.StartConnected {
			words = mediumClient
		}
	}
	if !connection.AllowGuestControl {
		words += ", without guest control"
	}
	return words
}
