package placement

import (
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// Source says what a clone is copied from.
type Source struct {
	// Template is a VM's name, path or BIOS UUID, and Snapshot the name of one of its snapshots, or "".
	Template, Snapshot string
	// ByUUID are the VMs that have Template as their UUID.
	ByUUID []vsphere.Ref
	// VMNames has the name of every VM, for a hint when Template names none.
	VMNames []string
}

// MayBeSource tests whether a VM of that stored name may be the template, so that a scan keeps it.
func MayBeSource(template string) func(name string) bool {
	return func(name string) bool {
		return strings.HasSuffix("/"+template, "/"+name) || strings.HasSuffix("/"+template, "/"+vsphere.Unescape(name))
	}
}

// ChooseSource reports whether the template has been found and read, and can be cloned. It is then the server's Source.
func ChooseSource(want Source, t change.Target) (set change.Set, ok bool) {
	if t.Source != nil {
		usable := t.Source.Config != nil && vmread.OutOfTouch(t.Source) == ""
		if !usable {
			set.Refuse("template", "%s cannot be cloned: it is %s", want.Template, vm.ConnectionWords(t.Source))
		}
		return set, usable
	}
	inv := t.Inventory
	sources := lists.Prefer(inv.Named(inv.All(vsphere.KindVM), want.Template), func(source *inventory.Entity) bool {
		return inv.Enclosing(source, vsphere.KindDatacenter) == t.Placement.Datacenter
	})
	switch {
	case len(want.ByUUID) == 1:
		set.Needs.Source = &want.ByUUID[0]
	case len(want.ByUUID) > 1:
		set.Refuse("template", "%s is the UUID of %d VMs; give a path instead", want.Template, len(want.ByUUID))
	case len(sources) == 0:
		set.RefuseMissing("template", "%s does not exist%s%s", want.Template, inv.NearPath(want.Template, want.VMNames), inv.Unreadable(vsphere.KindVM))
	case len(sources) > 1:
		set.Refuse("template", "could be any of %s; give its path", inventory.Listed(sources, inv.Path))
	default:
		set.Needs.Source = &sources[0].Ref
	}
	return set, false
}

// ChooseSnapshot picks the snapshot of the server's Source. It gives nil if none is asked for, or if it refuses the name.
func ChooseSnapshot(want Source, t change.Target) (_ *vsphere.Ref, set change.Set) {
	if want.Snapshot == "" {
		return nil, set
	}
	all := vm.Snapshots(t.Source)
	matches := lists.Keep(all, func(snapshot types.VirtualMachineSnapshotTree) bool {
		return vsphere.SameName(want.Snapshot, snapshot.Name)
	})
	if len(matches) == 1 {
		return &matches[0].Snapshot, set
	}
	names := lists.Map(all, func(snapshot types.VirtualMachineSnapshotTree) string { return vsphere.Unescape(snapshot.Name) })
	refuse := set.Refuse
	if len(matches) == 0 {
		refuse = set.RefuseMissing
	}
	refuse("snapshot_src", "%s must name one snapshot of %s, but names %d of [%s]",
		want.Snapshot, want.Template, len(matches), strings.Join(names, ", "))
	return nil, set
}
