package planner

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/customize"
	"settle/modules/vmware_guest/hardware"
	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
)

func (p *Plan) clone(want *Options, seen *Observed) {
	spec, ready := p.prepareClone(want, seen)
	if !ready {
		return
	}
	// An upgrade can only follow the clone, and so must the settings that the source's hardware version cannot hold.
	p.add(upgrade(want, p.Target))
	later := p.Writes
	p.Writes = nil
	nics := nic.Options{Networks: want.Networks}
	set, locators := configure(want, p.Target, nics)
	nicCount := nic.Count(p.Target, set.Spec.DeviceChange)
	if len(later) > 0 {
		held, _ := configure(want.heldBy(hardware.Version(change.HardwareVersion(p.Target.Config.Version))), p.Target, nics)
		set.Spec = held.Spec
		if len(set.Differences) > len(held.Differences) {
			later = append(later, change.Write{Op: change.OpReconfig, Target: p.Target.Path})
		}
	}
	// A template cannot be edited, so a clone that may need a second pass becomes one afterwards.
	spec.Template = optional.IsTrue(want.IsTemplate) && len(set.Differences) == 0 && len(later) == 0
	customization := customize.ForClone(want.customizeOptions(), p.Target, nicCount)
	set.Include(p.noteBadValues(want, customization))
	spec.Customization, spec.Location.Disk = customization.GuestSpec, locators
	p.Target.Path = pathOfNewVM(want.Name, p.Target)
	p.add(cloneWith(set, spec, want, p.Target))
	p.Writes = append(p.Writes, later...)
}

// cloneWith turns the set that configures a clone into the write that makes it.
func cloneWith(set change.Set, spec types.VirtualMachineCloneSpec, want *Options, target change.Target) change.Set {
	if spec.Template {
		set.Differ("is_template", nil, true)
	}
	set.Include(identify(want, target))
	set.Differ("template", nil, target.Inventory.Path(target.Inventory.Get(&target.Source.Self)))
	config := takeSpec(&set)
	// vCenter attaches a clone to an NSX network only through the location.
	spec.Location.DeviceChange = lists.Keep(config.DeviceChange, nic.OnOpaqueNetwork)
	config.DeviceChange = slices.DeleteFunc(config.DeviceChange, nic.OnOpaqueNetwork)
	spec.Config = &config
	set.Add(change.Write{
		Op:      change.OpClone,
		Request: &types.CloneVM_Task{This: target.Source.Self, Folder: target.Placement.Folder.Ref, Name: vsphere.Escape(want.Name), Spec: spec},
	})
	return set
}

// heldBy gives the options without those that may need a hardware version after the given one.
// The NICs always stay, since the clone's customization needs them.
func (o *Options) heldBy(version hardware.Version) *Options {
	held := *o
	machine := &held.Hardware
	cpus, memoryGB := int32(8), int64(255)
	if version >= 11 {
		cpus, memoryGB = 128, 4080
	}
	if optional.ValueOr(machine.NumCPUs, 0) > cpus {
		machine.NumCPUs, machine.CoresPerSocket = nil, nil
	}
	if optional.ValueOr(machine.MemoryMB, 0) > memoryGB<<10 {
		machine.MemoryMB, machine.MemoryReservation = nil, nil
	}
	if version >= 14 {
		return &held
	}
	machine.SecureBoot, machine.IOMMU, machine.VBS, held.NVDIMM = nil, nil, nil, hardware.NVDIMM{}
	if slices.ContainsFunc(o.Disks, func(d disk.Disk) bool {
		return d.ControllerType == device.NVMe && version < 13 || d.ControllerType == device.SATA && version < 10 || optional.ValueOr(d.UnitNumber, 0) > 15
	}) {
		held.Disks = nil
	}
	if version < 10 {
		machine.NestedVirt, machine.VPMC, held.CDROMs = nil, nil, nil
	}
	return &held
}

// prepareClone settles what is cloned and where to, and makes the source the plan's target.
func (p *Plan) prepareClone(want *Options, seen *Observed) (spec types.VirtualMachineCloneSpec, ready bool) {
	switch {
	case !seen.VCenter:
		p.Refuse("template", "needs vCenter, since a standalone host cannot clone")
	case want.LinkedClone && want.SnapshotSrc == "":
		p.Refuse("linked_clone", "needs snapshot_src")
	case want.LinkedClone && want.Convert != "":
		p.Refuse("convert", "cannot apply to a linked clone, which copies no disk")
	}
	if len(p.Problems) > 0 {
		return spec, false
	}
	spec.Snapshot, ready = p.chooseSource(want, seen)
	if !ready || !p.choosePool(want) || !p.chooseHome(want) {
		return spec, false
	}
	place := p.Target.Placement
	spec.Location = types.VirtualMachineRelocateSpec{Pool: &place.Pool.Ref, Host: change.RefOf(place.Host), Datastore: &place.Datastore.Ref}
	if want.LinkedClone {
		spec.Location.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	}
	return spec, true
}

// chooseSource reports whether the template, and its snapshot if one is named, have been found and read.
func (p *Plan) chooseSource(want *Options, seen *Observed) (snapshot *vsphere.Ref, ready bool) {
	wanted := placement.Source{Template: want.Template, Snapshot: want.SnapshotSrc, ByUUID: seen.SourcesByUUID, VMNames: seen.Names}
	set, ready := placement.ChooseSource(wanted, p.Target)
	p.add(set)
	if !ready {
		// A place that is given does not depend on the source, so one request can read both.
		if want.placementOptions().GivesPlace() && p.choosePool(want) {
			_, set = placement.Reach(p.Target)
			p.add(set)
		}
		return nil, false
	}
	snapshot, set = placement.ChooseSnapshot(wanted, p.Target)
	p.add(set)
	source := *seen.Source
	// A clone does not get its source's custom values.
	source.CustomValue = nil
	if want.SnapshotSrc != "" {
		source.Config = seen.SnapshotConfig
	}
	if source.Config == nil {
		p.Needs.Snapshot = snapshot
		return nil, false
	}
	p.Target.VM, p.Target.Config, p.Target.Origin = &source, source.Config, change.CloneSource
	p.Target.Placement.Compute = change.PlacementOf(seen.Inventory, &source).Compute
	return snapshot, true
}
