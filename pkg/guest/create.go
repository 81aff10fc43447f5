package guest

import (
	"slices"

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
	case len(folders) == 0 && len(want.folders(inventory)) > 0:
		p.refuse("folder", "%s is a vApp; give it as resource_pool, with the folder that it is in", *want.Folder)
	case len(folders) == 0:
		p.refuse("folder", "%s does not exist in %s%s%s", valueOr(want.Folder, topFolder), listed(want.datacenters(inventory), (*vsphere.Entity).Label),
			want.nearFolders(inventory), unreadable(inventory, vsphere.KindFolder))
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
	if p.site.pool.Is(vsphere.KindVApp) {
		p.path = p.seen.inventory.Path(p.site.pool) + "/" + vsphere.Escape(p.want.Name)
	}
	p.differ("state", stateAbsent, statePresent)
	p.differ("name", nil, p.want.Name)
	p.differ("folder", nil, p.seen.inventory.Path(p.site.folder))
	p.differ("resource_pool", nil, p.seen.inventory.Path(p.site.pool))
	if p.site.host != nil && p.seen.vcenter {
		p.differ("esxi_hostname", nil, p.site.host.Label())
	}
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
	p.spec.Name, p.spec.Files = vsphere.Escape(want.Name), &types.VirtualMachineFileInfo{VmPathName: "[" + p.site.datastore.Label() + "]"}
	var request any = &types.CreateVM_Task{This: p.site.folder.Ref, Config: p.spec, Pool: p.site.pool.Ref, Host: refOf(p.site.host)}
	if p.site.pool.Is(vsphere.KindVApp) {
		// A vApp is its VMs' folder as well as their pool, and takes them by a call of its own.
		request = &types.CreateChildVM_Task{This: p.site.pool.Ref, Config: p.spec, Host: refOf(p.site.host)}
	}
	p.add(step{op: opCreate, request: request})
}
