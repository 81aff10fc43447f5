package guest

import (
	"cmp"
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
	// pool is the resource_pool option. If it names a vApp, the VM is in that vApp and not in a folder.
	pool string
	// removes says that the state is absent.
	removes bool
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
	chosen, err := f.chooseByName()
	if err != nil {
		return err
	}
	broken := cmp.Or(f.seen.inventory.Broken(vsphere.KindVM, vsphere.KindVApp, vsphere.KindFolder, vsphere.KindDatacenter)...)
	switch {
	case chosen == nil && broken != nil:
		return fmt.Errorf("cannot tell whether %s exists: %w", f.id.Name, broken)
	case chosen == nil:
		return nil
	case broken != nil:
		f.warn("Another VM may have the name %s too: %v.", f.id.Name, broken)
	}
	f.seen.vm, err = f.client.ReadVM(ctx, f.seen.inventory, chosen.Ref)
	return f.unlessGone(err, chosen.Ref)
}

// chooseByName picks the VM from a scanned inventory, or returns nil.
func (f *finder) chooseByName() (*vsphere.Entity, error) {
	id, inventory := f.id, f.seen.inventory
	folder, folders := valueOr(id.Folder, ""), id.folders(inventory)
	if len(folders) > 1 && id.FolderMatch == matchTail && !id.namesWholePath(inventory, folders[0]) {
		return nil, fmt.Errorf("the folder %s could be any of %s; give more of its path", folder, listed(folders, inventory.Path))
	}
	namesakes := id.inDatacenter(inventory, id.namesakes(inventory))
	if direct := keep(namesakes, f.isInPlace()); len(direct) > 0 {
		return id.choose(inventory, prefer(direct, id.inFolder(inventory)))
	}
	ending := id.foldersByTail(inventory)
	inTail := keep(namesakes, func(vm *vsphere.Entity) bool { return len(ending) == 1 && vm.Parent == ending[0].Ref })
	below := keep(namesakes, func(vm *vsphere.Entity) bool { return isBelow(inventory, vm, folders) })
	switch {
	case id.FolderMatch != matchExact && len(below) > 0:
		return f.chooseToRead(below, "which is below it", "folder_match: exact if it is not")
	case id.FolderMatch != matchExact && len(folders) == 0 && len(inTail) > 0 && !f.removes:
		return f.chooseToRead(inTail, "whose folder's path only ends in that", "folder_match: tail")
	case folder != "" && len(folders) == 0 && !f.also.Compute:
		f.warn("The folder %s does not exist%s.", folder, id.nearFolders(inventory))
	}
	return nil, nil
}

// chooseToRead picks a VM that is only near the given folder. It is probably the one meant, which is enough to read
// it and not enough to change it.
func (f *finder) chooseToRead(vms []*vsphere.Entity, how, otherwise string) (*vsphere.Entity, error) {
	chosen, err := f.id.choose(f.seen.inventory, vms)
	if err != nil {
		return nil, err
	}
	name, folder, path := f.id.Name, *f.id.Folder, f.seen.inventory.Path(chosen)
	advice := "Give its folder if it is the one meant, or " + otherwise
	f.warn("There is no VM named %s in the folder %s, but there is %s, %s. %s.", name, folder, path, how, advice)
	f.seen.readOnly = fmt.Errorf("there is no VM named %s in the folder %s, and %s, %s, is not changed. %s", name, folder, path, how, advice)
	return chosen, nil
}

// isInPlace tests whether a VM lies directly in the given folder, or in the one vApp that resource_pool names.
func (f *finder) isInPlace() func(*vsphere.Entity) bool {
	inventory := f.seen.inventory
	inFolder, folders := f.id.inFolder(inventory), f.id.folders(inventory)
	vApps := named(inventory, f.id.inDatacenter(inventory, inventory.All(vsphere.KindVApp)), f.pool)
	vApps = prefer(vApps, func(vApp *vsphere.Entity) bool { return slices.Contains(folders, inventory.Get(&vApp.Folder)) })
	return func(vm *vsphere.Entity) bool { return inFolder(vm) || len(vApps) == 1 && vm.Parent == vApps[0].Ref }
}

func isBelow(inventory *vsphere.Inventory, vm *vsphere.Entity, folders []*vsphere.Entity) bool {
	return slices.ContainsFunc(folders, func(folder *vsphere.Entity) bool {
		return strings.HasPrefix(inventory.Path(vm), inventory.Path(folder)+"/")
	})
}

func (f *finder) findByPath(ctx context.Context, path string) error {
	ref, err := f.client.FindByPath(ctx, path)
	if err != nil || ref == nil || ref.Type != vsphere.KindVM {
		return err
	}
	inventory := f.seen.inventory
	vm, err := f.client.ReadVM(ctx, inventory, *ref)
	// vCenter ignores letter case in a path, and a name does not.
	if err == nil && slices.ContainsFunc(f.id.inDatacenter(inventory, f.id.namesakes(inventory)), f.id.inFolder(inventory)) {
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

func (f *finder) scan(ctx context.Context) error {
	inventory := f.seen.inventory
	err := f.client.Scan(ctx, inventory, vsphere.Scan{Compute: f.also.Compute, KeepVM: func(name string) bool {
		if name == "" {
			return false
		}
		f.seen.vmNames = append(f.seen.vmNames, vsphere.Unescape(name))
		return vsphere.Spells(f.id.Name, name) || f.also.KeepVM != nil && f.also.KeepVM(name)
	}})
	if err != nil {
		return err
	}
	f.seen.computeRead = f.also.Compute
	if f.id.Datacenter != "" && len(f.id.datacenters(inventory)) == 0 {
		return fmt.Errorf("there is no datacenter named %s; this user sees %s%s",
			f.id.Datacenter, listed(inventory.All(vsphere.KindDatacenter), (*vsphere.Entity).Label), unreadable(inventory, vsphere.KindDatacenter))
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
