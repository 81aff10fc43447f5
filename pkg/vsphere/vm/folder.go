package vm

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// topFolder is the fixed name of a datacenter's folder of VMs.
const topFolder = "vm"

// rankWithoutTop is that of the first of the spellings that name the datacenter and leave out its top folder.
const rankWithoutTop = 4

// datacenters are those that the search may cover.
func (id *Identity) datacenters(inv *inventory.Inventory) []*inventory.Entity {
	all := inv.All(vsphere.KindDatacenter)
	if id.Datacenter == "" {
		return all
	}
	return inv.Named(all, id.Datacenter)
}

// inDatacenter keeps the entities that lie in the given datacenter.
func (id *Identity) inDatacenter(inv *inventory.Inventory, entities []*inventory.Entity) []*inventory.Entity {
	datacenters := id.datacenters(inv)
	return lists.Keep(entities, func(entity *inventory.Entity) bool {
		return id.Datacenter == "" || slices.Contains(datacenters, inv.Enclosing(entity, vsphere.KindDatacenter))
	})
}

// folders are those that the folder option names: one, or without a datacenter one in each.
// The fullest reading that fits any folder wins, and a reading always takes whole segments from a fixed start.
func (id *Identity) folders(inv *inventory.Inventory) []*inventory.Entity {
	typed := optional.ValueOr(id.Folder, "")
	var best []*inventory.Entity
	bestRank := -1
	for _, folder := range id.vmFolders(inv) {
		rank := slices.IndexFunc(spellings(inv, folder), func(stored []string) bool { return inventory.Spells(typed, stored) })
		switch {
		case rank < 0:
		case bestRank < 0 || rank < bestRank:
			best, bestRank = []*inventory.Entity{folder}, rank
		case rank == bestRank:
			best = append(best, folder)
		}
	}
	lacksSegment := bestRank >= rankWithoutTop && !isTop(inv, best[0])
	if id.FolderMatch == matchTail && (len(best) == 0 || lacksSegment) {
		if ending := id.foldersByTail(inv); len(ending) > 0 {
			return ending
		}
	}
	return best
}

// namesWholePath reports whether the folder option is a way to write that folder, and not just the end of its path.
func (id *Identity) namesWholePath(inv *inventory.Inventory, folder *inventory.Entity) bool {
	return slices.ContainsFunc(spellings(inv, folder), func(stored []string) bool { return inventory.Spells(optional.ValueOr(id.Folder, ""), stored) })
}

// vmFolders are the folders and vApps that can hold the VM.
func (id *Identity) vmFolders(inv *inventory.Inventory) []*inventory.Entity {
	return lists.Keep(id.inDatacenter(inv, inv.All(vsphere.KindFolder, vsphere.KindVApp)), func(folder *inventory.Entity) bool {
		return spellings(inv, folder) != nil
	})
}

// foldersByTail are those whose path ends in the whole segments of the folder option.
func (id *Identity) foldersByTail(inv *inventory.Inventory) []*inventory.Entity {
	return inv.Named(id.vmFolders(inv), optional.ValueOr(id.Folder, ""))
}

// spellings lists the ways to write a folder of VMs, fullest first.
func spellings(inv *inventory.Inventory, folder *inventory.Entity) [][]string {
	path := inv.Segments(folder)
	top := len(inv.Segments(inv.Enclosing(folder, vsphere.KindDatacenter)))
	if top == 0 || len(path) <= top || path[top] != topFolder {
		return nil
	}
	ways := [][]string{path, path[top-1:], path[top:], path[top+1:]}
	// /DC/vm/x must not also mean /DC/vm/vm/x.
	if below := path[top+1:]; len(below) == 0 || below[0] != topFolder {
		ways = append(ways, slices.Concat(path[:top], below), slices.Concat(path[top-1:top], below))
	}
	return ways
}

// isTop reports whether a folder of VMs is the top one of its datacenter.
func isTop(inv *inventory.Inventory, folder *inventory.Entity) bool {
	return inv.Parent(folder).Is(vsphere.KindDatacenter)
}

// likelyPath guesses the VM's inventory path, or gives "" if the options do not pin one down.
func (id *Identity) likelyPath() string {
	if optional.ValueOr(id.Folder, "") == "" {
		return ""
	}
	folder, datacenter := inventory.Split(*id.Folder), inventory.Split(id.Datacenter)
	top := slices.Index(folder, topFolder)
	switch {
	case top > 0 && (len(datacenter) == 0 || folder[top-1] == datacenter[len(datacenter)-1]):
	case len(datacenter) == 0:
		return ""
	case top == 0:
		folder = slices.Concat(datacenter, folder)
	default:
		folder = slices.Concat(datacenter, []string{topFolder}, folder)
	}
	return "/" + strings.Join(append(folder, vsphere.Escape(id.Name)), "/")
}

// NewVMFolder is the one folder that a new VM is to be made in. Without one, it gives the text that completes the sentence "folder ...".
func NewVMFolder(id *Identity, inv *inventory.Inventory) (folder *inventory.Entity, problem string) {
	matches := id.folders(inv)
	folders := lists.Keep(matches, func(match *inventory.Entity) bool { return match.Is(vsphere.KindFolder) })
	switch {
	case len(folders) == 1:
		return folders[0], ""
	case len(folders) > 1:
		return nil, fmt.Sprintf("could be any of %s; give its whole path, or datacenter", inventory.Listed(folders, inv.Path))
	case len(matches) > 0:
		return nil, *id.Folder + " is a vApp; give it as resource_pool, with the folder that it is in"
	}
	return nil, fmt.Sprintf("%s does not exist in %s%s%s", optional.ValueOr(id.Folder, topFolder), inventory.Listed(id.datacenters(inv), (*inventory.Entity).Label),
		id.nearFolders(inv), inv.Unreadable(vsphere.KindFolder))
}

// FolderIsMissing reports whether the folder option names nothing, so that an earlier task of the play may make it.
func FolderIsMissing(id *Identity, inv *inventory.Inventory) bool {
	return optional.ValueOr(id.Folder, "") != "" && len(id.folders(inv)) == 0
}
