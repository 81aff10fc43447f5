package rookosds

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/modules/rook_osds/inventory"
	"settle/pkg/rook"
)

func TestInheritedResources(t *testing.T) {
	cluster := rook.Cluster{Object: spec(t, `{spec: {resources: {osd: {requests: {memory: 4Gi}, limits: {memory: 4Gi}}, osd-nvme: {}},
  storage: {nodes: [{name: a}, {name: fast}, {name: big, resources: {requests: {memory: 8Gi}, limits: {memory: 8Gi}}}]}}}`).Object}
	have := inventory.Inventory{OSDs: []rook.OSD{{ID: 0, Host: "a", Class: "hdd"}, {ID: 1, Host: "fast", Class: "nvme"}}}
	for node, refusal := range map[string]string{
		`{name: a, resources: {requests: {memory: 8Gi}}}`:                        "limit 4Gi is below the request 8Gi",
		`{name: new, resources: {limits: {memory: 2Gi}}}`:                        "limit 2Gi is below the request 4Gi",
		`{name: big, resources: {limits: null}}`:                                 "limit 4Gi is below the request 8Gi",
		`{name: a, resources: {requests: {memory: 8Gi}, limits: {memory: 8Gi}}}`: "",
		`{name: a, resources: {requests: {memory: 8Gi}, limits: {cpu: 2}}}`:      "",
		`{name: a, resources: {requests: {memory: 2Gi}}}`:                        "",
		`{name: fast, resources: {requests: {memory: 8Gi}}}`:                     "",
	} {
		p, err := propose(task(t, oneNode(node)), cluster, have)
		expectPlan(t, p, err, refusal, "")
	}
}

func TestAClassBesideTheLabel(t *testing.T) {
	have := inventory.Inventory{Nodes: nodesOf(t, "", `{metadata: {name: a, labels: {osd.rook.io/device-class: fast}}}`, `{metadata: {name: b}}`)}
	const forAll, classed = `{config: {deviceClass: ssd}}`, `{nodes: [{name: a, config: {deviceClass: ssd}}]}`
	for _, c := range []struct{ name, before, task, refusal, warning string }{
		{"the node's", `{nodes: [{name: a}]}`, oneNode(`{name: a, config: {deviceClass: fast}}`), inventory.ClassLabel, ""},
		{"the cluster's", forAll, oneNode(`{name: a}`), inventory.ClassLabel, ""},
		{"the cluster's, for all nodes", forAll, `{UseAllNodes: true}`, inventory.ClassLabel, ""},
		{"a node without the label", forAll, oneNode(`{name: b}`), "", ""},
		{"a device's", `{}`, oneNode(`{name: a, devices: [{name: sdb, config: {deviceClass: ssd}}]}`), "", ""},
		{"in the spec already", classed, oneNode(`{name: b}`), "", inventory.ClassLabel},
		{"removed", classed, oneNode(`{name: a, config: {deviceClass: null}}`), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := propose(task(t, c.task), clusterWith(spec(t, c.before)), have)
			expectPlan(t, p, err, c.refusal, c.warning)
		})
	}
}

func TestADevicesClassRestartsItsOSD(t *testing.T) {
	const nvme = `config: {deviceClass: nvme}`
	for _, c := range []struct {
		name, allowed, release, node string
		want                         []int
	}{
		{"by name", "true", "v1.19.6", `devices: [{name: sdb, ` + nvme + `}, {name: sdc}]`, []int{0}},
		{"by path", "true", "", `devices: [{name: /dev/sdb, ` + nvme + `}, {fullpath: /dev/sdc, ` + nvme + `}]`, []int{0, 1}},
		{"the class that it has", "true", "v1.20.0", `devices: [{name: sdb, config: {deviceClass: hdd}}]`, nil},
		{"before the node's", "true", "v1.20.0", nvme + `, devices: [{name: sdb, config: {deviceClass: hdd}}]`, []int{1}},
		{"an older release", "true", "v1.19.5", `devices: [{name: sdb, ` + nvme + `}]`, nil},
		{"not allowed", "false", "v1.20.0", `devices: [{name: sdb, ` + nvme + `}]`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := clusterWith(spec(t, `{allowDeviceClassUpdate: `+c.allowed+`, nodes: [{name: a}]}`))
			have := inventory.Inventory{OSDs: []rook.OSD{
				{ID: 0, Host: "a", Class: "hdd", BlockPath: "/dev/sdb", RookVersion: c.release},
				{ID: 1, Host: "a", Class: "hdd", BlockPath: "/dev/sdc", RookVersion: c.release},
			}}
			p := merge(task(t, oneNode(`{name: a, `+c.node+`}`)), state{cluster, have})
			if diff := cmp.Diff(c.want, p.restarts()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
