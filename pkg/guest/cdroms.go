package guest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// CDROM is one entry of the cdrom option.
type CDROM struct {
	State           string        `option:"state" default:"present" choices:"present,absent" doc:"Whether the slot has a drive."`
	Type            string        `option:"type" default:"client" choices:"none,client,iso" doc:"What the drive holds: nothing, a console user's device, or an image."`
	ISOPath         DatastorePath `option:"iso_path" doc:"The image for type iso, as [datastore] folder/name.iso."`
	ControllerType  string        `option:"controller_type" default:"ide" choices:"ide,sata" doc:"The controller, which is added if it is missing. An IDE drive is added or removed only while the VM is off."`
	GivenController *int32        `option:"controller_number" min:"0" doc:"The controller's bus number: up to 1 for IDE, and 3 for SATA. Left out, any."`
	GivenUnit       *int32        `option:"unit_number" min:"0" doc:"The drive's unit: up to 1 for IDE, and 29 for SATA. If this or controller_number is left out, the entry is for the first drive that fits, or else adds one in the first free slot."`

	// ControllerNumber and UnitNumber are the given numbers, as Validate copies them.
	ControllerNumber, UnitNumber int32
}

const (
	mediumNone   = "none"
	mediumClient = "client"
	mediumISO    = "iso"
)

// Validate checks the slot and the image.
func (c *CDROM) Validate() error {
	c.ControllerNumber, c.UnitNumber = valueOr(c.GivenController, c.ControllerNumber), valueOr(c.GivenUnit, c.UnitNumber)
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
		if j := slices.IndexFunc(drives[:i], func(earlier CDROM) bool { return earlier.hasSlot() && earlier.slot() == drive.slot() }); j >= 0 && drive.hasSlot() {
			return fmt.Errorf("cdrom[%d] and cdrom[%d] are both at %s", j, i, drive.slot())
		}
	}
	return nil
}

func (p *planner) cdroms() {
	slots := p.driveSlots()
	for i := range p.want.CDROMs {
		wanted, option := &p.want.CDROMs[i], fmt.Sprintf("cdrom[%d]", i)
		if wanted.ISOPath != "" && wanted.Type != mediumISO && wanted.State == statePresent {
			p.warn("%s.iso_path has no effect with type %s.", option, wanted.Type)
		}
		at, placed := slots[i]
		if !placed {
			continue
		}
		holder := p.deviceAt(at)
		drive, isDrive := holder.(*types.VirtualCdrom)
		switch {
		case wanted.State == stateAbsent && isDrive:
			p.plugDrive(option, at)
			p.differ(option, p.medium(drive), nil)
			p.changeDevice(types.VirtualDeviceConfigSpecOperationRemove, drive)
		case wanted.State == stateAbsent:
		case isDrive:
			if loaded := p.loaded(drive, wanted); differs(p, option, new(p.medium(loaded)), p.medium(drive)) {
				p.editDevice(loaded)
			}
		case holder != nil:
			p.refuse(option, "cannot be at %s, which holds a disk or another device", at)
		default:
			drive = p.loaded(&types.VirtualCdrom{}, wanted)
			drive.ControllerKey, drive.UnitNumber = p.ensureController(at, wanted.ControllerType), &at.unit
			p.plugDrive(option, at)
			p.differ(option, nil, p.medium(drive))
			p.addDevice(drive)
		}
	}
}

func (p *planner) plugDrive(option string, at slot) {
	if at.bus == busIDE {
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
