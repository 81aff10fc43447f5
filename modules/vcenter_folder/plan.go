package vcenterfolder

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// place is how much of the wanted path exists.
type place struct {
	// deepest is the last folder of the path that exists, and missing has the stored names below it.
	deepest *inventory.Entity
	missing []string
	// ofParent is how many of those names are part of parent_folder, which the task does not make.
	ofParent int
}

// locate follows the options' path through the folders that have been read. The place holds only if the set has
// no problems, or if a part of parent_folder is missing.
func locate(want *options, inv *inventory.Inventory) (at place, set change.Set) {
	datacenter, err := inv.Datacenter(want.Datacenter)
	if err != nil {
		set.Refuse("datacenter", "%v", err)
		return at, set
	}
	tree := tree{inv, inv.All(vsphere.KindFolder)}
	top := tree.child(datacenter, want.FolderType)
	if top == nil {
		set.Refuse("folder_type", "is %s, and this user cannot see that folder of %s%s", want.FolderType, datacenter.Label(), inv.Unreadable(vsphere.KindFolder))
		return at, set
	}
	parents, names := split(want.ParentFolder), split(want.FolderName)
	if len(parents) > 0 {
		parents = tree.belowTop(top, parents)
	} else if below := tree.belowTop(top, names); len(below) > 0 {
		names = below
	} else if len(names) > 1 {
		set.Refuse("folder_name", "%s is the datacenter's own top folder", want.FolderName)
		return at, set
	}
	at = tree.descend(top, parents)
	if len(at.missing) > 0 {
		return place{at.deepest, slices.Concat(at.missing, storedNames(names)), len(at.missing)}, tree.missingParent(want, at)
	}
	// community.vmware makes one folder of a name that has slashes.
	if whole := tree.child(at.deepest, want.FolderName); whole != nil {
		return place{deepest: whole}, set
	}
	at = tree.descend(at.deepest, names)
	if broken := cmp.Or(inv.Broken(vsphere.KindFolder)...); broken != nil && len(at.missing) > 0 {
		set.Refuse("", "cannot tell whether %s exists: %v", want.FolderName, broken)
	}
	if len(at.missing) > 0 && want.isBareName() && want.State == stateAbsent {
		set.Include(tree.mentionNamesakes(at))
	}
	return at, set
}

type tree struct {
	inv     *inventory.Inventory
	folders []*inventory.Entity
}

func (t tree) children(parent *inventory.Entity) []*inventory.Entity {
	return lists.Keep(t.folders, func(folder *inventory.Entity) bool { return folder.Parent == parent.Ref })
}

func (t tree) child(parent *inventory.Entity, typed string) *inventory.Entity {
	for _, folder := range t.children(parent) {
		if folder.Label() == vsphere.Unescape(typed) {
			return folder
		}
	}
	return nil
}

// belowTop drops the start of a path that is written as /DC/vm/shop or vm/shop, unless that start names a folder below the top.
func (t tree) belowTop(top *inventory.Entity, names []string) []string {
	if t.child(top, names[0]) != nil {
		return names
	}
	for prefix := t.inv.Segments(top); len(prefix) > 0; prefix = prefix[1:] {
		if len(names) >= len(prefix) && slices.EqualFunc(names[:len(prefix)], prefix, vsphere.SameName) {
			return names[len(prefix):]
		}
	}
	return names
}

func (t tree) descend(from *inventory.Entity, names []string) place {
	at := place{deepest: from}
	for _, name := range names {
		if next := t.child(at.deepest, name); next != nil && len(at.missing) == 0 {
			at.deepest = next
		} else {
			at.missing = append(at.missing, storedName(name))
		}
	}
	return at
}

func (t tree) missingParent(want *options, at place) (set change.Set) {
	path, others := t.inv.Path(at.deepest), inventory.Listed(t.children(at.deepest), (*inventory.Entity).Label)
	if want.State == stateAbsent {
		set.Warn("parent_folder %s does not exist, so nothing is removed; the folders in %s are %s.", want.ParentFolder, path, others)
	} else {
		set.Refuse("parent_folder", "%s does not exist; the folders in %s are %s%s. To make it too, give the whole path as folder_name",
			want.ParentFolder, path, others, t.inv.Unreadable(vsphere.KindFolder))
	}
	return set
}

// mentionNamesakes is for a bare name that is not at the top. community.vmware would remove a deeper folder of that name.
func (t tree) mentionNamesakes(at place) (set change.Set) {
	top, name := t.inv.Path(at.deepest), at.missing[0]
	namesakes := lists.Keep(t.folders, func(folder *inventory.Entity) bool {
		return folder.Label() == vsphere.Unescape(name) && strings.HasPrefix(t.inv.Path(folder), top+"/")
	})
	if len(namesakes) > 0 {
		set.Warn("%s has no folder %s, so nothing is removed. To remove %s, give its path.", top, name, inventory.Listed(namesakes, t.inv.Path))
	}
	return set
}

// planRemoval lists all that goes with a folder, by path.
func planRemoval(want *options, inv *inventory.Inventory, folder *inventory.Entity, contents folderContents) (paths []string, set change.Set) {
	var held, running []string
	for ref := range contents {
		path := ref.Value
		if entity := inv.Get(&ref); entity != nil {
			path = inv.Path(entity)
		}
		paths = append(paths, path)
		if ref.Type != vsphere.KindFolder {
			held = append(held, path)
		}
		if contents[ref] {
			running = append(running, path)
		}
	}
	slices.Sort(paths)
	slices.Sort(held)
	slices.Sort(running)
	switch own := inv.Path(folder); {
	case len(held) > 0 && !want.Force:
		set.Refuse("", "%s is not removed, since it holds %s. Move that away, or give force: true to remove it from the inventory too", own, phrase.List(held))
	case len(running) > 0:
		set.Refuse("", "%s is not removed, since vSphere would stop half way at a VM that is running: %s", own, phrase.List(running))
	}
	return paths, set
}
