package placement

import (
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// ChooseFolder gives the folder, the datacenter and the path for a VM that was not found. They hold only if the set has no problems.
func ChooseFolder(found vm.Found) (at change.Placement, path string, set change.Set) {
	id, inv := &found.Identity, found.Inventory
	folder, problem := vm.NewVMFolder(id, inv)
	switch {
	case found.Outside:
		set.Refuse("uuid", "belongs to a VM in another datacenter")
	case id.Name == "":
		set.Refuse("name", "is needed to create a VM, and none has the uuid %s", id.UUID)
	case id.Folder == nil && found.VCenter:
		set.Refuse("folder", "is needed to create %s, which does not exist", id.Name)
	case folder == nil && vm.FolderIsMissing(id, inv):
		set.RefuseMissing("folder", "%s", problem)
	case folder == nil:
		set.Refuse("folder", "%s", problem)
	default:
		at = change.Placement{Folder: folder, Datacenter: inv.Enclosing(folder, vsphere.KindDatacenter)}
		path = inv.Path(folder) + "/" + vsphere.Escape(id.Name)
		takesName := func(other *inventory.Entity) bool {
			return other.Parent == folder.Ref && vsphere.SameName(id.Name, other.Name)
		}
		if slices.ContainsFunc(inv.All(vsphere.KindVM), takesName) {
			set.Refuse("name", "is taken by %s, which does not have the uuid %s", path, id.UUID)
		}
	}
	return at, path, set
}
