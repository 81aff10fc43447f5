package placement

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/device"
	"settle/pkg/vsphere/internal/vm"
)

// DatastoreChoice is how an option picks a datastore.
type DatastoreChoice struct {
	// Option is the option's path for messages, and Name its value.
	Option, Name string
	// Automatic takes the datastore with the most free space, among those whose name contains Name.
	Automatic bool
}

// Given reports whether the option asks for anything.
func (c DatastoreChoice) Given() bool {
	return c.Name != "" || c.Automatic
}

// Admits reports whether the choice allows a datastore: by its own name, or by that of its cluster.
func (c DatastoreChoice) Admits(inventory *vsphere.Inventory, datastore *vsphere.Entity) bool {
	return vsphere.SameName(c.Name, datastore.Name) || c.namesPod(inventory.Parent(datastore)) || c.Automatic && strings.Contains(datastore.Label(), c.Name)
}

// namesPod reports whether the choice names that datastore cluster, which the API calls a pod.
func (c DatastoreChoice) namesPod(pod *vsphere.Entity) bool {
	return pod.Is(vsphere.KindPod) && vsphere.SameName(c.Name, pod.Name)
}

// ChooseHome gives a new VM's placement the datastore for its own files, and a host if it needs one. It follows ChoosePool.
func ChooseHome(want Options, t change.Target) (at change.Placement, set change.Set, ok bool) {
	reach, set := Reach(t)
	if reach == nil {
		return t.Placement, set, false
	}
	t.Placement.Datastore, set = newHome(want, t, reach)
	if t.Placement.Datastore == nil {
		return t.Placement, set, false
	}
	at, forHost, ok := EnsureHost(want, t, []*vsphere.Entity{t.Placement.Datastore})
	return at, change.Merge(set, forHost), ok
}

func newHome(want Options, t change.Target, reach *vsphere.Entity) (home *vsphere.Entity, set change.Set) {
	choice := DatastoreChoice{Option: "datastore", Name: want.Datastore}
	if !choice.Given() && len(want.Disks) > 0 {
		choice = want.Disks[0]
	}
	if choice.Given() {
		return ChooseDatastore(choice, t)
	}
	if t.Origin == change.Blank {
		set.Refuse("datastore", "is needed to create a VM without a template, unless the first disk has datastore or autoselect_datastore")
		return nil, set
	}
	home = sourceDatastore(t)
	if home == nil || !slices.Contains(reach.Datastores, home.Ref) {
		return ChooseDatastore(DatastoreChoice{Option: "datastore", Automatic: true}, t)
	}
	return home, set
}

func sourceDatastore(t change.Target) *vsphere.Entity {
	if disks := device.Disks(t.Config.Hardware.Device); len(disks) > 0 {
		return device.DatastoreOf(t.Inventory, disks[0])
	}
	return HomeDatastore(t)
}

// HomeDatastore holds the VM's own files. It is nil if the VM has no configuration, or this user cannot see that datastore.
func HomeDatastore(t change.Target) *vsphere.Entity {
	if t.Config == nil {
		return nil
	}
	for _, datastore := range t.Inventory.Resolve(t.VM.Datastore) {
		if strings.HasPrefix(t.Config.Files.VmPathName, "["+datastore.Label()+"]") {
			return datastore
		}
	}
	return nil
}

// ChooseDatastore picks one of the datastores that the VM can reach. It gives nil if it refuses the choice, or cannot decide yet.
func ChooseDatastore(choice DatastoreChoice, t change.Target) (*vsphere.Entity, change.Set) {
	reach, set := Reach(t)
	if reach == nil {
		return nil, set
	}
	all := t.Inventory.Resolve(reach.Datastores)
	matches := change.Keep(all, func(datastore *vsphere.Entity) bool { return choice.Admits(t.Inventory, datastore) })
	if choice.Automatic {
		// Persistent memory and the like show up as datastores, but hold no VM.
		matches = change.Keep(matches, func(datastore *vsphere.Entity) bool { return !strings.EqualFold(datastore.FileSystem, "PMEM") })
	}
	usable := change.Keep(matches, func(datastore *vsphere.Entity) bool { return datastore.Unusable == "" })
	switch {
	case len(matches) == 0:
		set.Refuse(choice.Option, "%s matches no datastore or datastore cluster that %s reaches; it reaches %s%s",
			cmp.Or(choice.Name, "(any)"), reach.Label(), vm.Listed(all, (*vsphere.Entity).Label), vm.Unreadable(t.Inventory, vsphere.KindDatastore))
		return nil, set
	case len(usable) == 0:
		set.Refuse(choice.Option, "has no usable datastore: %s is %s", matches[0].Label(), matches[0].Unusable)
		return nil, set
	}
	if pod := t.Inventory.Parent(usable[0]); choice.namesPod(pod) {
		return chooseInPod(t, pod, usable)
	}
	return emptiest(usable), set
}

// chooseInPod follows the advice of Storage DRS, if the datastore cluster has that.
func chooseInPod(t change.Target, pod *vsphere.Entity, usable []*vsphere.Entity) (_ *vsphere.Entity, set change.Set) {
	if t.Inventory.Unread(&pod.Ref) != nil {
		set.Warn("Storage DRS is not asked, so the datastore with the most free space is used%s.", vm.Because(t.Inventory, &pod.Ref))
	}
	if !pod.StorageDRS || t.Placement.Pool == nil {
		return emptiest(usable), set
	}
	advice, asked := t.Advice[pod.Ref]
	if !asked {
		set.Needs.Advice = &change.AdviceRequest{Pod: pod.Ref, Pool: t.Placement.Pool.Ref, Folder: change.RefOf(t.Placement.Folder)}
		return nil, set
	}
	for _, advised := range t.Inventory.Resolve(advice) {
		if slices.Contains(usable, advised) {
			return advised, set
		}
	}
	return emptiest(usable), set
}

func emptiest(datastores []*vsphere.Entity) *vsphere.Entity {
	return slices.MaxFunc(datastores, func(a, b *vsphere.Entity) int { return cmp.Compare(a.FreeSpace, b.FreeSpace) })
}
