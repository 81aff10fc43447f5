package guest

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// planCreation plans a new VM. A real run makes only the first step from it, and then plans again for the VM
// that it got, since a clone does not take every setting. The later steps are for check mode and the diff.
func planCreation(want *Options, seen *observed) *plan {
	p := &planner{want: want, seen: seen, power: powerOff, origin: blankVM}
	if !p.chooseFolder() {
		return &p.plan
	}
	if want.Template == "" {
		p.create()
	} else {
		p.clone()
	}
	if len(p.steps) == 0 {
		return &p.plan
	}
	p.customValues()
	if clone, ok := p.steps[0].request.(*types.CloneVM_Task); !ok || !clone.Spec.Template {
		p.markAsTemplate()
	}
	p.startNewVM()
	return &p.plan
}

func (p *planner) chooseFolder() bool {
	want, inventory := p.want, p.seen.inventory
	folders := keep(want.folders(inventory), func(folder *vsphere.Entity) bool { return folder.Is(vsphere.KindFolder) })
	switch {
	case p.seen.outside:
		p.refuse("uuid", "belongs to a VM in another datacenter")
	case want.Name == "":
		p.refuse("name", "is needed to create a VM, and none has the uuid %s", want.UUID)
	case want.Folder == nil && p.seen.vcenter:
		p.refuse("folder", "is needed to create %s, which does not exist", want.Name)
	case len(folders) == 0:
		p.refuse("folder", "%s does not exist in %s", valueOr(want.Folder, topFolder), listed(want.datacenters(inventory), (*vsphere.Entity).Label))
	case len(folders) > 1:
		p.refuse("folder", "could be any of %s; give its whole path, or datacenter", listed(folders, inventory.Path))
	default:
		p.site.folder, p.site.datacenter = folders[0], inventory.Enclosing(folders[0], vsphere.KindDatacenter)
		p.path = inventory.Path(folders[0]) + "/" + vsphere.Escape(want.Name)
		if slices.ContainsFunc(inventory.All(vsphere.KindVM), func(vm *vsphere.Entity) bool {
			return vm.Parent == folders[0].Ref && vsphere.Spells(want.Name, vm.Name)
		}) {
			p.refuse("name", "is taken by %s, which does not have the uuid %s", p.path, want.UUID)
		}
	}
	return len(p.problems) == 0
}

// identify gives a new VM the uuid that it was looked for by, so that the next run finds it.
func (p *planner) identify(spec *types.VirtualMachineConfigSpec) {
	p.differ("state", stateAbsent, statePresent)
	p.differ("name", nil, p.want.Name)
	p.differ("folder", nil, p.seen.inventory.Path(p.site.folder))
	p.differ("resource_pool", nil, p.seen.inventory.Path(p.site.pool))
	p.differ("datastore", nil, p.site.datastore.Label())
	if p.want.UseInstanceUUID {
		spec.InstanceUuid = string(p.want.UUID)
	} else {
		spec.Uuid = string(p.want.UUID)
	}
}

func (p *planner) create() {
	want := p.want
	p.compareWith(&vsphere.VM{Config: &types.VirtualMachineConfigInfo{}}, blankVM)
	for _, needed := range []struct {
		option  string
		missing bool
	}{{"guest_id", want.GuestID == ""}, {"hardware.num_cpus", want.Hardware.NumCPUs == nil}, {"hardware.memory_mb", want.Hardware.MemoryMB == nil}} {
		if needed.missing {
			p.refuse(needed.option, "is needed to create a VM without a template")
		}
	}
	if want.SnapshotSrc != "" || want.LinkedClone || want.Convert != "" {
		p.warn("snapshot_src, linked_clone and convert have no effect without template.")
	}
	if want.describesGuest() {
		p.warn("A VM that is made without a template has no guest to customize, so customization and the addresses in networks have no effect.")
	}
	if !p.place() || !p.chooseHome() {
		return
	}
	p.configure()
	p.initialVersion()
	p.identify(&p.spec)
	p.spec.Name, p.spec.Files = want.Name, &types.VirtualMachineFileInfo{VmPathName: "[" + p.site.datastore.Label() + "]"}
	p.add(step{op: opCreate, request: &types.CreateVM_Task{
		This: p.site.folder.Ref, Config: p.spec, Pool: p.site.pool.Ref, Host: refOf(p.site.host),
	}})
}

func (p *planner) clone() {
	spec, ready := p.prepareClone()
	if !ready {
		return
	}
	// The upgrade comes after the clone, and other settings may depend on it. Only customization needs the NICs sooner.
	later := *p
	later.plan, later.devices = plan{}, slices.Clone(p.devices)
	later.upgrade()
	p.configure()
	if len(later.steps) > 0 {
		nics := *p
		nics.spec, nics.devices, nics.unclaimed = types.VirtualMachineConfigSpec{}, slices.Clone(later.devices), nil
		nics.nics()
		if len(p.unclaimed) > len(nics.unclaimed) {
			later.add(step{op: opReconfig})
		}
		p.spec = nics.spec
	}
	if later.needs.versions != nil {
		p.needs.versions = later.needs.versions
	}
	p.problems = append(p.problems, later.problems...)
	// A template cannot be edited, so a clone that may need a second pass becomes one afterwards.
	untouched := len(p.unclaimed) == 0 && len(later.steps) == 0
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
	p.steps = append(p.steps, later.steps...)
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

// chooseSource reports whether the template has been found and read.
func (p *planner) chooseSource() bool {
	if source := p.seen.source; source != nil {
		if source.Config == nil {
			p.refuse("template", "%s cannot be cloned: it is %s", p.want.Template, connectionWords(source))
		}
		return source.Config != nil
	}
	inventory := p.seen.inventory
	sources := named(inventory, inventory.All(vsphere.KindVM), p.want.Template)
	sources = prefer(sources, func(vm *vsphere.Entity) bool {
		return inventory.Enclosing(vm, vsphere.KindDatacenter) == p.site.datacenter
	})
	switch byUUID := p.seen.sourcesByUUID; {
	case len(byUUID) == 1:
		p.needs.source = &byUUID[0]
	case len(byUUID) > 1:
		p.refuse("template", "%s is the UUID of %d VMs; give a path instead", p.want.Template, len(byUUID))
	case len(sources) == 0:
		p.refuse("template", "%s does not exist", p.want.Template)
	case len(sources) > 1:
		p.refuse("template", "could be any of %s; give its path", listed(sources, inventory.Path))
	default:
		p.needs.source = &sources[0].Ref
	}
	return false
}

func (p *planner) chooseSnapshot() *vsphere.Ref {
	if p.want.SnapshotSrc == "" {
		return nil
	}
	all := snapshotsOf(p.seen.source)
	matches := keep(all, func(snapshot types.VirtualMachineSnapshotTree) bool {
		return vsphere.Spells(p.want.SnapshotSrc, snapshot.Name)
	})
	if len(matches) == 1 {
		return &matches[0].Snapshot
	}
	names := make([]string, len(all))
	for i, snapshot := range all {
		names[i] = vsphere.Unescape(snapshot.Name)
	}
	p.refuse("snapshot_src", "%s must name one snapshot of %s, but names %d of [%s]", p.want.SnapshotSrc, p.want.Template, len(matches), strings.Join(names, ", "))
	return nil
}
