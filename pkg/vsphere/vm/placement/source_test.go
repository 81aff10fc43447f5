package placement

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

func TestChooseSource(t *testing.T) {
	byUUID := newFixture(nil).Refs(web, template)
	for name, row := range map[string]struct {
		want   Source
		edit   func(*fixture)
		toRead string
		ok     bool
		outcome
	}{
		"the one in the VM's datacenter": {want: Source{Template: "debian"}, toRead: template, outcome: outcome{reads: true}},
		"a path to another datacenter":   {want: Source{Template: "/Other/vm/debian"}, toRead: "/Other/vm/debian", outcome: outcome{reads: true}},
		"a UUID":                         {want: Source{Template: "42", ByUUID: byUUID[:1]}, toRead: web, outcome: outcome{reads: true}},
		"a UUID that two have":           {want: Source{Template: "42", ByUUID: byUUID}, outcome: outcome{problem: "template 42 is the UUID of 2 VMs"}},
		"a wrong path":                   {want: Source{Template: "old/web"}, outcome: outcome{problem: "template old/web does not exist; there is " + web}},
		"a slip":                         {want: Source{Template: "debain", VMNames: []string{"debian"}}, outcome: outcome{problem: "the nearest is debian"}},
		"it has been read":               {edit: func(f *fixture) { f.target.Source = f.target.VM }, ok: true},
		"it has no configuration":        {edit: func(f *fixture) { f.target.Source = &vsphere.VM{} }, outcome: outcome{problem: "cannot be cloned: it is inaccessible"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(row.edit)
			set, ok := ChooseSource(row.want, f.target)
			if ok != row.ok {
				t.Errorf("ok is %v", ok)
			}
			checkPath(t, f.Get(set.Needs.Source), row.toRead)
			row.check(t, set)
		})
	}
}

func TestChooseSnapshot(t *testing.T) {
	source := &vsphere.VM{Snapshot: &types.VirtualMachineSnapshotInfo{RootSnapshotList: []types.VirtualMachineSnapshotTree{
		{Name: "daily", ChildSnapshotList: []types.VirtualMachineSnapshotTree{{Name: "v1%2f2", Snapshot: vsphere.Ref{Value: "snapshot-2"}}, {Name: "daily"}}},
	}}}
	for name, row := range map[string]struct {
		typed, id string
		outcome
	}{
		"none is asked for":    {},
		"a child with a slash": {typed: "v1/2", id: "snapshot-2"},
		"two have the name":    {typed: "daily", outcome: outcome{problem: "names 2 of [daily, v1/2, daily]"}},
		"none has it":          {typed: "weekly", outcome: outcome{problem: "snapshot_src weekly must name one snapshot of debian, but names 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			ref, set := ChooseSnapshot(Source{Template: "debian", Snapshot: row.typed}, change.Target{Server: &change.Server{Source: source}})
			if got := optional.ValueOr(ref, vsphere.Ref{}).Value; got != row.id {
				t.Errorf("got %q, want %q", got, row.id)
			}
			row.check(t, set)
		})
	}
}
