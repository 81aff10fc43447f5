package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
)

func (f *finder) findByName(ctx context.Context) error {
	// A standalone host lets two VMs in a folder share a name, which only a walk would notice.
	if path := f.id.likelyPath(); path != "" && f.VCenter {
		err := f.findByPath(ctx, path)
		if err != nil || f.VM != nil {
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
	broken := cmp.Or(f.Inventory.Broken(vsphere.KindVM, vsphere.KindVApp, vsphere.KindFolder, vsphere.KindDatacenter)...)
	switch {
	case chosen == nil && broken != nil:
		return fmt.Errorf("cannot tell whether %s exists: %w", f.id.Name, broken)
	case chosen == nil:
		return nil
	case broken != nil:
		f.search.Warn("Another VM may have the name %s too: %v.", f.id.Name, broken)
	}
	f.VM, err = f.client.ReadVM(ctx, f.Inventory, chosen.Ref)
	return f.unlessGone(err, chosen.Ref)
}

// chooseByName picks the VM from a scanned inventory, or returns nil.
func (f *finder) chooseByName() (*vsphere.Entity, error) {
	id, inventory := f.id, f.Inventory
	folder, folders := change.ValueOr(id.Folder, ""), id.folders(inventory)
	if len(folders) > 1 && id.FolderMatch == matchTail && !id.namesWholePath(inventory, folders[0]) {
		return nil, fmt.Errorf("the folder %s could be any of %s; give more of its path", folder, Listed(folders, inventory.Path))
	}
	namesakes := id.inDatacenter(inventory, id.namesakes(inventory))
	if direct := change.Keep(namesakes, f.isInPlace()); len(direct) > 0 {
		return id.choose(inventory, change.Prefer(direct, id.inFolder(inventory)))
	}
	ending := id.foldersByTail(inventory)
	inTail := change.Keep(namesakes, func(vm *vsphere.Entity) bool { return len(ending) == 1 && vm.Parent == ending[0].Ref })
	below := change.Keep(namesakes, func(vm *vsphere.Entity) bool { return isBelow(inventory, vm, folders) })
	switch {
	case id.FolderMatch != matchExact && len(below) > 0:
		return f.chooseToRead(below, "which is below it", "exact if it is not")
	case id.FolderMatch != matchExact && len(folders) == 0 && len(inTail) > 0:
		return f.chooseToRead(inTail, "whose folder's path only ends in that", matchTail)
	case folder != "" && len(folders) == 0 && !f.search.Also.Compute:
		f.search.Warn("The folder %s does not exist%s.", folder, id.nearFolders(inventory))
	}
	return nil, nil
}

// chooseToRead picks a VM that is only near the given folder. It is probably the one meant, which is enough to read
// it and not enough to change it.
func (f *finder) chooseToRead(vms []*vsphere.Entity, how, match string) (*vsphere.Entity, error) {
	chosen, err := f.id.choose(f.Inventory, vms)
	if err != nil {
		return nil, err
	}
	name, folder, path := f.id.Name, *f.id.Folder, f.Inventory.Path(chosen)
	advice := "Give its folder if it is the one meant" + f.id.orFolderMatch(match)
	f.search.Warn("There is no VM named %s in the folder %s, but there is %s, %s. %s.", name, folder, path, how, advice)
	f.ReadOnly = fmt.Errorf("there is no VM named %s in the folder %s, and %s, %s, is not changed. %s", name, folder, path, how, advice)
	return chosen, nil
}

// isInPlace tests whether a VM lies directly in the given folder, or in the one vApp that resource_pool names.
func (f *finder) isInPlace() func(*vsphere.Entity) bool {
	inventory := f.Inventory
	inFolder, folders := f.id.inFolder(inventory), f.id.folders(inventory)
	vApps := Named(inventory, f.id.inDatacenter(inventory, inventory.All(vsphere.KindVApp)), f.search.Pool)
	vApps = change.Prefer(vApps, func(vApp *vsphere.Entity) bool { return slices.Contains(folders, inventory.Get(&vApp.Folder)) })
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
	inventory := f.Inventory
	vm, err := f.client.ReadVM(ctx, inventory, *ref)
	// vCenter ignores letter case in a path, and a name does not.
	if err == nil && slices.ContainsFunc(f.id.inDatacenter(inventory, f.id.namesakes(inventory)), f.id.inFolder(inventory)) {
		f.VM = vm
	}
	return f.unlessGone(err, *ref)
}

// unlessGone treats a VM that was removed between two requests as missing.
func (f *finder) unlessGone(err error, ref vsphere.Ref) error {
	if vsphere.IsGone(err) {
		delete(f.Inventory.Entities, ref)
		return nil
	}
	return err
}

// inFolder tests whether a VM lies directly in the given folder, if one is given.
func (id *Identity) inFolder(inventory *vsphere.Inventory) func(*vsphere.Entity) bool {
	folders := id.folders(inventory)
	return func(vm *vsphere.Entity) bool {
		return change.ValueOr(id.Folder, "") == "" || slices.Contains(folders, inventory.Parent(vm))
	}
}
