package planner

import (
	"cmp"
	"errors"
	"strings"

	"settle/modules/vmware_guest/cdrom"
	"settle/modules/vmware_guest/customize"
	"settle/modules/vmware_guest/hardware"
	"settle/modules/vmware_guest/vmx"
	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
	"settle/pkg/vsphere/vm/power"
	"settle/pkg/vsphere/vm/settings"
)

// Options are community.vmware.vmware_guest's, and a few more.
type Options struct {
	vm.Identity
	State               string `option:"state" default:"present" choices:"absent,poweredoff,powered-off,poweredon,powered-on,present,rebootguest,reboot-guest,restarted,shutdownguest,shutdown-guest,suspended" doc:"What to bring about. A missing VM is created, except by absent, and by the guest states, which fail. On an existing VM, present applies the other options, and a power state goes by reconfigure."`
	Reconfigure         *bool  `option:"reconfigure" doc:"What a power state does about an existing VM that differs from the other options. With true, it applies them: after powering off, or before powering on, so a rerun finishes a half-built VM. With false, it changes only power, and warns. Left out, the task fails: before it would start or reset the VM, or after it has stopped it."`
	Downtime            string `option:"downtime" choices:"never,graceful,hard" doc:"What to do when an edit needs a running VM off. With graceful, shut the guest down, edit, and power on again, even if the edit fails. It never cuts the power, so it shuts the guest down for the states poweredoff and restarted too. With hard, cut the power in place of the shutdown. With never, refuse the edit, with state restarted too. Left out, the edit is refused unless the state takes the VM down."`
	Force               bool   `option:"force" default:"false" doc:"Allow removing a running VM, and changing the power of a suspended one. It never allows destroying a file that another VM needs."`
	DeleteFromInventory bool   `option:"delete_from_inventory" default:"false" doc:"With state absent, unregister the VM and keep its files."`
	IsTemplate          *bool  `option:"is_template,deferred" doc:"Whether it is a template. Left out, a new VM is not one and an existing one stays as it is."`

	Template    string `option:"template" aliases:"template_src" doc:"The template or VM to clone a new VM from: its name, path or BIOS UUID."`
	SnapshotSrc string `option:"snapshot_src" doc:"The snapshot of the template to clone."`
	LinkedClone bool   `option:"linked_clone,deferred" default:"false" doc:"Share the disks of snapshot_src instead of copying them."`
	Convert     string `option:"convert,deferred" choices:"thin,thick,eagerzeroedthick" doc:"The format to give a clone's copied disks."`

	Cluster      string `option:"cluster" doc:"The cluster for a new VM, and the one in which resource_pool is looked for. Not with esxi_hostname."`
	ESXiHostname string `option:"esxi_hostname" doc:"The host for a new VM, and the one in whose cluster resource_pool is looked for."`
	ResourcePool string `option:"resource_pool" doc:"The resource pool, by its name or the end of its path. An existing VM in another pool is moved."`
	Datastore    string `option:"datastore" doc:"The datastore or datastore cluster for a new VM, and for its disks that name none."`

	GuestID          string                 `option:"guest_id" doc:"The guest's type, such as debian12_64Guest. Needed for a new VM without a template. For a clone it must be the template's."`
	Annotation       *string                `option:"annotation" aliases:"notes" doc:"The VM's notes. An empty string clears them."`
	Hardware         hardware.Hardware      `option:"hardware,deferred" doc:"CPU, memory and platform settings. What is left out stays as it is."`
	Encryption       hardware.Encryption    `option:"encryption,deferred" doc:"Whether the VM's traffic between hosts is encrypted."`
	Disks            []disk.Disk            `option:"disk,deferred" doc:"The disks. They are matched by position, in the order of their labels, or by slot if they name controllers. None is ever shrunk or removed."`
	CDROMs           []cdrom.Drive          `option:"cdrom,deferred" doc:"CD-ROM drives, matched by slot."`
	NVDIMM           hardware.NVDIMM        `option:"nvdimm,deferred" doc:"A persistent memory device. The VM must be off to change it."`
	Networks         []nic.Network          `option:"networks,open,deferred" doc:"The NICs, matched by position. None is ever removed. On a clone, any entry turns guest customization on."`
	VAppProperties   []vmx.VAppProperty     `option:"vapp_properties,open,deferred" doc:"vApp properties to set or remove. Others are kept."`
	AdvancedSettings []vmx.Setting          `option:"advanced_settings,open,deferred" doc:"Entries of the VM's advanced configuration. Others are kept."`
	CustomValues     []settings.CustomValue `option:"customvalues,open,deferred" doc:"Values for custom attributes that vCenter already defines."`
	Tags             []any                  `option:"tags,deferred" doc:"Tags to attach, which must exist. Each is a name that only one tag has, category:tag, or a dict with the keys category and tag. Others are kept, but for one that a tag replaces in a category that allows only one."`

	Customization     customize.Customization `option:"customization,deferred" doc:"How to set up the guest of a clone at its first start, or with existing_vm that of an existing VM."`
	CustomizationSpec string                  `option:"customization_spec" doc:"A specification saved in vCenter, to customize the guest with. What customization and networks give takes the place of its values. Beside one for Windows, timezone and the options for Windows are refused, and beside one for cloud-init all of them."`
	SkipCustomization bool                    `option:"skip_customization,deferred" default:"false" doc:"Never customize the guest, as for an image that cloud-init sets up."`

	WaitForIP                   bool  `option:"wait_for_ip_address" default:"false" doc:"Wait until a running VM reports an address that is not link-local. State present powers a new VM on for this. An existing VM that is not running fails the task, unless the state wants it off."`
	WaitForIPTimeout            int64 `option:"wait_for_ip_address_timeout,deferred" default:"300" min:"0" doc:"How many seconds to wait for an address, from the end of any wait for customization."`
	WaitForCustomization        bool  `option:"wait_for_customization" default:"false" doc:"Wait until guest customization has ended. State present powers a new or newly customized VM on for this. If the last customization has failed, so does the task."`
	WaitForCustomizationTimeout int64 `option:"wait_for_customization_timeout,deferred" default:"3600" min:"0" doc:"How many seconds to wait for customization."`
	StateChangeTimeout          int64 `option:"state_change_timeout,deferred" default:"0" min:"0" doc:"How many seconds shutdownguest waits for the VM to be off. With 0 it does not wait, unless edits follow: then task_timeout applies. It limits the shutdown of downtime graceful in the same way."`
	TaskTimeout                 int64 `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow one vSphere task, or to wait for the answer to marking or unregistering the VM. After that its outcome is unknown; it is not cancelled."`

	vsphere.Connection

	// badValues are refused only if the run uses them.
	badValues []ansible.Problem
}

// The states that are not about power.
const (
	StateAbsent  = "absent"
	StatePresent = "present"
)

// Validate checks the rules that span options, and settles on one spelling of the state.
func (o *Options) Validate() error {
	o.State = strings.ReplaceAll(o.State, "-", "")
	o.deferError("disk", "", disk.ValidateDiskSlots(o.Disks))
	o.deferError("cdrom", "", cdrom.ValidateSlots(o.CDROMs))
	for i := range o.Networks {
		o.deferError(nic.Option(i)+".ip", nic.Option(i)+": ", nic.ReadAddresses(&o.Networks[i]))
	}
	if o.Cluster != "" && o.ESXiHostname != "" {
		o.deferError("cluster", "", errors.New("cluster and esxi_hostname are mutually exclusive"))
	}
	o.badValues = append(o.badValues, controlchars.Problems(o)...)
	problems := []error{o.Identity.Validate()}
	for _, text := range describeBadValues(o.certainBadValues()) {
		problems = append(problems, errors.New(text))
	}
	return errors.Join(problems...)
}

// ValidateNulls keeps a variable with no value from widening a removal.
func (o *Options) ValidateNulls(nulls ansible.Nulls) error {
	if o.State != StateAbsent {
		return nil
	}
	return cmp.Or(vm.RefuseNullPlace(&o.Identity, nulls), nulls.Refuse("destroy files that it is meant to keep", "delete_from_inventory"))
}

// Creates reports whether the state makes a VM that is missing.
func (o *Options) Creates() bool {
	return o.State != StateAbsent && o.State != power.StateShutdown && o.State != power.StateReboot
}

// Edits reports whether the options are applied to an existing VM.
func (o *Options) Edits() bool {
	return o.State == StatePresent || o.State != StateAbsent && optional.IsTrue(o.Reconfigure)
}

// cutsPower reports whether the state leaves the VM off.
func (o *Options) cutsPower() bool {
	return o.State == power.StateOff || o.State == power.StateShutdown
}

// Stops reports whether the state leaves the VM off or suspended.
func (o *Options) Stops() bool {
	return o.cutsPower() || o.State == power.StateSuspended
}

// waits reports whether the task asks to wait for the guest.
func (o *Options) waits() bool {
	return o.WaitForIP || o.WaitForCustomization
}

// startsNewVM reports whether a new VM is powered on.
func (o *Options) startsNewVM() bool {
	return o.State == power.StateOn || o.State == power.StateRestarted || o.State == StatePresent && o.waits()
}

func (o *Options) placementOptions() placement.Options {
	place := placement.Options{
		Cluster: o.Cluster, ESXiHostname: o.ESXiHostname, ResourcePool: o.ResourcePool, Datastore: o.Datastore,
		Address: o.Hostname, VMLabel: vm.Label(&o.Identity), Networks: nic.Fits(o.Networks), Demands: o.diskOptions().Demands,
	}
	for i := range o.Disks {
		place.Disks = append(place.Disks, disk.DatastoreChoice(o.Disks, i))
	}
	return place
}

func (o *Options) diskOptions() disk.Options {
	return disk.Options{
		Disks: o.Disks, SCSI: o.Hardware.SCSI, Convert: o.Convert, LinkedClone: o.LinkedClone, FirstIsHome: o.Datastore == "",
	}
}

func (o *Options) customizeOptions() customize.Options {
	return customize.Options{
		Customization: o.Customization, Saved: o.CustomizationSpec, Skip: o.SkipCustomization, Networks: o.Networks,
		Name: o.Name, GuestID: o.GuestID, IsTemplate: optional.IsTrue(o.IsTemplate), HasBadValues: len(o.badValuesFor(guestUses...)) > 0,
	}
}

func (o *Options) powerOptions() power.Options {
	return power.Options{State: o.State, Force: o.Force}
}
