package vcenterfolder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// place is how much of the wanted path exists.
type place struct {
	inv *inventory.Inventory
	// deepest is the last folder of the path that exists, and missing has the stored names below it.
	deepest *inventory.Entity
	missing []string
	// ofParent is how many of those names are part of parent_folder, which the task does not make. noParent says so.
	ofParent int
	noParent error
	// warnings say why nothing is removed, and contents is nil unless something is.
	warnings []string
	contents folderContents
}

// locate follows the options' path through the folders that have been read.
func locate(want *options, inv *inventory.Inventory) (place, error) {
	datacenter, err := inv.Pick(inventory.Sought{Kind: vsphere.KindDatacenter, Name: want.Datacenter})
	if err != nil {
		return place{}, err
	}
	tree := tree{inv, inv.All(vsphere.KindFolder)}
	top := tree.child(datacenter, want.FolderType)
	if top == nil {
		return place{}, fmt.Errorf("folder_type is %s, and this user cannot see that folder of %s%s",
			want.FolderType, datacenter.Label(), inv.Unreadable(vsphere.KindFolder))
	}
	parents, names := split(want.ParentFolder), split(want.FolderName)
	if len(parents) > 0 {
		parents = tree.belowTop(top, parents)
	} else if below := tree.belowTop(top, names); len(below) > 0 {
		names = below
	} else if len(names) > 1 {
		return place{}, fmt.Errorf("folder_name %s is the datacenter's own top folder", want.FolderName)
	}
	at := tree.descend(top, parents)
	if len(at.missing) > 0 {
		return tree.withoutParent(want, at, names), nil
	}
	// community.vmware makes one folder of a name that has slashes.
	if whole := tree.child(at.deepest, want.FolderName); whole != nil {
		return place{inv: inv, deepest: whole}, nil
	}
	at = tree.descend(at.deepest, names)
	if broken := cmp.Or(inv.Broken(vsphere.KindFolder)...); broken != nil && len(at.missing) > 0 {
		return at, fmt.Errorf("cannot tell whether %s exists: %w", want.FolderName, broken)
	}
	if len(at.missing) > 0 && want.isBareName() && want.State == stateAbsent {
		at.warnings = tree.mentionNamesakes(at)
	}
	return at, nil
}

type tree struct {
	inv     *inventory.Inventory
	folders []*inventory.Entity
}

func (t tree) children(parent *inventory.Entity) []*inventory.Entity {
	return lists.Keep(t.folders, func(folder *inventory.Entity) bool { return folder.Parent == parent.Ref })
}

func (t tree) child(parent *inventory.Entity, typed string) *inventory.Entity {
	return lists.First(t.children(parent), func(folder *inventory.Entity) bool { return folder.Label() == vsphere.Unescape(typed) })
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
	at := place{inv: t.inv, deepest: from}
	for _, name := range names {
		if next := t.child(at.deepest, name); next != nil && len(at.missing) == 0 {
			at.deepest = next
		} else {
			at.missing = append(at.missing, storedName(name))
		}
	}
	return at
}

// withoutParent completes the place of a parent_folder that does not exist.
func (t tree) withoutParent(want *options, at place, names []string) place {
	at.ofParent, at.missing = len(at.missing), append(at.missing, lists.Map(names, storedName)...)
	others := fmt.Sprintf("the folders in %s are %s", t.inv.Path(at.deepest), inventory.Listed(t.children(at.deepest), (*inventory.Entity).Label))
	if want.State == stateAbsent {
		at.warnings = []string{fmt.Sprintf("parent_folder %s does not exist, so nothing is removed; %s.", want.ParentFolder, others)}
	} else {
		at.noParent = fmt.Errorf("parent_folder %s does not exist; %s%s. To make it too, give the whole path as folder_name",
			want.ParentFolder, others, t.inv.Unreadable(vsphere.KindFolder))
	}
	return at
}

// mentionNamesakes is for a bare name that is not at the top. community.vmware would remove a deeper folder of that name.
func (t tree) mentionNamesakes(at place) (warnings []string) {
	top, name := t.inv.Path(at.deepest), at.missing[0]
	namesakes := lists.Keep(t.folders, func(folder *inventory.Entity) bool {
		return folder.Label() == vsphere.Unescape(name) && strings.HasPrefix(t.inv.Path(folder), top+"/")
	})
	if len(namesakes) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s has no folder %s, so nothing is removed. To remove %s, give its path.",
		top, name, inventory.Listed(namesakes, t.inv.Path))}
}
