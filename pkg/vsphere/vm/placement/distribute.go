package placement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/units"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Demand is the space that a task takes for one disk.
type Demand struct {
	Choice DatastoreChoice
	// On is the datastore of a demand that has no choice. Left nil, it is that of the VM's own files.
	On    *inventory.Entity
	Bytes int64
}

// distributor places the demands of one task.
type distributor struct {
	change.Set
	target change.Target
	// taken has the bytes that the task has placed so far.
	taken map[*inventory.Entity]int64
}

// Distribute picks a datastore for each demand, so that they fit together. It gives nil for one that has no choice,
// that it refuses, or that it cannot decide yet.
func Distribute(demands []Demand, t change.Target) ([]*inventory.Entity, change.Set) {
	d := &distributor{target: t, taken: map[*inventory.Entity]int64{}}
	places, candidates := make([]*inventory.Entity, len(demands)), make([][]*inventory.Entity, len(demands))
	var open []int
	for i, demand := range demands {
		if !demand.Choice.Given() {
			d.taken[cmp.Or(demand.On, t.Placement.Datastore)] += demand.Bytes
		} else if candidates[i] = d.candidates(demand.Choice); len(candidates[i]) > 0 {
			open = append(open, i)
		}
	}
	// Those that are hardest to place come first.
	slices.SortStableFunc(open, func(a, b int) int {
		return cmp.Or(len(candidates[a])-len(candidates[b]), cmp.Compare(demands[b].Bytes, demands[a].Bytes))
	})
	for _, i := range open {
		places[i] = d.choose(demands[i], candidates[i])
		d.taken[places[i]] += demands[i].Bytes
	}
	return places, d.Set
}

// candidates lists the datastores that the VM reaches and that a choice may take.
func (d *distributor) candidates(choice DatastoreChoice) []*inventory.Entity {
	inv := d.target.Inventory
	reach, set := Reach(d.target)
	d.Include(set)
	if reach == nil {
		return nil
	}
	all := inv.Resolve(inventory.Datastores.Of(reach))
	matches := lists.Keep(all, func(store *inventory.Entity) bool { return choice.Admits(inv, store) })
	if choice.Automatic {
		// Persistent memory and the like show up as datastores, but hold no VM.
		matches = lists.Keep(matches, func(store *inventory.Entity) bool { return !strings.EqualFold(inventory.FileSystem.Of(store), "PMEM") })
	}
	usable := lists.Keep(matches, func(store *inventory.Entity) bool { return store.Unusable == "" })
	switch {
	case len(matches) == 0:
		d.Refuse(choice.Option, "%s matches no datastore or datastore cluster that %s reaches; it reaches %s%s",
			cmp.Or(choice.Name, "(any)"), reach.Label(), inventory.Listed(all, (*inventory.Entity).Label), inv.Unreadable(vsphere.KindDatastore))
	case len(usable) == 0:
		d.Refuse(choice.Option, "has no usable datastore: %s is %s", matches[0].Label(), matches[0].Unusable)
	case d.leavesOpen(choice, usable):
		return d.permitted(choice, usable)
	}
	return usable
}

// leavesOpen reports whether the module, and not the task, picks among the datastores of a choice.
func (d *distributor) leavesOpen(choice DatastoreChoice, datastores []*inventory.Entity) bool {
	return choice.Automatic || choice.namesPod(d.target.Inventory.Parent(datastores[0]))
}

// permitted keeps the datastores on which the user may allocate space.
func (d *distributor) permitted(choice DatastoreChoice, datastores []*inventory.Entity) []*inventory.Entity {
	if d.target.ReadOnlyDatastores == nil {
		d.Needs.Rights = &d.target.Reach.Ref
		return nil
	}
	kept := lists.Keep(datastores, func(store *inventory.Entity) bool { return !d.target.ReadOnlyDatastores[store.Ref] })
	if len(kept) == 0 {
		d.Refuse(choice.Option, "has no usable datastore: this user lacks the privilege %s on %s",
			datastore.AllocateSpace, inventory.Listed(datastores, (*inventory.Entity).Label))
	}
	return kept
}

func (d *distributor) choose(demand Demand, candidates []*inventory.Entity) *inventory.Entity {
	if !d.leavesOpen(demand.Choice, candidates) {
		return d.emptiest(candidates)
	}
	fitting := lists.Keep(candidates, func(store *inventory.Entity) bool { return demand.Bytes == 0 || demand.Bytes <= d.room(store) })
	if len(fitting) == 0 {
		fitting = lists.Keep(candidates, mayThin)
	}
	if len(fitting) == 0 {
		best := d.emptiest(candidates)
		d.Refuse(demand.Choice.Option, "has no room for %s: beside the task's other disks the most is %s, on %s; free some space, or give type: thin",
			units.ByteSize(demand.Bytes), units.ByteSize(max(d.room(best), 0)), best.Label())
		return nil
	}
	if pod := d.target.Inventory.Parent(candidates[0]); demand.Choice.namesPod(pod) {
		return d.chooseInPod(pod, fitting)
	}
	return d.emptiest(fitting)
}

// mayThin reports whether a datastore's policy or server decides what a disk takes, so that a thick one may fit all the same.
func mayThin(store *inventory.Entity) bool {
	return slices.Contains([]string{"vsan", "vsand", "vvol", "nfs", "nfs41"}, strings.ToLower(inventory.FileSystem.Of(store)))
}

// chooseInPod follows the advice of Storage DRS, if the datastore cluster has that.
func (d *distributor) chooseInPod(pod *inventory.Entity, fitting []*inventory.Entity) *inventory.Entity {
	t := d.target
	if t.Inventory.Unread(&pod.Ref) != nil {
		d.Warn("Storage DRS is not asked, so the datastore with the most free space is used%s.", t.Inventory.Because(&pod.Ref))
	}
	if !inventory.StorageDRS.Of(pod) || t.Placement.Pool == nil {
		return d.emptiest(fitting)
	}
	advice, asked := t.Advice[pod.Ref]
	if !asked {
		d.Needs.Advice = &change.AdviceRequest{Pod: pod.Ref, Pool: t.Placement.Pool.Ref, Folder: change.RefOf(t.Placement.Folder)}
		return nil
	}
	advised := lists.First(t.Inventory.Resolve(advice), func(store *inventory.Entity) bool { return slices.Contains(fitting, store) })
	return cmp.Or(advised, d.emptiest(fitting))
}

func (d *distributor) room(store *inventory.Entity) int64 {
	room := inventory.FreeSpace.Of(store)
	for other, bytes := range d.taken {
		if other == store || other != nil && areOneVSAN(store, other) {
			room -= bytes
		}
	}
	return room
}

// areOneVSAN reports whether two datastores draw on the same space, as the provider's and the tenant's do in a cloud.
func areOneVSAN(a, b *inventory.Entity) bool {
	return strings.EqualFold(inventory.FileSystem.Of(a), "vsan") && inventory.FileSystem.Of(a) == inventory.FileSystem.Of(b) &&
		inventory.FreeSpace.Of(a) == inventory.FreeSpace.Of(b)
}

// emptiest gives a tie to the VM's own datastore.
func (d *distributor) emptiest(datastores []*inventory.Entity) *inventory.Entity {
	best := slices.MaxFunc(datastores, func(a, b *inventory.Entity) int { return cmp.Compare(d.room(a), d.room(b)) })
	if own := d.target.Placement.Datastore; slices.Contains(datastores, own) && d.room(own) == d.room(best) {
		return own
	}
	return best
}
