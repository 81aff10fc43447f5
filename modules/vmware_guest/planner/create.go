package planner

import (
	"cmp"
	"path"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/hardware"
	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
	"settle/pkg/vsphere/vm/power"
	"settle/pkg/vsphere/vm/settings"
)

// planCreation plans a new VM. A real run makes only the first write from it, and then plans again for the VM
// that it got, since a clone does not take every setting. The later writes are for check mode and the diff.
func planCreation(want *Options, seen *Observed) *Plan {
	place, path, set := placement.ChooseFolder(seen.Found)
	p := &Plan{Set: set, Target: change.Target{Server: seen.Server, Origin: change.Blank, Power: change.Off, Path: path, Placement: place}}
	switch {
	case len(p.Problems) > 0 && !ansible.IsMissing(p.Err()):
	case want.Template == "":
		p.create(want)
	default:
		p.clone(want, seen)
	}
	if len(p.Writes) == 0 {
		return p
	}
	if SendsUnshown(p.Writes...) && !p.Plans(change.OpReconfig) {
		// Such a value follows the clone once more, since nothing tells whether the clone took it.
		p.add(change.Set{Writes: []change.Write{{Op: change.OpReconfig}}})
	}
	p.add(settings.PlanCustomValues(want.CustomValues, p.Target))
	if clone, cloned := p.Writes[0].Request.(*types.CloneVM_Task); !cloned || !clone.Spec.Template {
		p.add(power.MarkAsTemplate(want.IsTemplate, p.Target))
	}
	p.startNewVM(want, seen)
	if want.waits() && want.Stops() {
		p.warnOfNoGuest()
	}
	if p.Target.Origin == change.Blank {
		// The blank VM's zeros stay out of the diff.
		for _, write := range p.Writes {
			for i := range write.Differences {
				write.Differences[i].Before = nil
			}
		}
	}
	return p
}

func (p *Plan) create(want *Options) {
	blank := &vsphere.VM{Config: &types.VirtualMachineConfigInfo{}}
	p.Target.VM, p.Target.Config = blank, blank.Config
	p.add(checkCreation(want))
	if p.Target.Placement.Folder == nil || !p.choosePool(want) || !p.chooseHome(want) {
		return
	}
	set, _ := configure(want, p.Target, nic.Options{Networks: want.Networks})
	set.Include(hardware.InitialVersion(want.Hardware.Version, p.Target))
	set.Include(identify(want, p.Target))
	place, spec := p.Target.Placement, takeSpec(&set)
	spec.Name, spec.Files = vsphere.Escape(want.Name), &types.VirtualMachineFileInfo{VmPathName: "[" + place.Datastore.Label() + "]"}
	var request any = &types.CreateVM_Task{This: place.Folder.Ref, Config: spec, Pool: place.Pool.Ref, Host: change.RefOf(place.Host)}
	if place.Pool.Is(vsphere.KindVApp) {
		// A vApp is its VMs' folder as well as their pool, and takes them by a call of its own.
		request = &types.CreateChildVM_Task{This: place.Pool.Ref, Config: spec, Host: change.RefOf(place.Host)}
	}
	set.Add(change.Write{Op: change.OpCreate, Request: request})
	p.Target.Path = pathOfNewVM(want.Name, p.Target)
	p.add(set)
}

// checkCreation names the options that a VM without a template needs, and those that do nothing for it.
func checkCreation(want *Options) (set change.Set) {
	for _, needed := range []struct {
		option  string
		missing bool
	}{{"guest_id", want.GuestID == ""}, {"hardware.num_cpus", want.Hardware.NumCPUs == nil}, {"hardware.memory_mb", want.Hardware.MemoryMB == nil}} {
		if needed.missing {
			set.Refuse(needed.option, "is needed to create a VM without a template")
		}
	}
	if want.SnapshotSrc != "" || want.LinkedClone || want.Convert != "" {
		set.Warn("snapshot_src, linked_clone and convert have no effect without template.")
	}
	if want.customizeOptions().DescribesGuest() {
		set.Warn("A VM that is made without a template has no guest to customize, so customization and the addresses in networks have no effect.")
	}
	return set
}

// choosePool and chooseHome settle parts of a new VM's placement, and report whether they could.
func (p *Plan) choosePool(want *Options) bool {
	return p.moveTo(placement.ChoosePool(want.placementOptions(), p.Target))
}

func (p *Plan) chooseHome(want *Options) bool {
	return p.moveTo(placement.ChooseHome(want.placementOptions(), p.Target))
}

func (p *Plan) moveTo(place change.Placement, set change.Set, chosen bool) bool {
	p.add(set)
	p.Target.Placement = place
	return chosen
}

// identify gives a new VM the uuid that it was looked for by, so that the next run finds it, and shows where it goes.
func identify(want *Options, target change.Target) (set change.Set) {
	place, inv := target.Placement, target.Inventory
	set.Differ("state", StateAbsent, StatePresent)
	set.Differ("name", nil, want.Name)
	set.Differ("folder", nil, inv.Path(place.Folder))
	set.Differ("resource_pool", nil, inv.Path(place.Pool))
	if place.Host != nil && target.VCenter {
		set.Differ("esxi_hostname", nil, place.Host.Label())
	}
	set.Differ("datastore", nil, place.Datastore.Label())
	if want.UseInstanceUUID {
		set.Spec.InstanceUuid = string(want.UUID)
	} else {
		set.Spec.Uuid = string(want.UUID)
	}
	return set
}

// pathOfNewVM knows that a VM in a vApp is in no folder.
func pathOfNewVM(name string, target change.Target) string {
	if pool := target.Placement.Pool; pool.Is(vsphere.KindVApp) {
		return target.Inventory.Path(pool) + "/" + vsphere.Escape(name)
	}
	return target.Path
}

// SendsUnshown reports whether one of the writes sends a value that vSphere never gives back, such as a vApp password.
func SendsUnshown(writes ...change.Write) bool {
	return slices.ContainsFunc(change.Removed(writes), change.IsNotShown)
}

// AssumeMissing lets check mode go on with a plan whose only problems are missing things. The writes that it adds
// have no request, since check mode sends none.
func (p *Plan) AssumeMissing(want *Options, seen *Observed) {
	missing := p.Problems
	p.Problems = nil
	if seen.VM == nil && len(p.Writes) == 0 {
		p.assumeNewVM(want)
	}
	for _, problem := range missing {
		op := change.OpReconfig
		switch option, _, _ := splitPath(problem.Option); {
		case option == change.OpCustomValues:
			op = change.OpCustomValues
		case seen.VM == nil || option == "resource_pool":
			// The write that makes or moves the VM is planned already.
			continue
		}
		if !p.Plans(op) {
			p.add(change.Set{Writes: []change.Write{{Op: op}}})
		}
	}
}

// assumeNewVM stands in for a creation whose plan stopped at a missing folder, source or pool.
func (p *Plan) assumeNewVM(want *Options) {
	folder := optional.ValueOr(want.Folder, "")
	var set change.Set
	set.Differ("state", StateAbsent, StatePresent)
	set.Differ("name", nil, want.Name)
	set.Differ("folder", nil, optional.OrNil(folder))
	set.Differ("template", nil, optional.OrNil(want.Template))
	op := change.OpClone
	if want.Template == "" {
		op = change.OpCreate
	}
	set.Add(change.Write{Op: op})
	if want.startsNewVM() {
		set.Differ(change.OpPower, nil, "poweredon")
		set.Add(change.Write{Op: change.OpPower})
	}
	p.Target.Path = cmp.Or(p.Target.Path, path.Join(folder, want.Name))
	p.add(set)
}
