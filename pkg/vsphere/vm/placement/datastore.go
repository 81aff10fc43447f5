package placement

import (
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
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
func (c DatastoreChoice) Admits(inv *inventory.Inventory, datastore *inventory.Entity) bool {
	return vsphere.SameName(c.Name, datastore.Name) || c.namesPod(inv.Parent(datastore)) || c.Automatic && strings.Contains(datastore.Label(), c.Name)
}

// namesPod reports whether the choice names that datastore cluster, which the API calls a pod.
func (c DatastoreChoice) namesPod(pod *inventory.Entity) bool {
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
	at, forHost, ok := EnsureHost(want, t, []*inventory.Entity{t.Placement.Datastore})
	return at, change.Merge(set, forHost), ok
}

func newHome(want Options, t change.Target, reach *inventory.Entity) (home *inventory.Entity, set change.Set) {
	choice := DatastoreChoice{Option: "datastore", Name: want.Datastore}
	byFirstDisk := !choice.Given() && len(want.Disks) > 0
	if byFirstDisk {
		choice = want.Disks[0]
	}
	// The source's datastore wins a tie.
	t.Placement.Datastore = sourceDatastore(t)
	switch source := t.Placement.Datastore; {
	case choice.Given():
	case t.Origin == change.Blank:
		set.Refuse("datastore", "is needed to create a VM without a template, unless the first disk has datastore or autoselect_datastore")
		return nil, set
	case source != nil && slices.Contains(inventory.Datastores.Of(reach), source.Ref):
		return source, set
	default:
		choice = DatastoreChoice{Option: "datastore", Automatic: true}
	}
	// The home must hold each disk that goes with the VM's own files, and leave room for the others.
	demands := []Demand{{Choice: choice}}
	for i, disk := range want.demands(t) {
		if disk.Choice.Given() && (i > 0 || !byFirstDisk) {
			demands = append(demands, disk)
		} else {
			demands[0].Bytes += disk.Bytes
		}
	}
	places, set := Distribute(demands, t)
	return places[0], set
}

func sourceDatastore(t change.Target) *inventory.Entity {
	if disks := device.Disks(t.Config.Hardware.Device); len(disks) > 0 {
		return device.DatastoreOf(t.Inventory, disks[0])
	}
	return HomeDatastore(t)
}

// HomeDatastore holds the VM's own files. It is nil if the VM has no configuration, or this user cannot see that datastore.
func HomeDatastore(t change.Target) *inventory.Entity {
	if t.Config == nil {
		return nil
	}
	return lists.First(t.Inventory.Resolve(t.VM.Datastore), func(datastore *inventory.Entity) bool {
		return strings.HasPrefix(t.Config.Files.VmPathName, "["+datastore.Label()+"]")
	})
}
