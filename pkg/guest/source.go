package guest

import (
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// chooseSource reports whether the template has been found and read.
func (p *planner) chooseSource() bool {
	if source := p.seen.source; source != nil {
		usable := source.Config != nil && vsphere.OutOfTouch(source) == ""
		if !usable {
			p.refuse("template", "%s cannot be cloned: it is %s", p.want.Template, connectionWords(source))
		}
		return usable
	}
	inventory := p.seen.inventory
	sources := named(inventory, inventory.All(vsphere.KindVM), p.want.Template)
	sources = prefer(sources, func(vm *vsphere.Entity) bool {
		return inventory.Enclosing(vm, vsphere.KindDatacenter) == p.site.datacenter
	})
	switch byUUID := p.seen.sourcesByUUID; {
	case len(byUUID) == 1:
		p.needs.source = &byUUID[0]
	case len(byUUID) > 1:
		p.refuse("template", "%s is the UUID of %d VMs; give a path instead", p.want.Template, len(byUUID))
	case len(sources) == 0:
		p.refuse("template", "%s does not exist%s%s", p.want.Template, p.nearTemplates(), unreadable(inventory, vsphere.KindVM))
	case len(sources) > 1:
		p.refuse("template", "could be any of %s; give its path", listed(sources, inventory.Path))
	default:
		p.needs.source = &sources[0].Ref
	}
	return false
}

// nearTemplates names the VMs that have the template's name under another path, or else a name like it.
func (p *planner) nearTemplates() string {
	inventory, name := p.seen.inventory, lastSegment(p.want.Template)
	if others := named(inventory, inventory.All(vsphere.KindVM), name); len(others) > 0 {
		return "; there is " + listed(others, inventory.Path)
	}
	return nearClause(nearNames(name, p.seen.vmNames))
}

func (p *planner) chooseSnapshot() *vsphere.Ref {
	if p.want.SnapshotSrc == "" {
		return nil
	}
	all := snapshotsOf(p.seen.source)
	matches := keep(all, func(snapshot types.VirtualMachineSnapshotTree) bool {
		return vsphere.Spells(p.want.SnapshotSrc, snapshot.Name)
	})
	if len(matches) == 1 {
		return &matches[0].Snapshot
	}
	names := make([]string, len(all))
	for i, snapshot := range all {
		names[i] = vsphere.Unescape(snapshot.Name)
	}
	p.refuse("snapshot_src", "%s must name one snapshot of %s, but names %d of [%s]", p.want.SnapshotSrc, p.want.Template, len(matches), strings.Join(names, ", "))
	return nil
}
