package guest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// CDROM is one entry of the cdrom option.
type CDROM struct {
	State            string        `option:"state" default:"present" choices:"present,absent" doc:"Whether the slot has a drive."`
	Type             string        `option:"type" default:"client" choices:"none,client,iso" doc:"What the drive holds: nothing, a console user's device, or an image."`
	ISOPath          DatastorePath `option:"iso_path" doc:"The image for type iso, as [datastore] folder/name.iso."`
	ControllerType   string        `option:"controller_type" default:"ide" choices:"ide,sata" doc:"The controller, which is added if it is missing. An IDE drive is added or removed only while the VM is off."`
	ControllerNumber int32         `option:"controller_number,required" min:"0" doc:"The controller's bus number: up to 1 for IDE, and 3 for SATA."`
	UnitNumber       int32         `option:"unit_number,required" min:"0" doc:"The drive's unit: up to 1 for IDE, and 29 for SATA."`
}

const (
	mediumNone   = "none"
	mediumClient = "client"
	mediumISO    = "iso"
)

// Validate checks the slot and the image.
func (c *CDROM) Validate() error {
	if c.State == statePresent && c.Type == mediumISO && c.ISOPath == "" {
		return errors.New("type iso needs iso_path")
	}
	return c.slot().check(c.ControllerType)
}

func (c *CDROM) slot() slot {
	return slot{c.ControllerType, c.ControllerNumber, c.UnitNumber}
}

func validateCDROMSlots(drives []CDROM) error {
	for i, drive := range drives {
		if j := slices.IndexFunc(drives[:i], func(earlier CDROM) bool { return earlier.slot() == drive.slot() }); j >= 0 {
			return fmt.Errorf("cdrom[%d] and cdrom[%d] are both at %s", j, i, drive.slot())
		}
	}
	return nil
}

func (p *planner) cdroms() {
	for i := range p.want.CDROMs {
		wanted, option := &p.want.CDROMs[i], fmt.Sprintf("cdrom[%d]", i)
		if wanted.ISOPath != "" && wanted.Type != mediumISO && wanted.State == statePresent {
			p.warn("%s.iso_path has no effect with type %s.", option, wanted.Type)
		}
		holder := p.deviceAt(wanted.slot())
		drive, isDrive := holder.(*types.VirtualCdrom)
		switch {
		case wanted.State == stateAbsent && isDrive:
			p.plugDrive(option, wanted)
			p.differ(option, p.medium(drive), nil)
			p.changeDevice(types.VirtualDeviceConfigSpecOperationRemove, drive)
		case wanted.State == stateAbsent:
		case isDrive:
			if loaded := p.loaded(drive, wanted); differs(p, option, new(p.medium(loaded)), p.medium(drive)) {
				p.editDevice(loaded)
			}
		case holder != nil:
			p.refuse(option, "cannot be at %s, which holds a disk or another device", wanted.slot())
		default:
			drive = p.loaded(&types.VirtualCdrom{}, wanted)
			drive.ControllerKey, drive.UnitNumber = p.ensureController(wanted.slot(), wanted.ControllerType), &wanted.UnitNumber
			p.plugDrive(option, wanted)
			p.differ(option, nil, p.medium(drive))
			p.addDevice(drive)
		}
	}
}

func (p *planner) plugDrive(option string, wanted *CDROM) {
	if wanted.ControllerType == busIDE {
		p.needOffOr(option, ", since IDE has no hot-plug")
	}
}

// loaded is a copy of a drive with the wanted medium.
func (p *planner) loaded(drive *types.VirtualCdrom, wanted *CDROM) *types.VirtualCdrom {
	drive = copyOf(drive)
	drive.Backing = &types.VirtualCdromRemotePassthroughBackingInfo{}
	drive.Connectable = &types.VirtualDeviceConnectInfo{AllowGuestControl: true, StartConnected: wanted.Type != mediumNone}
	if wanted.Type == mediumISO {
		image := &types.VirtualCdromIsoBackingInfo{}
		image.FileName = string(wanted.ISOPath)
		drive.Backing, drive.Connectable.Connected = image, p.power == powerOn
	}
	return drive
}

// medium words what a drive holds, so that drives with equal words need no edit.
// Only a console can connect a client device, so whether one is connected does not count.
func (p *planner) medium(drive *types.VirtualCdrom) string {
	connection, words := p.connection(drive), "a host device"
	switch backing := drive.Backing.(type) {
	case *types.VirtualCdromIsoBackingInfo:
		words = backing.FileName
		if !connection.StartConnected || p.power == powerOn && !connection.Connected {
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
