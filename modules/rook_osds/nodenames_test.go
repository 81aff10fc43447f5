package rookosds

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
)

func TestANodesTwoNames(t *testing.T) {
	const short, long, both = `{name: a}`, `{name: a.lab}`, `{name: a}, {name: a.lab}`
	present := func(name string) storageNode { return storageNode{Name: name, DeviceFilter: new("sd")} }
	absent := func(name string) storageNode { return storageNode{Name: name, State: "absent"} }
	for _, c := range []struct {
		name, before string
		nodes        []storageNode
		after        []string
		refusal      string
	}{
		{name: "by its name", before: short, nodes: []storageNode{present("a.lab")}, after: []string{"a"}},
		{name: "by its label", before: long, nodes: []storageNode{present("a")}, after: []string{"a.lab"}},
		{name: "removed", before: long, nodes: []storageNode{absent("a")}, after: []string{}},
		{name: "renamed", before: short, nodes: []storageNode{absent("a"), present("a.lab")}, after: []string{"a.lab"}},
		{name: "renamed already", before: long, nodes: []storageNode{absent("a"), present("a.lab")}, after: []string{"a.lab"}},
		{name: "twice in the task", before: short, nodes: []storageNode{present("a"), present("a.lab")}, refusal: "the same node"},
		{name: "twice, and new", nodes: []storageNode{present("a"), present("a.lab")}, refusal: "is listed again"},
		{name: "twice in the spec", before: both, nodes: []storageNode{present("a.lab")}, refusal: `again as "a.lab"`},
		{name: "the spec is mended", before: both, nodes: []storageNode{present("a"), absent("a.lab")}, after: []string{"a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, have := range []inventory.Inventory{
				{Nodes: nodesOf(t, "", `{metadata: {name: a.lab, labels: {kubernetes.io/hostname: a}}}`)},
				{NodeNames: map[string]string{"a": "a.lab"}},
			} {
				options, before := &options{Nodes: append([]storageNode{}, c.nodes...)}, spec(t, `{nodes: [`+c.before+`]}`)
				p := new(proposal)
				err := options.adoptNodeNames(before, have)
				if err == nil {
					p, err = propose(options, clusterWith(before), have)
				}
				expectPlan(t, p, err, c.refusal, "")
				if diff := cmp.Diff(c.after, p.after.Names(storagespec.NodesKey)); err == nil && diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}
