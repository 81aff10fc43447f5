package placement

import (
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

func TestChooseHome(t *testing.T) {
	for name, row := range map[string]struct {
		want Options
		edit func(*fixture)
		home string
		outcome
	}{
		"the datastores are not read yet": {edit: func(f *fixture) { f.target.Reach = nil }, outcome: outcome{reads: true}},
		"datastore before the first disk": {want: Options{Datastore: "large", Disks: []DatastoreChoice{{Name: "small"}}}, home: large},
		"the emptiest that can hold a VM": {want: Options{Disks: []DatastoreChoice{{Automatic: true}}}, home: large},
		"the emptiest with a part's name": {want: Options{Disks: []DatastoreChoice{{Name: "member", Automatic: true}}}, home: inPod2},
		"beside the source":               {home: small},
		"the source's is out of reach":    {edit: func(f *fixture) { inventory.Datastores.Set(f.At(blue), f.Refs(inPod1, large)) }, home: large},
		"no source and no choice":         {edit: blank, outcome: outcome{problem: "datastore is needed"}},
		"an unknown name":                 {want: Options{Datastore: "huge"}, outcome: outcome{problem: "datastore huge matches no datastore or datastore cluster that blue reaches"}},
		"one that is inaccessible": {
			want: Options{Datastore: "large"}, edit: func(f *fixture) { f.At(large).Unusable = "inaccessible" },
			outcome: outcome{problem: "datastore has no usable datastore: large is inaccessible"},
		},
		"the user's roles are not read yet": {want: Options{Datastore: "pod"}, edit: func(f *fixture) { f.target.ReadOnlyDatastores = nil }, outcome: outcome{reads: true}},
		"room is left for a later disk": {
			want: Options{Disks: []DatastoreChoice{{Automatic: true}}, Demands: func(change.Target) []Demand {
				return []Demand{{Choice: DatastoreChoice{Automatic: true}, Bytes: 1}, {Choice: DatastoreChoice{Name: "large"}, Bytes: 3}}
			}},
			home: inPod2,
		},
		"no member holds the disks that go with it": {
			want:    Options{Datastore: "pod", Demands: func(change.Target) []Demand { return []Demand{{Bytes: 2}, {Bytes: 1}} }},
			outcome: outcome{problem: "datastore has no room for 3B"},
		},
		"a cluster without Storage DRS": {want: Options{Datastore: "pod"}, home: inPod2},
		"Storage DRS is not asked yet":  {want: Options{Datastore: "pod"}, edit: func(f *fixture) { inventory.StorageDRS.Set(f.At(pod), true) }, outcome: outcome{reads: true}},
		"Storage DRS has advised": {
			want: Options{Datastore: "pod"}, home: inPod1,
			edit: func(f *fixture) {
				inventory.StorageDRS.Set(f.At(pod), true)
				f.target.Advice = map[vsphere.Ref][]vsphere.Ref{f.At(pod).Ref: f.Refs(inPod1)}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(func(f *fixture) { f.target.Origin, f.target.Placement.Datastore = change.CloneSource, nil })
			if row.edit != nil {
				row.edit(f)
			}
			at, set, ok := ChooseHome(row.want, f.target)
			if ok != (row.home != "") {
				t.Errorf("ok is %v", ok)
			}
			checkPath(t, at.Datastore, row.home)
			row.check(t, set)
		})
	}
}
