package guest

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// This file words why something was not found. Each function gives a clause to append to a message, or "".

// mostHints bounds the near names and the faults in one message.
const mostHints = 3

// nearNames picks the names that typed may be a slip for, nearest first, and then those that contain it.
func nearNames(typed string, names []string) (near []string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for len(near) < mostHints {
		name := ansible.Misspelt(typed, names)
		if name == "" {
			break
		}
		near, names = append(near, name), keep(names, func(other string) bool { return other != name })
	}
	near = append(near, keep(names, func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(typed)) })...)
	return near[:min(len(near), mostHints)]
}

func nearClause(near []string) string {
	switch len(near) {
	case 0:
		return ""
	case 1:
		return "; the nearest is " + near[0]
	}
	return "; the nearest are " + phrase.List(near)
}

func lastSegment(path string) string {
	return path[strings.LastIndex(strings.TrimRight(path, "/"), "/")+1:]
}

// nearFolders names the folders whose name is like the end of the folder option.
func (id *Identity) nearFolders(inventory *vsphere.Inventory) string {
	if ending := id.foldersByTail(inventory); len(ending) == 1 && id.FolderMatch != matchTail {
		return fmt.Sprintf("; %s ends in it, so give that path, or folder_match: tail", inventory.Path(ending[0]))
	}
	folders := id.vmFolders(inventory)
	var names, paths []string
	for _, folder := range folders {
		names = append(names, folder.Label())
	}
	for _, name := range nearNames(strings.TrimRight(lastSegment(valueOr(id.Folder, "")), "/"), names) {
		for _, folder := range keep(folders, func(folder *vsphere.Entity) bool { return folder.Label() == name }) {
			paths = append(paths, inventory.Path(folder))
		}
	}
	return nearClause(paths)
}

// namesakes are the VMs that have the name, wherever they are.
func (id *Identity) namesakes(inventory *vsphere.Inventory) []*vsphere.Entity {
	return keep(inventory.All(vsphere.KindVM), func(vm *vsphere.Entity) bool { return vsphere.Spells(id.Name, vm.Name) })
}

// elsewhere names the VMs that have the name but lie outside the folder or the datacenter.
func (id *Identity) elsewhere(seen *observed) string {
	if others := id.namesakes(seen.inventory); id.byName() && len(others) > 0 {
		return "; outside the given folder or datacenter there is " + listed(others, seen.inventory.Path)
	}
	return ""
}

// perhapsMeant says which VM the user may have meant.
func (id *Identity) perhapsMeant(seen *observed) string {
	if clause := id.elsewhere(seen); clause != "" || !id.byName() {
		return clause
	}
	return nearClause(nearNames(id.Name, seen.vmNames)) + unreadable(seen.inventory, vsphere.KindVM)
}

// unreadable names what keeps this user from reading objects of those kinds, one of which may be the one sought.
func unreadable(inventory *vsphere.Inventory, kinds ...string) string {
	var faults []string
	for _, err := range slices.Concat(inventory.Broken(kinds...), inventory.Nameless(kinds...)) {
		if !slices.Contains(faults, err.Error()) {
			faults = append(faults, err.Error())
		}
	}
	if len(faults) == 0 {
		return ""
	}
	return "; it may be one that could not be read: " + phrase.Abridge(faults, "; ", mostHints)
}

// because gives the reason that an object, or a property of it, could not be read.
func because(inventory *vsphere.Inventory, ref *vsphere.Ref) string {
	if err := inventory.Unread(ref); err != nil {
		return ": " + err.Error()
	}
	return ""
}

// warnOfMissingVM tells of a task that succeeds only because it found no VM. Removing one that is gone is routine,
// so that is told only if a VM elsewhere has the name, or has it but for letter case or spaces.
func (j *job) warnOfMissingVM() {
	want, seen := j.want, j.seen
	if want.State != stateAbsent {
		j.run.Warn("There is no VM %s, so state %s does nothing%s.", want.label(), want.State, want.perhapsMeant(seen))
		return
	}
	clause := want.elsewhere(seen)
	if clause == "" && want.byName() {
		clause = nearClause(keep(seen.vmNames, func(name string) bool {
			return name != want.Name && strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want.Name))
		}))
	}
	if clause != "" {
		j.run.Warn("There is no VM %s, so nothing is removed%s.", want.label(), clause)
	}
}
