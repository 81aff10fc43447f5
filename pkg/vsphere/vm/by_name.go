package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/vmread"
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
	switch broken := f.broken(); {
	case chosen == nil && broken != nil:
		return fmt.Errorf("cannot tell whether %s exists: %w", f.id.Name, broken)
	case chosen == nil:
		return nil
	case broken != nil:
		f.search.Warn("Another VM may have the name %s too: %v.", f.id.Name, broken)
	}
	f.VM, err = vmread.One(ctx, f.session, f.Inventory, chosen.Ref)
	return f.unlessGone(err, chosen.Ref)
}

// broken says what the server failed to read of the objects among which a VM of the name could hide, or is nil.
func (f *finder) broken() error {
	return cmp.Or(f.Inventory.Broken(vsphere.KindVM, vsphere.KindVApp, vsphere.KindFolder, vsphere.KindDatacenter)...)
}

// chooseByName picks the VM from a scanned inventory, or returns nil.
func (f *finder) chooseByName() (*inventory.Entity, error) {
	id, inv := f.id, f.Inventory
	folder, folders := optional.ValueOr(id.Folder, ""), id.folders(inv)
	if len(folders) > 1 && id.FolderMatch == matchTail && !id.namesWholePath(inv, folders[0]) {
		return nil, fmt.Errorf("the folder %s could be any of %s; give more of its path", folder, inventory.Listed(folders, inv.Path))
	}
	namesakes := id.inDatacenter(inv, id.namesakes(inv))
	if direct := lists.Keep(namesakes, f.isInPlace()); len(direct) > 0 {
		return id.choose(inv, lists.Prefer(direct, id.inFolder(inv)))
	}
	ending := id.foldersByTail(inv)
	inTail := lists.Keep(namesakes, func(vm *inventory.Entity) bool { return len(ending) == 1 && vm.Parent == ending[0].Ref })
	below := lists.Keep(namesakes, func(vm *inventory.Entity) bool { return isBelow(inv, vm, folders) })
	switch {
	case len(below) == 1 && f.folderIsPlaceholder(below[0]) && f.broken() == nil:
		f.Loose = fmt.Errorf("%s is not directly in the folder %s, and the task would destroy data. Leave folder out, or give folder: %s",
			inv.Path(below[0]), folder, inv.Path(inv.Parent(below[0])))
		return below[0], nil
	case id.FolderMatch != matchExact && len(below) > 0 && f.search.NeverCreates:
		return f.chooseToRead(below, "which is below it", "")
	case id.FolderMatch != matchExact && len(below) > 0:
		return f.chooseToRead(below, "which is below it", id.orFolderMatch("exact to make another"))
	case id.FolderMatch != matchExact && len(folders) == 0 && len(inTail) > 0:
		return f.chooseToRead(inTail, "whose folder's path only ends in that", id.orFolderMatch(matchTail))
	case folder != "" && len(folders) == 0 && !f.search.Also.Compute:
		f.search.Warn("The folder %s does not exist%s.", folder, id.nearFolders(inv))
	}
	return nil, nil
}

// folderIsPlaceholder reports whether the folder option is the top folder of the VM's datacenter, and stands for any
// folder there. community.vmware demands a folder beside a name, so roles give that one.
func (f *finder) folderIsPlaceholder(vm *inventory.Entity) bool {
	tops := lists.Keep(f.id.folders(f.Inventory), func(folder *inventory.Entity) bool { return isTop(f.Inventory, folder) })
	return f.search.NeverCreates && f.id.FolderMatch != matchExact && isBelow(f.Inventory, vm, tops)
}

// chooseToRead picks a VM that is only near the given folder. It is probably the one meant, which is enough to read
// it and not enough to change it.
func (f *finder) chooseToRead(vms []*inventory.Entity, how, otherAdvice string) (*inventory.Entity, error) {
	chosen, err := f.id.choose(f.Inventory, vms)
	if err != nil {
		return nil, err
	}
	name, folder, path := f.id.Name, *f.id.Folder, f.Inventory.Path(chosen)
	f.search.Warn("The folder %s has no VM named %s, so this task can only read %s, %s.", folder, name, path, how)
	f.ReadOnly = fmt.Errorf("there is no VM named %s in the folder %s, and %s, %s, is not changed. "+
		"Give its folder if it is the one meant%s", name, folder, path, how, otherAdvice)
	return chosen, nil
}

// isInPlace tests whether a VM lies directly in the given folder, or in the one vApp that resource_pool names.
func (f *finder) isInPlace() func(*inventory.Entity) bool {
	inv := f.Inventory
	inFolder, folders := f.id.inFolder(inv), f.id.folders(inv)
	vApps := inv.Named(f.id.inDatacenter(inv, inv.All(vsphere.KindVApp)), f.search.Pool)
	vApps = lists.Prefer(vApps, func(vApp *inventory.Entity) bool { return slices.Contains(folders, inv.Get(&vApp.Folder)) })
	return func(vm *inventory.Entity) bool { return inFolder(vm) || len(vApps) == 1 && vm.Parent == vApps[0].Ref }
}

func isBelow(inv *inventory.Inventory, vm *inventory.Entity, folders []*inventory.Entity) bool {
	return slices.ContainsFunc(folders, func(folder *inventory.Entity) bool {
		return strings.HasPrefix(inv.Path(vm), inv.Path(folder)+"/")
	})
}

func (f *finder) findByPath(ctx context.Context, path string) error {
	ref, err := inventory.AtPath(ctx, f.session, path)
	if err != nil || ref == nil || ref.Type != vsphere.KindVM {
		return err
	}
	inv := f.Inventory
	vm, err := vmread.One(ctx, f.session, inv, *ref)
	// vCenter ignores letter case in a path, and a name does not.
	if err == nil && slices.ContainsFunc(f.id.inDatacenter(inv, f.id.namesakes(inv)), f.id.inFolder(inv)) {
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

// IsInFolder reports whether the VM that was found lies directly in the given folder, if one is given.
func (f *Found) IsInFolder() bool {
	return f.Identity.inFolder(f.Inventory)(f.Inventory.Get(&f.VM.Self))
}

// inFolder tests whether a VM lies directly in the given folder, if one is given.
func (id *Identity) inFolder(inv *inventory.Inventory) func(*inventory.Entity) bool {
	folders := id.folders(inv)
	return func(vm *inventory.Entity) bool {
		return optional.ValueOr(id.Folder, "") == "" || slices.Contains(folders, inv.Parent(vm))
	}
}
