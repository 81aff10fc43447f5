package placement

import (
	"cmp"
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

func TestDistribute(t *testing.T) {
	anywhere := func(bytes int64) Demand {
		return Demand{Choice: DatastoreChoice{Option: "disk", Automatic: true}, Bytes: bytes}
	}
	inPod := Demand{Choice: DatastoreChoice{Name: "pod"}, Bytes: 30}
	for name, row := range map[string]struct {
		demands []Demand
		edit    func(*fixture)
		// want has the datastores' names, and - for a demand that gets none.
		want string
		outcome
	}{
		"one on each":             {demands: []Demand{anywhere(90), anywhere(90)}, want: "large small"},
		"the largest comes first": {demands: []Demand{anywhere(50), anywhere(110)}, want: "small large"},
		"thin ones take nothing":  {demands: []Demand{anywhere(0), anywhere(0)}, want: "large large"},
		"a later one that is named": {
			demands: []Demand{anywhere(90), {Choice: DatastoreChoice{Name: "large"}, Bytes: 50}}, want: "small large",
		},
		"one that goes with the VM":   {demands: []Demand{{Bytes: 90}, anywhere(90), anywhere(40)}, want: "- large member2"},
		"one that is destroyed":       {demands: []Demand{{Bytes: -100}, anywhere(150)}, want: "- small"},
		"a named one is left to fail": {demands: []Demand{{Choice: DatastoreChoice{Name: "large"}, Bytes: 500}}, want: "large"},
		"no room":                     {demands: []Demand{anywhere(130)}, want: "-", outcome: outcome{problem: "disk has no room for 130B"}},
		"vSAN may hold more":          {demands: []Demand{anywhere(130)}, edit: func(f *fixture) { inventory.FileSystem.Set(f.At(small), "vsan") }, want: "small"},
		"a tie": {demands: []Demand{anywhere(1)}, edit: func(f *fixture) {
			inventory.FreeSpace.Set(f.At(large), 100)
			f.target.Placement.Datastore = f.At(large)
		}, want: "large"},
		"no right to the emptiest": {demands: []Demand{anywhere(1)}, edit: func(f *fixture) { f.target.ReadOnlyDatastores[f.At(large).Ref] = true }, want: "small"},
		"two that are one vSAN": {
			demands: []Demand{anywhere(1), anywhere(1)}, want: "large large",
			edit: func(f *fixture) {
				inventory.FileSystem.Set(f.At(small), "vsan")
				inventory.FileSystem.Set(f.At(large), "vsan")
				inventory.FreeSpace.Set(f.At(large), 100)
				f.target.Placement.Datastore = f.At(large)
			},
		},
		"two vSANs": {
			demands: []Demand{anywhere(90), anywhere(90)}, want: "large small",
			edit: func(f *fixture) {
				inventory.FileSystem.Set(f.At(small), "vsan")
				inventory.FileSystem.Set(f.At(large), "vsan")
			},
		},
		"advice until it is full": {
			demands: []Demand{inPod, inPod}, want: "member1 member2",
			edit: func(f *fixture) {
				inventory.StorageDRS.Set(f.At(pod), true)
				f.target.Advice = map[vsphere.Ref][]vsphere.Ref{f.At(pod).Ref: f.Refs(inPod1)}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(func(f *fixture) {
				inventory.FreeSpace.Set(f.At(small), 100)
				inventory.FreeSpace.Set(f.At(large), 120)
				inventory.FreeSpace.Set(f.At(inPod1), 40)
				inventory.FreeSpace.Set(f.At(inPod2), 45)
			})
			if row.edit != nil {
				row.edit(f)
			}
			places, set := Distribute(row.demands, f.target)
			var got []string
			for _, place := range places {
				got = append(got, cmp.Or(place.Label(), "-"))
			}
			if strings.Join(got, " ") != row.want {
				t.Errorf("got %v, want %s", got, row.want)
			}
			row.check(t, set)
		})
	}
}
