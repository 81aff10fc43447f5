package placement

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

func TestRelocate(t *testing.T) {
	for name, row := range map[string]struct {
		want Options
		edit func(*fixture)
		// pool and host are those of the request, if there is one.
		pool, host string
		outcome
	}{
		"all is met":        {want: Options{Cluster: "blue", ResourcePool: "Resources", Datastore: "small"}},
		"another host":      {want: Options{ESXiHostname: "blue2"}, outcome: outcome{warning: "The VM is on blue1, not on esxi_hostname blue2"}},
		"that and its pool": {want: Options{ESXiHostname: "blue2", ResourcePool: "Resources"}, outcome: outcome{warning: "not on esxi_hostname blue2"}},
		"another cluster":   {want: Options{Cluster: "green"}, outcome: outcome{warning: "The VM is in blue, not in cluster green"}},
		"another datastore": {want: Options{Datastore: "large"}, outcome: outcome{warning: "The VM is on small, not on datastore large"}},
		"a hidden host": {
			want: Options{ESXiHostname: "blue1"}, edit: func(f *fixture) { f.target.Placement.Host = nil }, outcome: outcome{warning: "esxi_hostname is not checked"},
		},
		"a template":                  {want: Options{ResourcePool: "batch"}, edit: func(f *fixture) { f.target.Config.Template = true }},
		"another pool":                {want: Options{ResourcePool: "batch"}, pool: bluePool + "/batch"},
		"another pool, while it runs": {want: Options{ResourcePool: "batch"}, edit: func(f *fixture) { f.target.Power = change.On }, pool: bluePool + "/batch", host: blue1},
		"to a cluster with DRS":       {want: Options{ResourcePool: "test"}, pool: greenPool + "/test"},
		"to a cluster without DRS":    {want: Options{ResourcePool: "test"}, edit: func(f *fixture) { inventory.WithoutDRS.Set(f.At(green), true) }, pool: greenPool + "/test", host: green1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(row.edit)
			at, set := Relocate(row.want, f.target)
			row.check(t, set)
			if row.pool == "" {
				if len(set.Writes) > 0 || at != f.target.Placement {
					t.Errorf("moved to %+v by %+v", at, set.Writes)
				}
				return
			}
			if len(set.Writes) != 1 {
				t.Fatalf("the writes are %+v", set.Writes)
			}
			spec := set.Writes[0].Request.(*types.RelocateVM_Task).Spec
			checkPath(t, at.Pool, row.pool)
			checkPath(t, f.Get(spec.Pool), row.pool)
			checkPath(t, f.Get(spec.Host), row.host)
		})
	}
}
