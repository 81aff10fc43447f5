package vm

import (
	"context"
	"fmt"
	"slices"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/vmread"
)

// candidates lists the VMs that uuid and moid name, and says whether the two agree.
func (f *finder) candidates(ctx context.Context) (refs []vsphere.Ref, agree bool, err error) {
	byMOID := []vsphere.Ref{{Type: vsphere.KindVM, Value: f.id.MOID}}
	if f.id.UUID == "" {
		return byMOID, true, nil
	}
	refs, err = WithUUID(ctx, f.session, f.id.UUID, f.id.UseInstanceUUID)
	switch {
	case err != nil || f.id.MOID == "":
		return refs, true, err
	case slices.ContainsFunc(refs, func(ref vsphere.Ref) bool { return ref.Value == f.id.MOID }):
		return byMOID, true, nil
	case len(refs) == 0:
		return byMOID, false, nil
	}
	return refs, false, nil
}

func (f *finder) findByID(ctx context.Context) error {
	inv := f.Inventory
	refs, agree, err := f.candidates(ctx)
	if err != nil {
		return err
	}
	var vms []*vsphere.VM
	if len(refs) > 0 {
		vms, err = vmread.Many(ctx, f.session, inv, vmread.Query{VMs: refs})
		if err != nil && !vsphere.IsGone(err) {
			return err
		}
	}
	all := inv.All(vsphere.KindVM)
	if !agree && len(vms) > 0 {
		return fmt.Errorf("uuid %s and moid %s do not name the same VM; only one of them fits %s", f.id.UUID, f.id.MOID, inventory.Listed(all, inv.Path))
	}
	matches := f.id.inDatacenter(inv, all)
	if len(matches) == 0 || len(vms) == 0 {
		f.Outside = len(vms) > 0
		if f.Outside {
			f.search.Warn("The VM %s is %s, outside the datacenter %s.", Label(f.id), inventory.Listed(all, inv.Path), f.id.Datacenter)
		}
		return f.scan(ctx)
	}
	inFolder := f.isInPlace()
	chosen, err := f.id.choose(inv, lists.Prefer(matches, inFolder))
	if err != nil {
		return err
	}
	if !inFolder(chosen) && !f.folderIsPlaceholder(chosen) {
		f.search.Warn("The VM %s is %s. It is not in the folder %s, and is not moved there.", Label(f.id), inv.Path(chosen), *f.id.Folder)
	}
	f.VM = vms[slices.IndexFunc(vms, func(vm *vsphere.VM) bool { return vm.Self == chosen.Ref })]
	f.checkName()
	return nil
}
