package vm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/pattern"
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

// OtherUUIDError says that a UUID fits no VM as the kind that it was given as, and fits one as the other kind.
type OtherUUIDError struct {
	uuid UUID
	path string
	// IsInstance says that it is the VM's instance UUID.
	IsInstance bool
}

func (e *OtherUUIDError) Error() string {
	return e.Advising(fmt.Sprint("use_instance_uuid: ", e.IsInstance))
}

// Advising is the message, with the setting that would find the VM.
func (e *OtherUUIDError) Advising(setting string) string {
	given, actual := "instance", "BIOS"
	if e.IsInstance {
		given, actual = actual, given
	}
	return fmt.Sprintf("no VM has the %s UUID %s, but it is the %s UUID of %s. If that VM is meant, set %s",
		given, e.uuid, actual, e.path, setting)
}

// WithUUID lists the VMs that have a UUID. No VM passes for missing because its UUID was read as the wrong kind.
func WithUUID(ctx context.Context, s *vsphere.Session, uuid UUID, instance bool) ([]vsphere.Ref, error) {
	refs, err := inventory.VMsByUUID(ctx, s, string(uuid), instance)
	if err != nil || len(refs) > 0 {
		return refs, err
	}
	others, err := inventory.VMsByUUID(ctx, s, string(uuid), !instance)
	if err != nil || len(others) == 0 {
		return nil, err
	}
	inv := inventory.New()
	switch other, err := vmread.One(ctx, s, inv, others[0]); {
	case vsphere.IsGone(err):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return nil, &OtherUUIDError{uuid, inv.Path(inv.Get(&other.Self)), !instance}
	}
}

// hostName matches the inventory plugin's default name for a VM.
var hostName = pattern.Lazy(`_[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// nameAgrees reports whether the name option is left out, is the VM's name, or is the inventory plugin's default
// name for the VM, NAME_UUID.
func nameAgrees(id *Identity, vm *vsphere.VM) bool {
	if id.Name == "" || vsphere.SameName(id.Name, vm.Name) {
		return true
	}
	return vm.Config != nil && vsphere.SameName(strings.TrimSuffix(id.Name, "_"+vm.Config.Uuid), vm.Name)
}

// AsksForRename reports whether name, beside uuid or moid, is a new name for the VM. A host name of the inventory
// plugin never is, even if it is out of date or another VM's.
func AsksForRename(id *Identity, vm *vsphere.VM) bool {
	return !ByName(id) && !nameAgrees(id, vm) && !hostName().MatchString(id.Name)
}

// checkName keeps a task from changing a VM that it found by uuid or moid, and calls by another name.
func (f *finder) checkName() {
	id := f.id
	if nameAgrees(id, f.VM) || f.search.Renames && AsksForRename(id, f.VM) {
		return
	}
	label, name, option := Label(id), vsphere.Unescape(f.VM.Name), "uuid"
	if id.MOID != "" {
		option = "moid"
	}
	f.search.Warn("The VM %s is named %s, and not %s. Beside uuid or moid, name does not choose the VM.", label, name, id.Name)
	f.ReadOnly = fmt.Errorf("the VM %s is named %s, and not %s, so it is not changed. Leave out name if %[2]s is meant, or %[4]s if %[3]s is",
		label, name, id.Name, option)
}
