package placement

import "testing"

func TestChoosePool(t *testing.T) {
	for name, row := range map[string]struct {
		want       Options
		edit       func(*fixture)
		pool, host string
		outcome
	}{
		"the clusters are not read yet": {edit: func(f *fixture) { blank(f); f.target.ComputeRead = false }, outcome: outcome{reads: true}},
		"no place is given":             {edit: blank, pool: bluePool, outcome: outcome{warning: "so blue is used"}},
		"a cluster":                     {want: Options{Cluster: "green"}, pool: greenPool},
		"a host in another letter case": {want: Options{ESXiHostname: "GREEN1"}, pool: greenPool, host: green1},
		"a pool in the VM's cluster":    {want: Options{ResourcePool: "batch"}, pool: bluePool + "/batch", host: blue1},
		"a pool by the end of its path": {want: Options{ResourcePool: "green/Resources/batch"}, pool: greenPool + "/batch"},
		"two pools for a new VM":        {want: Options{ResourcePool: "batch"}, edit: blank, outcome: outcome{problem: "resource_pool batch could be any of"}},
		"a pool of another cluster":     {want: Options{Cluster: "blue", ResourcePool: "test"}, edit: blank, outcome: outcome{problem: "resource_pool test was not found"}},
		"an unknown cluster":            {want: Options{Cluster: "red"}, edit: blank, outcome: outcome{problem: "cluster red was not found; the choices here are blue"}},
		"a host in maintenance": {
			want: Options{ESXiHostname: "blue2"}, edit: func(f *fixture) { f.At(blue2).Unusable = "in maintenance mode" },
			pool: bluePool, host: blue2, outcome: outcome{problem: "esxi_hostname blue2 is in maintenance mode"},
		},
		"a standalone host by its address": {
			want: Options{ESXiHostname: "192.0.2.1", Address: "192.0.2.1"}, pool: bluePool, host: blue1,
			edit: func(f *fixture) {
				f.target.VCenter = false
				delete(f.Entities, f.At(blue2).Ref)
				delete(f.Entities, f.At(green1).Ref)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			at, set, ok := ChoosePool(row.want, newFixture(row.edit).target)
			if ok != (row.pool != "") {
				t.Errorf("ok is %v", ok)
			}
			checkPath(t, at.Pool, row.pool)
			checkPath(t, at.Host, row.host)
			row.check(t, set)
		})
	}
}
