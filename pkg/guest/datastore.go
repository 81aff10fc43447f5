package guest

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/vsphere"
)

// storageChoice is how an option picks a datastore.
type storageChoice struct {
	option, name string
	// automatic takes the datastore with the most free space, among those whose name contains name.
	automatic bool
}

func (c storageChoice) given() bool {
	return c.name != "" || c.automatic
}

// admits reports whether the choice allows a datastore: by its own name, or by that of its cluster.
func (c storageChoice) admits(inventory *vsphere.Inventory, datastore *vsphere.Entity) bool {
	pod := inventory.Parent(datastore)
	return vsphere.Spells(c.name, datastore.Name) || pod.Is(vsphere.KindPod) && vsphere.Spells(c.name, pod.Name) ||
		c.automatic && strings.Contains(datastore.Label(), c.name)
}

// chooseHome picks a new VM's datastore, and its host if it needs one, and reports whether it could.
func (p *planner) chooseHome() bool {
	reach := p.reach()
	if reach == nil {
		return false
	}
	choice := storageChoice{option: "datastore", name: p.want.Datastore}
	if !choice.given() && len(p.want.Disks) > 0 {
		choice = p.want.Disks[0].storage("disk[0]")
	}
	switch {
	case choice.given():
		p.site.datastore = p.chooseDatastore(choice)
	case p.origin == blankVM:
		p.refuse("datastore", "is needed to create a VM without a template, unless the first disk has datastore or autoselect_datastore")
	default:
		if p.site.datastore = p.sourceDatastore(); p.site.datastore == nil || !slices.Contains(reach.Datastores, p.site.datastore.Ref) {
			p.site.datastore = p.chooseDatastore(storageChoice{option: "datastore", automatic: true})
		}
	}
	return p.site.datastore != nil && p.ensureHost([]*vsphere.Entity{p.site.datastore})
}

func (p *planner) sourceDatastore() *vsphere.Entity {
	if disks := p.disksInOrder(); len(disks) > 0 {
		return p.datastoreOf(disks[0])
	}
	return p.homeDatastore()
}

func (p *planner) homeDatastore() *vsphere.Entity {
	for _, datastore := range p.seen.inventory.Resolve(p.vm.Datastore) {
		if strings.HasPrefix(p.config.Files.VmPathName, "["+datastore.Label()+"]") {
			return datastore
		}
	}
	return nil
}

// chooseDatastore returns nil if it has refused the choice, or cannot decide yet.
func (p *planner) chooseDatastore(choice storageChoice) *vsphere.Entity {
	reach, inventory := p.reach(), p.seen.inventory
	if reach == nil {
		return nil
	}
	all := inventory.Resolve(reach.Datastores)
	matches := keep(all, func(datastore *vsphere.Entity) bool { return choice.admits(inventory, datastore) })
	if choice.automatic {
		// Persistent memory and the like show up as datastores, but hold no VM.
		matches = keep(matches, func(datastore *vsphere.Entity) bool { return !strings.EqualFold(datastore.FileSystem, "PMEM") })
	}
	usable := keep(matches, func(datastore *vsphere.Entity) bool { return datastore.Unusable == "" })
	switch {
	case len(matches) == 0:
		p.refuse(choice.option, "%s matches no datastore or datastore cluster that %s reaches; it reaches %s%s",
			cmp.Or(choice.name, "(any)"), reach.Label(), listed(all, (*vsphere.Entity).Label), unreadable(inventory, vsphere.KindDatastore))
		return nil
	case len(usable) == 0:
		p.refuse(choice.option, "has no usable datastore: %s is %s", matches[0].Label(), matches[0].Unusable)
		return nil
	}
	pod := inventory.Parent(usable[0])
	namesPod := pod.Is(vsphere.KindPod) && vsphere.Spells(choice.name, pod.Name)
	if namesPod && inventory.Unread(&pod.Ref) != nil {
		p.warn("Storage DRS is not asked, so the datastore with the most free space is used%s.", because(inventory, &pod.Ref))
	}
	if namesPod && pod.StorageDRS && p.site.pool != nil {
		advice, asked := p.seen.advice[pod.Ref]
		if !asked {
			p.needs.advice = &adviceRequest{pod: pod.Ref, pool: p.site.pool.Ref, folder: refOf(p.site.folder)}
			return nil
		}
		for _, advised := range inventory.Resolve(advice) {
			if slices.Contains(usable, advised) {
				return advised
			}
		}
	}
	return slices.MaxFunc(usable, func(a, b *vsphere.Entity) int { return cmp.Compare(a.FreeSpace, b.FreeSpace) })
}

func (p *planner) warnOfHome() {
	choice := storageChoice{name: p.want.Datastore}
	if home := p.site.datastore; home != nil && choice.given() && !choice.admits(p.seen.inventory, home) {
		p.warn("The VM is on %s, not on datastore %s. An existing VM's files are not moved.", home.Label(), choice.name)
	}
}
