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
	inv     *inventory.Inventory
	folders []*inventory.Entity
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
	at := place{inv: inv, folders: inv.All(vsphere.KindFolder), deepest: datacenter}
	if at.deepest = at.child(want.FolderType); at.deepest == nil {
		return at, fmt.Errorf("folder_type is %s, and this user cannot see that folder of %s%s",
			want.FolderType, datacenter.Label(), inv.Unreadable(vsphere.KindFolder))
	}
	parents, names := split(want.ParentFolder), split(want.FolderName)
	if len(parents) > 0 {
		at.descend(at.belowTop(parents))
	} else if below := at.belowTop(names); len(below) > 0 {
		names = below
	} else if len(names) > 1 {
		return at, fmt.Errorf("folder_name %s is the datacenter's own top folder", want.FolderName)
	}
	// community.vmware makes one folder of a name that has slashes.
	if at.ofParent = len(at.missing); at.ofParent == 0 && at.child(want.FolderName) != nil {
		names = []string{want.FolderName}
	}
	at.descend(names)
	switch broken := cmp.Or(inv.Broken(vsphere.KindFolder)...); {
	case len(at.missing) == 0:
	case at.ofParent > 0:
		at.explainMissingParent(want)
	case broken != nil:
		return at, fmt.Errorf("cannot tell whether %s exists: %w", want.FolderName, broken)
	case want.State == stateAbsent && want.ParentFolder == "" && !strings.Contains(want.FolderName, "/"):
		at.mentionNamesakes()
	}
	return at, nil
}

// children are the folders in the deepest one.
func (at *place) children() []*inventory.Entity {
	return lists.Keep(at.folders, func(folder *inventory.Entity) bool { return folder.Parent == at.deepest.Ref })
}

func (at *place) child(typed string) *inventory.Entity {
	return lists.First(at.children(), func(folder *inventory.Entity) bool { return folder.Label() == vsphere.Unescape(typed) })
}

// belowTop drops the start of a path that is written as /DC/vm/shop or vm/shop, unless that start names a folder below the top.
func (at *place) belowTop(names []string) []string {
	for prefix := at.inv.Segments(at.deepest); len(prefix) > 0; prefix = prefix[1:] {
		if len(names) >= len(prefix) && slices.EqualFunc(names[:len(prefix)], prefix, vsphere.SameName) && at.child(names[0]) == nil {
			return names[len(prefix):]
		}
	}
	return names
}

func (at *place) descend(names []string) {
	for _, name := range names {
		if next := at.child(name); next != nil && len(at.missing) == 0 {
			at.deepest = next
		} else {
			at.missing = append(at.missing, storedName(name))
		}
	}
}

func (at *place) explainMissingParent(want *options) {
	others := fmt.Sprintf("the folders in %s are %s", at.inv.Path(at.deepest), inventory.Listed(at.children(), (*inventory.Entity).Label))
	if want.State == stateAbsent {
		at.warnings = []string{fmt.Sprintf("parent_folder %s does not exist, so nothing is removed; %s.", want.ParentFolder, others)}
	} else {
		at.noParent = fmt.Errorf("parent_folder %s does not exist; %s%s. To make it too, give the whole path as folder_name",
			want.ParentFolder, others, at.inv.Unreadable(vsphere.KindFolder))
	}
}

// mentionNamesakes is for a bare name that is not at the top. community.vmware would remove a deeper folder of that name.
func (at *place) mentionNamesakes() {
	namesakes := lists.Keep(at.folders, func(folder *inventory.Entity) bool {
		return folder.Label() == vsphere.Unescape(at.missing[0]) && at.inv.IsBelow(folder, at.deepest)
	})
	if len(namesakes) > 0 {
		at.warnings = []string{fmt.Sprintf("%s has no folder %s, so nothing is removed. To remove %s, give its path.",
			at.inv.Path(at.deepest), at.missing[0], inventory.Listed(namesakes, at.inv.Path))}
	}
}
