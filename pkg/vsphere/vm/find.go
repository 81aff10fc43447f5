// Package vm finds the VM that a task means, and gives its facts.
// A module embeds Identity in its options, and is made by Define.
package vm

import (
	"context"
	"fmt"
	"path"
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Search says which VM to find. Only Identity and Warn are needed.
type Search struct {
	Identity Identity
	Warn     func(format string, args ...any)
	// Also widens the one walk of the inventory to what a new VM needs.
	Also inventory.Scan
	// Pool is the resource_pool option. If it names a vApp, the VM is in that vApp and not in a folder.
	Pool string
	// Renames says that the task may rename the VM, so that name need not agree with uuid or moid.
	Renames bool
	// NeverCreates says that the task makes no VM if it finds none. The top folder can then stand for any folder.
	NeverCreates bool
}

// Found is the VM, and what was read on the way to it.
type Found struct {
	*change.Server
	Identity Identity
	// VM is nil if it does not exist.
	VM *vsphere.VM
	// ReadOnly says why the VM must not be changed: it is only near the given folder, or name disagrees with uuid or moid.
	// A module fails with it in place of any write.
	ReadOnly error
	// Loose says why the VM must lose no data: the task's folder is only a placeholder. CheckWrites gives it.
	Loose error
	// otherDatacenter is Loose for a placeholder as datacenter. It leaves the snapshots to the task.
	otherDatacenter error
	// Outside says that the uuid or moid belongs to a VM in another datacenter.
	Outside bool
	// Names has the name of every VM, if the inventory was walked.
	Names []string
}

// newFound is what is known before any read.
func newFound(s *vsphere.Session, id Identity) Found {
	found := Found{Server: change.NewServer(s), Identity: id}
	found.useDatacenter(inventory.DatacenterFor(s, id.Datacenter))
	return found
}

// Find looks for one VM. A VM that does not exist is no error. After an error, Found holds what was read before it.
func Find(ctx context.Context, s *vsphere.Session, search Search) (Found, error) {
	f := &finder{Found: newFound(s, search.Identity), session: s, search: search}
	f.id = &f.Identity
	find := f.findByID
	if ByName(f.id) {
		find = f.findByName
	}
	err := find(ctx)
	return f.Found, err
}

// finder looks for one VM, and gathers what it reads on the way.
type finder struct {
	Found
	session *vsphere.Session
	search  Search
	id      *Identity
}

// scan walks the inventory, and keeps the VMs that have the name.
func (f *finder) scan(ctx context.Context) error {
	inv := f.Inventory
	err := inv.Scan(ctx, f.session, inventory.Scan{Compute: f.search.Also.Compute, KeepVM: func(name string) bool {
		if name == "" {
			return false
		}
		f.Names = append(f.Names, vsphere.Unescape(name))
		return vsphere.SameName(f.id.Name, name) || f.search.Also.KeepVM != nil && f.search.Also.KeepVM(name)
	}})
	if err != nil {
		return err
	}
	f.ComputeRead = f.search.Also.Compute
	return f.checkDatacenter()
}

// choose picks one of the matches, of which there is at least one.
func (id *Identity) choose(inv *inventory.Inventory, matches []*inventory.Entity) (*inventory.Entity, error) {
	switch {
	case len(matches) == 1 || ByName(id) && id.NameMatch == "first":
		return matches[0], nil
	case ByName(id) && id.NameMatch == "last":
		return matches[len(matches)-1], nil
	}
	paths := inventory.Listed(matches, func(vm *inventory.Entity) string { return inv.Path(vm) + " (" + vm.Ref.Value + ")" })
	return nil, fmt.Errorf("%d VMs match %s: %s. Say which with folder, datacenter or moid", len(matches), Label(id), paths)
}

// useDatacenter puts the host's datacenter in place of the given one, in folder too. The task may have been meant for
// another server, so the match is loose.
func (f *Found) useDatacenter(datacenter string) {
	id := &f.Identity
	if datacenter == id.Datacenter {
		return
	}
	f.otherDatacenter = fmt.Errorf("this standalone host has no datacenter %s, and the task would destroy data. "+
		"Give datacenter: %s if its VM %s is the one meant", id.Datacenter, datacenter, Label(id))
	if id.Folder != nil {
		folder, given := inventory.Split(*id.Folder), inventory.Split(id.Datacenter)
		if len(folder) >= len(given) && slices.Equal(folder[:len(given)], given) {
			id.Folder = new(path.Join(slices.Concat([]string{"/", datacenter}, folder[len(given):])...))
		}
	}
	id.Datacenter = datacenter
}

// checkDatacenter fails if a scanned inventory lacks the given datacenter.
func (f *finder) checkDatacenter() error {
	inv := f.Inventory
	if f.id.Datacenter == "" || len(f.id.datacenters(inv)) > 0 {
		return nil
	}
	advice := "Give one of those"
	if f.search.NeverCreates {
		advice += ", or leave datacenter out to search all"
	}
	return fmt.Errorf("there is no datacenter named %s; this user sees %s%s. %s", f.id.Datacenter,
		inventory.Listed(inv.All(vsphere.KindDatacenter), (*inventory.Entity).Label), inv.Unreadable(vsphere.KindDatacenter), advice)
}
