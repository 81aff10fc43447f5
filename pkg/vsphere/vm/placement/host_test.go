package placement

import (
	"testing"

	"settle/pkg/vsphere/inventory"
)

func TestEnsureHostWithoutDRS(t *testing.T) {
	isBackup := func(network *inventory.Entity) bool { return network.Name == "backup" }
	for name, row := range map[string]struct {
		want Options
		edit func(*fixture)
		host string
		outcome
	}{
		"DRS is on after all":         {edit: func(f *fixture) { inventory.WithoutDRS.Set(f.At(blue), false) }},
		"the cluster is not read yet": {edit: func(f *fixture) { f.target.Reach = nil }, outcome: outcome{reads: true}},
		"its hosts are not read yet":  {edit: func(f *fixture) { f.target.HostsRead = false }, outcome: outcome{reads: true}},
		"one name":                    {want: Options{VMLabel: "web"}, host: blue2},
		"another name":                {want: Options{VMLabel: "db"}, host: blue1},
		"one is in service":           {edit: func(f *fixture) { f.At(blue1).Unusable = "disconnected" }, host: blue2},
		"one reaches the VM's files":  {edit: func(f *fixture) { inventory.Datastores.Set(f.At(blue1), nil) }, host: blue2},
		"one reaches a disk's datastore": {
			want: Options{Disks: []DatastoreChoice{{Name: "large"}}}, edit: func(f *fixture) { inventory.Datastores.Set(f.At(blue1), f.Refs(small)) }, host: blue2,
		},
		"one reaches the network": {
			want: Options{Networks: []func(*inventory.Entity) bool{isBackup}}, edit: func(f *fixture) { inventory.Networks.Set(f.At(blue2), f.Refs(backup)) }, host: blue2,
		},
		"none will do": {
			edit: func(f *fixture) {
				inventory.Datastores.Set(f.At(blue1), nil)
				f.At(blue2).Unusable = "disconnected"
			},
			outcome: outcome{problem: "esxi_hostname is needed, since blue has no DRS, and no host of it that is in service reaches small"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(func(f *fixture) {
				f.target.Placement.Host = nil
				inventory.WithoutDRS.Set(f.At(blue), true)
			})
			if row.edit != nil {
				row.edit(f)
			}
			at, set, ok := EnsureHost(row.want, f.target, []*inventory.Entity{f.At(small)})
			if ok != (row.outcome == outcome{}) {
				t.Errorf("ok is %v", ok)
			}
			checkPath(t, at.Host, row.host)
			row.check(t, set)
		})
	}
}
