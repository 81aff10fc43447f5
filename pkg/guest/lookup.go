package guest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/vsphere"
)

// finder looks for one VM, and gathers what it reads on the way.
type finder struct {
	client *vsphere.Client
	id     *Identity
	seen   *observed
	warn   func(format string, args ...any)
	// also widens the one walk of the inventory to what a new VM needs.
	also vsphere.Scan
}

// find sets seen.vm, or leaves it nil if there is no such VM.
func (f *finder) find(ctx context.Context) error {
	if !f.id.byName() {
		return f.findByID(ctx)
	}
	// A standalone host lets two VMs in a folder share a name, which only a walk would notice.
	if path := f.id.likelyPath(); path != "" && f.seen.vcenter {
		if err := f.findByPath(ctx, path); err != nil || f.seen.vm != nil {
			return err
		}
	}
	if err := f.scan(ctx); err != nil {
		return err
	}
	if valueOr(f.id.Folder, "") != "" && len(f.id.folders(f.seen.inventory)) == 0 && !f.also.Compute {
		f.warn("The folder %s does not exist.", *f.id.Folder)
	}
	matches, below := f.id.matches(f.seen.inventory)
	if len(matches) == 0 {
		return nil
	}
	chosen, err := f.id.choose(f.seen.inventory, matches)
	if err != nil {
		return err
	}
	if below {
		f.seen.belowFolder = true
		f.warn("There is no VM named %s in the folder %s, but there is %s. Correct folder, or set folder_match to exact.",
			f.id.Name, *f.id.Folder, f.seen.inventory.Path(chosen))
	}
	f.seen.vm, err = f.client.ReadVM(ctx, f.seen.inventory, chosen.Ref)
	return f.unlessGone(err, chosen.Ref)
}

func (f *finder) findByPath(ctx context.Context, path string) error {
	ref, err := f.client.FindByPath(ctx, path)
	if err != nil || ref == nil || ref.Type != vsphere.KindVM {
		return err
	}
	vm, err := f.client.ReadVM(ctx, f.seen.inventory, *ref)
	if matches, below := f.id.matches(f.seen.inventory); err == nil && len(matches) == 1 && !below {
		f.seen.vm = vm
	}
	return f.unlessGone(err, *ref)
}

// unlessGone treats a VM that was removed between two requests as missing.
func (f *finder) unlessGone(err error, ref vsphere.Ref) error {
	if vsphere.IsGone(err) {
		delete(f.seen.inventory.Entities, ref)
		return nil
	}
	return err
}

func (f *finder) findByID(ctx context.Context) (err error) {
	inventory := f.seen.inventory
	refs := []vsphere.Ref{{Type: vsphere.KindVM, Value: f.id.MOID}}
	if f.id.UUID != "" {
		if refs, err = f.client.FindByUUID(ctx, string(f.id.UUID), f.id.UseInstanceUUID); err != nil {
			return err
		}
	}
	var vms []*vsphere.VM
	if len(refs) > 0 {
		if vms, err = f.client.Read(ctx, inventory, vsphere.Query{VMs: refs}); err != nil && !vsphere.IsGone(err) {
			return err
		}
	}
	all := inventory.All(vsphere.KindVM)
	matches := f.id.inDatacenter(inventory, all)
	if len(matches) == 0 || len(vms) == 0 {
		if f.seen.outside = len(vms) > 0; f.seen.outside {
			f.warn("The VM %s is %s, outside the datacenter %s.", f.id.label(), listed(all, inventory.Path), f.id.Datacenter)
		}
		return f.scan(ctx)
	}
	inFolder := f.id.inFolder(inventory)
	chosen, err := f.id.choose(inventory, prefer(matches, inFolder))
	if err != nil {
		return err
	}
	if !inFolder(chosen) {
		f.warn("The VM %s is %s. It is not in the folder %s, and is not moved there.", f.id.label(), inventory.Path(chosen), *f.id.Folder)
	}
	f.seen.vm = vms[slices.IndexFunc(vms, func(vm *vsphere.VM) bool { return vm.Self == chosen.Ref })]
	return nil
}

func (f *finder) scan(ctx context.Context) error {
	inventory := f.seen.inventory
	err := f.client.Scan(ctx, inventory, vsphere.Scan{Compute: f.also.Compute, KeepVM: func(name string) bool {
		return vsphere.Spells(f.id.Name, name) || f.also.KeepVM != nil && f.also.KeepVM(name)
	}})
	if err != nil {
		return err
	}
	f.seen.computeRead = f.also.Compute
	if f.id.Datacenter != "" && len(f.id.datacenters(inventory)) == 0 {
		return fmt.Errorf("there is no datacenter named %s; this user sees %s",
			f.id.Datacenter, listed(inventory.All(vsphere.KindDatacenter), (*vsphere.Entity).Label))
	}
	return nil
}

// inFolder tests whether a VM lies directly in the given folder, if one is given.
func (id *Identity) inFolder(inventory *vsphere.Inventory) func(*vsphere.Entity) bool {
	folders := id.folders(inventory)
	return func(vm *vsphere.Entity) bool {
		return valueOr(id.Folder, "") == "" || slices.Contains(folders, inventory.Parent(vm))
	}
}

// matches lists the VMs of that name in the folder, or failing those, the ones below it.
func (id *Identity) matches(inventory *vsphere.Inventory) (vms []*vsphere.Entity, below bool) {
	vms = keep(id.inDatacenter(inventory, inventory.All(vsphere.KindVM)), func(vm *vsphere.Entity) bool {
		return vsphere.Spells(id.Name, vm.Name)
	})
	if direct := keep(vms, id.inFolder(inventory)); len(direct) > 0 || id.FolderMatch == "exact" {
		return direct, false
	}
	folders := id.folders(inventory)
	return keep(vms, func(vm *vsphere.Entity) bool {
		return slices.ContainsFunc(folders, func(folder *vsphere.Entity) bool {
			return strings.HasPrefix(inventory.Path(vm), inventory.Path(folder)+"/")
		})
	}), true
}

func (id *Identity) choose(inventory *vsphere.Inventory, matches []*vsphere.Entity) (*vsphere.Entity, error) {
	switch {
	case len(matches) == 1 || id.byName() && id.NameMatch == "first":
		return matches[0], nil
	case id.byName() && id.NameMatch == "last":
		return matches[len(matches)-1], nil
	}
	paths := listed(matches, func(vm *vsphere.Entity) string { return inventory.Path(vm) + " (" + vm.Ref.Value + ")" })
	return nil, fmt.Errorf("%d VMs match %s: %s. Say which with folder, datacenter or moid", len(matches), id.label(), paths)
}
