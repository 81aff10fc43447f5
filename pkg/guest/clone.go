package guest

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"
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
	spec.Template = isTrue(p.want.IsTemplate) && untouched && spec.Customization == nil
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
	p.add(step{op: opClone, request: &types.CloneVM_Task{This: p.seen.source.Self, Folder: p.site.folder.Ref, Name: p.want.Name, Spec: spec}})
	p.steps = append(p.steps, later...)
}

// configureClone fills the clone's spec, and returns the steps that must follow it. An upgrade can only follow,
// and other settings may depend on it, so then the clone takes just the NICs, which its customization needs.
func (p *planner) configureClone() (later []step) {
	p.upgrade()
	later, p.steps = p.steps, nil
	nicsOnly := &planner{want: p.want, seen: p.seen, power: p.power, site: p.site}
	nicsOnly.compareWith(p.vm, cloneSource)
	p.configure()
	if len(later) == 0 {
		return nil
	}
	nicsOnly.nics()
	p.spec = nicsOnly.spec
	if len(p.unclaimed) > len(nicsOnly.unclaimed) {
		later = append(later, step{op: opReconfig, target: p.path})
	}
	return later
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
