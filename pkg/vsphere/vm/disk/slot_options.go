package disk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/device"
)

const stateAbsent = "absent"

// SlotDisk is one entry of vmware_guest_disk's disk option. Unlike a Disk, it always names its slot, and it can be removed.
type SlotDisk struct {
	State   string `option:"state" default:"present" choices:"present,absent" doc:"Whether the slot holds a disk."`
	Destroy bool   `option:"destroy,not_null" default:"true" doc:"With absent, delete the disk's files. With false, only detach it."`

	Unit             int32  `option:"unit_number,required,exact" min:"0" doc:"The disk's unit: up to 15 for SCSI, or 64 for paravirtual from hardware version 14, but not 7; up to 29 for SATA, 14 for NVMe and 1 for IDE."`
	ControllerNumber *int32 `option:"controller_number,exact" choices:"0,1,2,3" doc:"The controller's bus number. This or scsi_controller is needed."`
	ControllerType   string `option:"controller_type" choices:"buslogic,lsilogic,lsilogicsas,paravirtual,sata,nvme,ide" doc:"The controller, which is added if it is missing. Left out, it is the SCSI controller of that number, and a new one is paravirtual."`
	SCSIController   *int32 `option:"scsi_controller,exact" choices:"0,1,2,3" doc:"The same as controller_number, for SCSI."`
	SCSIType         string `option:"scsi_type" choices:"buslogic,lsilogic,lsilogicsas,paravirtual" doc:"The same as controller_type, for SCSI."`
	BusSharing       string `option:"bus_sharing" default:"noSharing" choices:"noSharing,physicalSharing,virtualSharing" doc:"How a new SCSI controller shares its bus with other VMs."`

	Size   Size  `option:"size" doc:"The size with a unit of kb, mb, gb or tb, in any letter case. A disk grows to it, one with filename too, and never shrinks. A new disk needs one of the size options, unless it has filename or is an rdm."`
	SizeKB int64 `option:"size_kb" min:"0" doc:"The size in KiB."`
	SizeMB int64 `option:"size_mb" min:"0" doc:"The size in MiB."`
	SizeGB int64 `option:"size_gb" min:"0" doc:"The size in GiB."`
	SizeTB int64 `option:"size_tb" min:"0" doc:"The size in TiB."`

	Type       string                  `option:"type" choices:"thin,eagerzeroedthick,thick,rdm,vpmemdisk" doc:"The format of a new disk, or rdm for a mapped LUN, or vpmemdisk for one in the host's persistent memory. Left out, a new disk is thick."`
	Mode       string                  `option:"disk_mode" choices:"persistent,independent_persistent,independent_nonpersistent" doc:"Whether snapshots include the disk, and whether writes last. Left out, a new disk is persistent."`
	Datastore  string                  `option:"datastore" doc:"The datastore or datastore cluster for a new disk, or for an rdm's mapping file. Left out, that of the VM's own files."`
	Autoselect bool                    `option:"autoselect_datastore" doc:"Take the datastore with the most free space after the task's other thick disks, among those that the VM's host reaches, whose name contains datastore, and on which the user may allocate space."`
	Filename   DatastorePath           `option:"filename" doc:"An existing disk file to attach, as [datastore] folder/name.vmdk. On vSAN the folder may be given by name or by id. If the slot holds another file, the task is refused, with absent too."`
	Sharing    ansible.Defaulted[bool] `option:"sharing" default:"false" doc:"Let several VMs write to the disk, which must be eagerzeroedthick or an rdm. Left out, an existing disk stays as it is."`

	RDMPath       string `option:"rdm_path" doc:"For a new rdm, the LUN, such as /vmfs/devices/disks/naa.600a0980."`
	Compatibility string `option:"compatibility_mode" choices:"physicalMode,virtualMode" doc:"For a new rdm, whether the guest's SCSI commands go to the LUN as they are."`
	ClusterDisk   bool   `option:"cluster_disk" default:"false" doc:"Attach the mapping in filename, which another VM has made, and make none of rdm_path."`

	IOLimit *IOLimit `option:"iolimit" doc:"The disk's limit and shares of storage I/O."`
	Shares  *Shares  `option:"shares" doc:"The disk's shares. They win over those in iolimit."`
}

// IOLimit is a disk's iolimit option.
type IOLimit struct {
	Limit  *int64  `option:"limit" min:"-1" doc:"The most I/O operations a second, or -1 for no limit."`
	Shares *Shares `option:"shares" doc:"The disk's shares."`
}

// Shares weigh a disk against others when its datastore is busy.
type Shares struct {
	Level string `option:"level" choices:"low,normal,high,custom" doc:"The level. Left out beside level_value, it is custom."`
	Value int32  `option:"level_value" min:"0" doc:"The number of shares, for custom."`
}

// Validate checks that a custom level has its number.
func (s *Shares) Validate() error {
	if s.Level == "" && s.Value != 0 {
		s.Level = string(types.SharesLevelCustom)
	}
	if s.Level == string(types.SharesLevelCustom) && s.Value == 0 {
		return errors.New("level custom needs level_value")
	}
	return nil
}

// Validate gathers the options that have two names in ControllerType, ControllerNumber and Size.
func (d *SlotDisk) Validate() error {
	number, kind := cmp.Or(d.ControllerNumber, d.SCSIController), cmp.Or(d.ControllerType, d.SCSIType)
	switch {
	case number == nil:
		return errors.New("one of scsi_controller, controller_number is required")
	case *number != optional.ValueOr(d.SCSIController, *number):
		return errors.New("scsi_controller and controller_number differ; give one")
	case kind != cmp.Or(d.SCSIType, kind):
		return errors.New("scsi_type and controller_type differ; give one")
	case device.BusOf(kind) != device.SCSI && (d.SCSIController != nil || d.sharesBus()):
		return fmt.Errorf("controller_type %s takes controller_number, and neither scsi_controller nor bus_sharing", kind)
	}
	d.ControllerNumber, d.ControllerType, d.RDMPath = number, kind, strings.TrimSpace(d.RDMPath)
	d.Filename = d.Filename.clean()
	if d.RDMPath != "" && d.Type != typeRaw && d.State != stateAbsent {
		return errors.New("rdm_path needs type rdm")
	}
	return errors.Join(d.slot().Check(cmp.Or(kind, device.Paravirtual)), d.Size.gather(d.SizeKB, d.SizeMB, d.SizeGB, d.SizeTB))
}

func (d *SlotDisk) slot() device.Slot {
	return device.Slot{Bus: device.BusOf(d.ControllerType), Controller: *d.ControllerNumber, Unit: d.Unit}
}

func (d *SlotDisk) sharesBus() bool {
	return d.BusSharing != "" && d.BusSharing != string(types.VirtualSCSISharingNoSharing)
}

// mapsLUN reports whether the entry makes a mapping file of its own, and does not attach one.
func (d *SlotDisk) mapsLUN() bool {
	return d.Type == typeRaw && (d.Filename == "" || d.RDMPath != "" && !d.ClusterDisk)
}

// common gives the part of the entry that vmware_guest's disks have too, without what its type cannot use.
func (d *SlotDisk) common() Disk {
	disk := Disk{Size: d.Size, SizeKB: d.SizeKB, Mode: d.Mode, Datastore: d.Datastore, Autoselect: d.Autoselect, Filename: d.Filename}
	switch {
	case d.State == stateAbsent:
	case d.Type == typeMemory:
		return Disk{Size: d.Size, SizeKB: d.SizeKB}
	case d.mapsLUN():
		disk.Filename = ""
	}
	return disk
}

// ValidateSlots checks that no two entries have one slot or one file, and that they agree on each controller.
func ValidateSlots(disks []SlotDisk) error {
	for i, disk := range disks {
		for j, earlier := range disks[:i] {
			at, other := disk.slot(), earlier.slot()
			bothStay := disk.State != stateAbsent && earlier.State != stateAbsent
			switch {
			case at == other:
				return fmt.Errorf("disk[%d] and disk[%d] are both at %s", j, i, at)
			case bothStay && disk.common().Filename != "" && disk.common().Filename == earlier.common().Filename:
				return fmt.Errorf("disk[%d] and disk[%d] both have the filename %s", j, i, disk.Filename)
			case !bothStay || at.Bus != other.Bus || at.Controller != other.Controller:
			case disk.ControllerType != "" && earlier.ControllerType != "" && disk.ControllerType != earlier.ControllerType:
				return fmt.Errorf("disk[%d] and disk[%d] give SCSI controller %d different types", j, i, at.Controller)
			case disk.sharesBus() && earlier.sharesBus() && disk.BusSharing != earlier.BusSharing:
				return fmt.Errorf("disk[%d] and disk[%d] give SCSI controller %d different kinds of bus_sharing", j, i, at.Controller)
			}
		}
	}
	return nil
}

// LargestKB is the largest size that an entry gives.
func LargestKB(disks []SlotDisk) (largest int64) {
	for _, disk := range disks {
		largest = max(largest, int64(disk.Size))
	}
	return largest
}

// ValidateNulls refuses a null in the options that say which disk is to be destroyed.
func (d *SlotDisk) ValidateNulls(nulls ansible.Nulls) error {
	if d.State != stateAbsent || !d.Destroy {
		return nil
	}
	guards := []string{"filename"}
	if d.ControllerType == "" && d.SCSIController == nil {
		guards = append(guards, "controller_type")
	}
	return nulls.Refuse("destroy another disk than is meant", guards...)
}

// RemovesAny reports whether an entry takes a disk out of its slot.
func RemovesAny(disks []SlotDisk) bool {
	return slices.ContainsFunc(disks, func(disk SlotDisk) bool { return disk.State == stateAbsent })
}
