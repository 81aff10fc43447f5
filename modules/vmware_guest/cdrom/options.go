// Package cdrom compares a VM's CD-ROM drives with vmware_guest's option, and gives the changes.
package cdrom

import (
	"errors"
	"fmt"
	"slices"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/disk"
)

// The states of a drive.
const (
	statePresent = "present"
	stateAbsent  = "absent"
)

// Drive is one entry of the cdrom option.
type Drive struct {
	State           string             `option:"state" default:"present" choices:"present,absent" doc:"Whether the slot has a drive."`
	Type            string             `option:"type" choices:"none,client,iso" doc:"What the drive holds: nothing, a console user's device, or an image. Left out, it is iso if iso_path is given. Without that too, an existing drive keeps what it holds, and a new one is client."`
	ISOPath         disk.DatastorePath `option:"iso_path" doc:"The image, as [datastore] folder/name.iso. On vSAN the folder may be given by name or by id."`
	ControllerType  string             `option:"controller_type" default:"ide" choices:"ide,sata" doc:"The controller, which is added if it is missing. An IDE drive is added or removed only while the VM is off."`
	GivenController *int32             `option:"controller_number" min:"0" doc:"The controller's bus number: up to 1 for IDE, and 3 for SATA. Left out, any."`
	GivenUnit       *int32             `option:"unit_number" min:"0" doc:"The drive's unit: up to 1 for IDE, and 29 for SATA. If this or controller_number is left out, the entry is for the first drive that fits, or else adds one in the first free slot."`

	// ControllerNumber and UnitNumber are the given numbers, as Validate copies them.
	ControllerNumber, UnitNumber int32
}

const (
	mediumNone   = "none"
	mediumClient = "client"
	mediumISO    = "iso"
)

// Validate checks the slot and the image.
func (c *Drive) Validate() error {
	c.ControllerNumber, c.UnitNumber = optional.ValueOr(c.GivenController, c.ControllerNumber), optional.ValueOr(c.GivenUnit, c.UnitNumber)
	if c.Type == "" && c.ISOPath != "" {
		c.Type = mediumISO
	}
	if c.State == statePresent && c.Type == mediumISO && c.ISOPath == "" {
		return errors.New("type iso needs iso_path")
	}
	return c.slot().Check(c.ControllerType)
}

// Uses reports whether an entry, as its state and type are, uses its option with that key.
func Uses(entry *Drive, key string) bool {
	switch key {
	case "type":
		return entry.State != stateAbsent
	case "iso_path":
		return entry.State != stateAbsent && (entry.Type == mediumISO || entry.Type == "")
	}
	return true
}

// ValidateSlots checks that no two entries name the same slot.
func ValidateSlots(entries []Drive) error {
	for i, entry := range entries {
		j := slices.IndexFunc(entries[:i], func(earlier Drive) bool { return earlier.hasSlot() && earlier.slot() == entry.slot() })
		if j >= 0 && entry.hasSlot() {
			return fmt.Errorf("%s and %s are both at %s", cdromOption(j), cdromOption(i), entry.slot())
		}
	}
	return nil
}

func cdromOption(index int) string {
	return fmt.Sprintf("cdrom[%d]", index)
}

func (c *Drive) slot() device.Slot {
	return device.Slot{Bus: c.ControllerType, Controller: c.ControllerNumber, Unit: c.UnitNumber}
}

// hasSlot reports whether the entry names one slot.
func (c *Drive) hasSlot() bool {
	return c.GivenController != nil && c.GivenUnit != nil
}

// allows reports whether a slot has the numbers that the entry gives.
func (c *Drive) allows(slot device.Slot) bool {
	return optional.ValueOr(c.GivenController, slot.Controller) == slot.Controller && optional.ValueOr(c.GivenUnit, slot.Unit) == slot.Unit
}
