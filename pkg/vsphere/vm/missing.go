package vm

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// orFolderMatch advises a value of folder_match. In a module that lacks the option, it is empty.
func (id *Identity) orFolderMatch(value string) string {
	if id.FolderMatch == "" {
		return ""
	}
	return ", or folder_match: " + value
}

// nearFolders names the folders whose name is like the end of the folder option.
func (id *Identity) nearFolders(inv *inventory.Inventory) string {
	if ending := id.foldersByTail(inv); len(ending) == 1 && id.FolderMatch != matchTail {
		return fmt.Sprintf("; %s ends in it, so give that path%s", inv.Path(ending[0]), id.orFolderMatch(matchTail))
	}
	folders := id.vmFolders(inv)
	names := lists.Map(folders, (*inventory.Entity).Label)
	var paths []string
	for _, name := range phrase.Near(strings.TrimRight(inventory.LastSegment(optional.ValueOr(id.Folder, "")), "/"), names) {
		named := lists.Keep(folders, func(folder *inventory.Entity) bool { return folder.Label() == name })
		paths = append(paths, lists.Map(named, inv.Path)...)
	}
	return phrase.Hint(paths).Clause()
}

// namesakes are the VMs that have the name, wherever they are.
func (id *Identity) namesakes(inv *inventory.Inventory) []*inventory.Entity {
	return lists.Keep(inv.All(vsphere.KindVM), func(vm *inventory.Entity) bool { return vsphere.SameName(id.Name, vm.Name) })
}

// Missing is the error of a task that needs the VM, when there is none.
func (f *Found) Missing() error {
	err := fmt.Errorf("the VM %s does not exist%s", Label(&f.Identity), f.perhapsMeant())
	if f.Outside {
		return err
	}
	return ansible.Missing(err)
}

// ExcuseMissing ends a task that writes nothing. In check mode it turns the error of a missing VM into a warning.
func ExcuseMissing(run *ansible.Run, err error) error {
	if run.CheckMode && ansible.IsMissing(err) {
		run.WarnUnvalidated(err)
		return nil
	}
	return err
}

// perhapsMeant says which VM the user may have meant, as a clause to append to a message, or "".
func (f *Found) perhapsMeant() string {
	if clause := f.elsewhere(); clause != "" || !ByName(&f.Identity) {
		return clause
	}
	return phrase.Near(f.Identity.Name, f.Names).Clause() + f.Inventory.Unreadable(vsphere.KindVM)
}

// NothingRemoved is the warning of a removal that found no VM. That is routine, so the warning is empty
// unless a VM elsewhere has the name, or has it but for letter case or spaces.
func (f *Found) NothingRemoved() string {
	id := &f.Identity
	clause := f.elsewhere()
	if clause == "" && ByName(id) {
		clause = phrase.Hint(lists.Keep(f.Names, func(name string) bool {
			return name != id.Name && strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(id.Name))
		})).Clause()
	}
	if clause == "" {
		return ""
	}
	return fmt.Sprintf("There is no VM %s, so nothing is removed%s.", Label(id), clause)
}

// elsewhere names the VMs that have the name but lie outside the folder or the datacenter.
func (f *Found) elsewhere() string {
	if others := f.Identity.namesakes(f.Inventory); ByName(&f.Identity) && len(others) > 0 {
		return "; outside the given folder or datacenter there is " + inventory.Listed(others, f.Inventory.Path)
	}
	return ""
}
