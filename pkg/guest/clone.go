package guest

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

func (p *planner) clone() {
	spec, ready := p.prepareClone()
	if !ready {
		return
	}
	later := p.configureClone()
	// A template cannot be edited, so a clone that may need a second pass becomes one afterwards.
	untouched := len(p.unclaimed) == 0 && len(later) == 0
	spec.Customization = p.cloneCustomization()
	spec.Template = isTrue(p.want.IsTemplate) && untouched
	if spec.Template {
		p.differ("is_template", nil, true)
	}
	p.identify(&p.spec)
	p.differ("template", nil, p.seen.inventory.Path(p.seen.inventory.Get(&p.seen.source.Self)))
	spec.Location.Disk = p.locators
	// vCenter attaches a clone to an NSX network only through the location.
	spec.Location.DeviceChange = keep(p.spec.DeviceChange, onOpaqueNetwork)
	p.spec.DeviceChange = slices.DeleteFunc(p.spec.DeviceChange, onOpaqueNetwork)
	spec.Config = new(p.spec)
	p.add(step{op: opClone, request: &types.CloneVM_Task{This: p.seen.source.Self, Folder: p.site.folder.Ref, Name: vsphere.Escape(p.want.Name), Spec: spec}})
	p.steps = append(p.steps, later...)
}

// configureClone fills the clone's spec, and returns the steps that must follow it. An upgrade can only follow,
// and so must the settings that the source's hardware version cannot hold.
func (p *planner) configureClone() (later []step) {
	p.upgrade()
	later, p.steps = p.steps, nil
	upgraded := len(p.unclaimed)
	p.configure()
	if len(later) == 0 {
		return nil
	}
	early := &planner{want: p.want.heldBy(parseVersion(p.config.Version)), seen: p.seen, power: p.power, site: p.site}
	early.compareWith(p.vm, cloneSource)
	early.configure()
	p.spec = early.spec
	if len(p.unclaimed)-upgraded > len(early.unclaimed) {
		later = append(later, step{op: opReconfig, target: p.path})
	}
	return later
}

// heldBy gives the options without those that may need a hardware version after the given one.
// The NICs always stay, since the clone's customization needs them.
func (o *Options) heldBy(version Version) *Options {
	held := *o
	hardware := &held.Hardware
	cpus, memoryGB := int32(8), int64(255)
	if version >= 11 {
		cpus, memoryGB = 128, 4080
	}
	if valueOr(hardware.NumCPUs, 0) > cpus {
		hardware.NumCPUs, hardware.CoresPerSocket = nil, nil
	}
	if valueOr(hardware.MemoryMB, 0) > memoryGB<<10 {
		hardware.MemoryMB, hardware.MemoryReservation = nil, nil
	}
	if version >= 14 {
		return &held
	}
	hardware.SecureBoot, hardware.IOMMU, hardware.VBS, held.NVDIMM = nil, nil, nil, NVDIMM{}
	if slices.ContainsFunc(o.Disks, func(d Disk) bool {
		return d.ControllerType == busNVMe && version < 13 || d.ControllerType == busSATA && version < 10 || valueOr(d.UnitNumber, 0) > 15
	}) {
		held.Disks = nil
	}
	if version < 10 {
		hardware.NestedVirt, hardware.VPMC, held.CDROMs = nil, nil, nil
	}
	return &held
}

// prepareClone settles what is cloned and where to.
func (p *planner) prepareClone() (spec types.VirtualMachineCloneSpec, ready bool) {
	want := p.want
	switch {
	case !p.seen.vcenter:
		p.refuse("template", "needs vCenter, since a standalone host cannot clone")
	case want.LinkedClone && want.SnapshotSrc == "":
		p.refuse("linked_clone", "needs snapshot_src")
	case want.LinkedClone && want.Convert != "":
		p.refuse("convert", "cannot apply to a linked clone, which copies no disk")
	}
	if len(p.problems) > 0 {
		return spec, false
	}
	if !p.chooseSource() {
		// A place that is given does not depend on the source, so one request can read both.
		if want.givesPlace() && p.place() {
			p.reach()
		}
		return spec, false
	}
	source := *p.seen.source
	source.CustomValue = nil
	if spec.Snapshot = p.chooseSnapshot(); want.SnapshotSrc != "" {
		if source.Config = p.seen.snapshotConfig; source.Config == nil {
			p.needs.snapshot = spec.Snapshot
			return spec, false
		}
	}
	p.compareWith(&source, cloneSource)
	p.site.compute = siteOf(p.seen.inventory, &source).compute
	if !p.place() || !p.chooseHome() {
		return spec, false
	}
	spec.Location = types.VirtualMachineRelocateSpec{Pool: &p.site.pool.Ref, Host: refOf(p.site.host), Datastore: &p.site.datastore.Ref}
	if want.LinkedClone {
		spec.Location.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	}
	return spec, true
}
