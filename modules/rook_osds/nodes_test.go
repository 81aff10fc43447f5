package rookosds

import (
	"testing"

	"settle/modules/rook_osds/inventory"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/schedule"
)

func requiring(expression string) string {
	return `nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [` + expression + `]}]}}`
}

func nodesOf(t *testing.T, clusterSpec string, nodes ...string) *inventory.Nodes {
	var parsed []*schedule.Node
	for _, node := range nodes {
		parsed = append(parsed, kube.Decode[schedule.Node](spec(t, node).Object))
	}
	return inventory.NewNodes(parsed, "kubernetes.io/hostname", rook.Cluster{Object: spec(t, `{spec: {`+clusterSpec+`}}`).Object})
}

func TestWhyTheOperatorSkipsANode(t *testing.T) {
	const (
		tainted  = `spec: {taints: [{key: disk, value: slow, effect: PreferNoSchedule}]}`
		notReady = `status: {conditions: [{type: Ready, status: Unknown}]}`
		hasTaint = "has the taint disk=slow:PreferNoSchedule, which spec.placement does not tolerate"
		outside  = "is outside the nodeAffinity in spec.placement"
	)
	storageRole, otherRole := requiring(`{key: role, operator: In, values: [storage]}`), requiring(`{key: role, operator: NotIn, values: [storage]}`)
	for _, c := range []struct{ name, asked, node, cluster, want string }{
		{"by its name", "a.lab", "", "", ""},
		{"by its hostname label", "a", "", "", ""},
		{"by a label of the operator's choice", "rack1-a", "", "", ""},
		{"misspelt", "b", "", "", "does not exist"},
		{"cordoned", "a", `spec: {unschedulable: true}`, "", "is cordoned"},
		{"not ready", "a", notReady, "", "is not ready"},
		{"not ready, with scheduleAlways", "a", notReady, `storage: {scheduleAlways: true}`, ""},
		{"tainted", "a", tainted, "", hasTaint},
		{"tolerated for all daemons", "a", tainted, `placement: {all: {tolerations: [{operator: Exists}]}, osd: {tolerations: [{key: x}]}}`, ""},
		{"tolerated for OSDs", "a", tainted, `placement: {osd: {tolerations: [{key: disk, value: slow}]}}`, ""},
		{"another value is tolerated", "a", tainted, `placement: {osd: {tolerations: [{key: disk, value: fast}]}}`, hasTaint},
		{"another effect is tolerated", "a", tainted, `placement: {osd: {tolerations: [{key: disk, operator: Exists, effect: NoSchedule}]}}`, hasTaint},
		{"outside the affinity of all daemons", "a", "", `placement: {all: {` + otherRole + `}}`, outside},
		{"the affinity of OSDs comes first", "a", "", `placement: {all: {` + otherRole + `}, osd: {` + storageRole + `}}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			list := nodesOf(t, c.cluster, `{metadata: {name: a.lab, labels: {kubernetes.io/hostname: a, example.com/host: rack1-a, role: storage}}, `+c.node+`}`)
			if got := list.WhySkipped(c.asked); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPlansAgainstTheNodes(t *testing.T) {
	tolerant := `placement: {tolerations: [{key: storage, operator: Exists}]}`
	before := `{nodes: [{name: a}], storageClassDeviceSets: [` + setWith("pinned", tolerant, data) + `,` + setWith("portable", "portable: true", data) + `]}`
	have := inventory.Inventory{
		OSDs: []rook.OSD{{ID: 0, Host: "b", Set: "pinned", Claim: "x"}, {ID: 1, Set: "portable", Claim: "y"}},
		Nodes: nodesOf(t, "", `{metadata: {name: a, labels: {zone: one}}}`, `{metadata: {name: c}, spec: {unschedulable: true}}`,
			`{metadata: {name: b, labels: {zone: two}}, spec: {taints: [{key: storage, effect: NoSchedule}]}}`),
	}
	inZone := func(set, zone string) string {
		return oneSet(`{name: ` + set + `, placement: {` + requiring(`{key: zone, operator: In, values: [`+zone+`]}`) + `}}`)
	}
	for _, c := range []struct{ name, before, task, refusal, warning string }{
		{"a new node that is missing", before, oneNode(`{name: d}`), `node "d" does not exist`, ""},
		{"a new node that is cordoned", before, oneNode(`{name: c}`), `node "c" is cordoned`, ""},
		{"an old node that is cordoned", `{nodes: [{name: c}]}`, oneNode(`{name: c, deviceFilter: sd}`), "", `Node "c" is cordoned`},
		{"an old node that is missing, with nothing to write", `{nodes: [{name: d}]}`, `{}`, "", `Node "d" does not exist`},
		{"a list that comes into use", `{useAllNodes: true, nodes: [{name: d}]}`, `{UseAllNodes: false}`, `node "d" does not exist`, ""},
		{"a pinned OSD loses its node", before, inZone("pinned", "one"), "no node on which osd.0 can run", ""},
		{"a pinned OSD keeps its node", before, inZone("pinned", "two"), "", ""},
		{"a pinned OSD loses its toleration", before, oneSet(`{name: pinned, placement: {tolerations: []}}`), "no node on which osd.0 can run", ""},
		{"a portable OSD has a node left", before, inZone("portable", "one"), "", ""},
		{"a portable OSD has none", before, inZone("portable", "three"), "no node on which osd.1 can run", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := propose(task(t, c.task), clusterWith(spec(t, c.before)), have)
			expectPlan(t, p, err, c.refusal, c.warning)
		})
	}
}

func TestPlacementsAreJoined(t *testing.T) {
	const east, west, storage = `{key: zone, operator: In, values: [east]}`, `{key: zone, operator: In, values: [west]}`, `{key: role, operator: Exists}`
	either := func(first, second string) string { return requiring(first + `]}, {matchExpressions: [` + second) }
	for _, c := range []struct {
		name, all, set, topology string
		allowed                  bool
	}{
		{"both fit", requiring(storage), requiring(east), "zone=east", true},
		{"all alone keeps its terms", either(west, east), "", "", true},
		{"all loses its second term", either(west, east), requiring(storage), "", false},
		{"the set keeps its second term", requiring(west), either(west, east), "", true},
		{"a zone drops the set's second term", "", either(west, east), "zone=east", false},
		{"another zone", "", "", "zone=west", false},
	} {
		list := nodesOf(t, `placement: {all: {`+c.all+`}}`, `{metadata: {name: a, labels: {zone: east, role: storage}}}`)
		if got := list.CanRun(rook.OSD{Topology: c.topology}, schedule.ParsePlacement(spec(t, `{`+c.set+`}`).Object)); got != c.allowed {
			t.Errorf("%s: allowed is %t", c.name, got)
		}
	}
}

func TestANewNodeMustTakeAnOSDsPod(t *testing.T) {
	const node, tolerant = `{metadata: {name: a, labels: {role: storage}}, spec: {taints: [{key: x, effect: NoSchedule}]}}`, `tolerations: [{key: x}]`
	for cluster, refusal := range map[string]string{
		`placement: {all: {` + tolerant + `}}`:                                         "",
		`placement: {all: {` + tolerant + `}}, storage: {onlyApplyOSDPlacement: true}`: "onlyApplyOSDPlacement",
		`placement: {all: {` + requiring(`{key: gpu, operator: Exists}`) + `}, osd: {` + tolerant + `, ` + requiring(`{key: role, operator: Exists}`) + `}}`: "joins it with spec.placement.all",
	} {
		p, err := propose(task(t, oneNode(`{name: a}`)), clusterWith(spec(t, `{}`)), inventory.Inventory{Nodes: nodesOf(t, cluster, node)})
		expectPlan(t, p, err, refusal, "")
	}
}
