package vm

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
)

// topFolder is the fixed name of a datacenter's folder of VMs.
const topFolder = "vm"

// rankWithoutTop is that of the first of the spellings that name the datacenter and leave out its top folder.
const rankWithoutTop = 4

// datacenters are those that the search may cover.
func (id *Identity) datacenters(inventory *vsphere.Inventory) []*vsphere.Entity {
	all := inventory.All(vsphere.KindDatacenter)
	if id.Datacenter == "" {
		return all
	}
	return Named(inventory, all, id.Datacenter)
}

// inDatacenter keeps the entities that lie in the given datacenter.
func (id *Identity) inDatacenter(inventory *vsphere.Inventory, entities []*vsphere.Entity) []*vsphere.Entity {
	datacenters := id.datacenters(inventory)
	return lists.Keep(entities, func(entity *vsphere.Entity) bool {
		return id.Datacenter == "" || slices.Contains(datacenters, inventory.Enclosing(entity, vsphere.KindDatacenter))
	})
}

// folders are those that the folder option names: one, or without a datacenter one in each.
// The fullest reading that fits any folder wins, and a reading always takes whole segments from a fixed start.
func (id *Identity) folders(inventory *vsphere.Inventory) []*vsphere.Entity {
	typed := optional.ValueOr(id.Folder, "")
	var best []*vsphere.Entity
	bestRank := -1
	for _, folder := range id.vmFolders(inventory) {
		rank := slices.IndexFunc(spellings(inventory, folder), func(stored []string) bool { return spellsPath(typed, stored) })
		switch {
		case rank < 0:
		case bestRank < 0 || rank < bestRank:
			best, bestRank = []*vsphere.Entity{folder}, rank
		case rank == bestRank:
			best = append(best, folder)
		}
	}
	lacksSegment := bestRank >= rankWithoutTop && !isTop(inventory, best[0])
	if id.FolderMatch == matchTail && (len(best) == 0 || lacksSegment) {
		if ending := id.foldersByTail(inventory); len(ending) > 0 {
			return ending
		}
	}
	return best
}

// namesWholePath reports whether the folder option is a way to write that folder, and not just the end of its path.
func (id *Identity) namesWholePath(inventory *vsphere.Inventory, folder *vsphere.Entity) bool {
	return slices.ContainsFunc(spellings(inventory, folder), func(stored []string) bool { return spellsPath(optional.ValueOr(id.Folder, ""), stored) })
}

// vmFolders are the folders and vApps that can hold the VM.
func (id *Identity) vmFolders(inventory *vsphere.Inventory) []*vsphere.Entity {
	return lists.Keep(id.inDatacenter(inventory, inventory.All(vsphere.KindFolder, vsphere.KindVApp)), func(folder *vsphere.Entity) bool {
		return spellings(inventory, folder) != nil
	})
}

// foldersByTail are those whose path ends in the whole segments of the folder option.
func (id *Identity) foldersByTail(inventory *vsphere.Inventory) []*vsphere.Entity {
	return Named(inventory, id.vmFolders(inventory), optional.ValueOr(id.Folder, ""))
}

// spellings lists the ways to write a folder of VMs, fullest first.
func spellings(inventory *vsphere.Inventory, folder *vsphere.Entity) [][]string {
	path := inventory.Segments(folder)
	top := len(inventory.Segments(inventory.Enclosing(folder, vsphere.KindDatacenter)))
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
func isTop(inventory *vsphere.Inventory, folder *vsphere.Entity) bool {
	return inventory.Parent(folder).Is(vsphere.KindDatacenter)
}

// likelyPath guesses the VM's inventory path, or gives "" if the options do not pin one down.
func (id *Identity) likelyPath() string {
	if optional.ValueOr(id.Folder, "") == "" {
		return ""
	}
	folder, datacenter := segments(*id.Folder), segments(id.Datacenter)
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
func NewVMFolder(id *Identity, inventory *vsphere.Inventory) (folder *vsphere.Entity, problem string) {
	matches := id.folders(inventory)
	folders := lists.Keep(matches, func(match *vsphere.Entity) bool { return match.Is(vsphere.KindFolder) })
	switch {
	case len(folders) == 1:
		return folders[0], ""
	case len(folders) > 1:
		return nil, fmt.Sprintf("could be any of %s; give its whole path, or datacenter", Listed(folders, inventory.Path))
	case len(matches) > 0:
		return nil, *id.Folder + " is a vApp; give it as resource_pool, with the folder that it is in"
	}
	return nil, fmt.Sprintf("%s does not exist in %s%s%s", optional.ValueOr(id.Folder, topFolder), Listed(id.datacenters(inventory), (*vsphere.Entity).Label),
		id.nearFolders(inventory), Unreadable(inventory, vsphere.KindFolder))
}
