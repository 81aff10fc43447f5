package rookosds

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

const block = `accessModes: [ReadWriteOnce], volumeMode: Block`

func template(name, size string) string {
	return `{metadata: {name: "` + name + `"}, spec: {` + block + `, resources: {requests: {storage: ` + size + `}}}}`
}

func set(name string, templates ...string) string {
	return `{name: "` + name + `", count: 2, volumeClaimTemplates: [` + strings.Join(templates, ",") + `]}`
}

func spec(t *testing.T, text string) storagespec.Spec {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return storagespec.Spec{Object: kube.Parse(string(converted))}
}

// task reads options whose keys are the Go fields' names.
func task(t *testing.T, text string) *options {
	t.Helper()
	var options options
	if err := yaml.UnmarshalStrict([]byte(text), &options); err != nil {
		t.Fatal(err)
	}
	return &options
}

var data = template("data", "10Gi")

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, before, task, changes string }{
		{"no options", `{useAllNodes: true}`, `{}`, `{}`},
		{"a new set goes last", `{storageClassDeviceSets: [{name: a, future: 1}]}`, `{DeviceSets: [{name: b, count: 1}]}`,
			`{storageClassDeviceSets: [{name: a, future: 1}, {name: b, count: 1}]}`},
		{"a dictionary is merged", `{nodes: [{name: a, config: {k: "1", x: "2"}}]}`, `{Nodes: [{name: a, config: {k: null, z: true}}]}`,
			`{nodes: [{name: a, config: {x: "2", z: "true"}}]}`},
		{"a list is replaced", `{nodes: [{name: a, devices: [{name: sdb}, {name: sdc}]}]}`, `{Nodes: [{name: a, devices: [{name: sdd}]}]}`,
			`{nodes: [{name: a, devices: [{name: sdd}]}]}`},
		{"a list is emptied", `{nodes: [{name: a, devices: [{name: sdb}]}]}`, `{Nodes: [{name: a, devices: []}]}`, `{nodes: [{name: a, devices: []}]}`},
		{"a filter is removed", `{deviceFilter: sd}`, `{DeviceFilter: ""}`, `{deviceFilter: ""}`},
		{"false is absent", `{storageClassDeviceSets: [{name: a}]}`, `{UseAllNodes: false, UseAllDevices: false, DeviceFilter: "", DeviceSets: [{name: a, portable: false}]}`, `{}`},
		{"but a node's false overrides", `{nodes: [{name: a}]}`, `{Nodes: [{name: a, useAllDevices: false}]}`, `{nodes: [{name: a, useAllDevices: false}]}`},
		{"as a Go client saves it",
			`{storageClassDeviceSets: [{name: a, resources: {limits: {cpu: 500m}}, volumeClaimTemplates: [{metadata: {creationTimestamp: null}, status: {}, spec: {resources: {requests: {storage: 1Ti}}}}]}]}`,
			`{DeviceSets: [{name: a, resources: {limits: {cpu: 0.5}}, volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1024Gi}}}}]}]}`, `{}`},
		{"an empty selector counts", `{storageClassDeviceSets: [{name: a}]}`, `{DeviceSets: [{name: a, placement: {topologySpreadConstraints: [{labelSelector: {}}]}}]}`,
			`{storageClassDeviceSets: [{name: a, placement: {topologySpreadConstraints: [{labelSelector: {}}]}}]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := task(t, c.task)
			p := merge(options, state{cluster: clusterWith(spec(t, c.before))})
			if diff := cmp.Diff(spec(t, c.changes).Tree(), asTree(p.changes)); diff != "" {
				t.Error(diff)
			}
			if again := merge(options, state{cluster: clusterWith(p.after)}); len(again.changes) > 0 {
				t.Errorf("a rerun changes %v", again.changes)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	before := `{useAllNodes: true, storageClassDeviceSets: [` + set("used", data) + `]}`
	have := inventory.Inventory{OSDs: []rook.OSD{{ID: 0, Host: "one"}, {ID: 1, Set: "used", Claim: "used-data-0"}}}
	sets := func(item string) string { return `{DeviceSets: [` + item + `]}` }
	for options, phrase := range map[string]string{
		sets(set("a")): "no volumeClaimTemplates",
		sets(`{name: a, volumeClaimTemplates: [` + data + `]}`): "needs a count",
		sets(set("a", `{}`)):                                                            "needs a size",
		sets(set("a", template("data", "10GB"))):                                        "needs a size",
		sets(set("a", `{spec: {resources: {requests: {storage: 1Gi}}}}`)):               "accessModes",
		sets(set("a", template("wal", "1Gi"), template("metadata", "1Gi"))):             "no data template",
		sets(set("a", data, template("", "1Gi"))):                                       "duplicate template",
		sets(set("a", data, template("db", "1Gi"))):                                     "must be named",
		sets(set("Bad Name", data)):                                                     "the name is not valid",
		sets(set(strings.Repeat("a", 60), data)):                                        "over 63",
		sets(set("used", template("data", "10G"))):                                      "cannot become smaller (10Gi to 10G)",
		sets(set("used", template("block", "10Gi"))):                                    "cannot be renamed",
		sets(`{name: used, resources: {limits: {memory: 1G}, requests: {memory: 2G}}}`): "below the request",
		`{DevicePathFilter: "(a"}`:                                                      "devicePathFilter is not a valid",
		`{Nodes: [{name: one}]}`:                                                        "ignores nodes",
		`{UseAllNodes: false}`:                                                          `node "one" would leave`,
		`{UseAllNodes: false, Nodes: [{name: one, deviceFilter: "vd[a"}]}`:              `node "one": deviceFilter`,
		`{UseAllNodes: false, Nodes: [{name: one}, {name: "t w o"}]}`:                   "not valid for a node",
		`{UseAllNodes: false, Nodes: [{name: one}]}`:                                    "",
		sets(set("a.b", template("any name", "1Gi"))):                                   "",
		sets(set("used", template("", "1Ti"))):                                          "",
	} {
		_, err := propose(task(t, options), clusterWith(spec(t, before)), have)
		if (err == nil) != (phrase == "") || err != nil && !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s gives %v, want %q", options, err, phrase)
		}
	}
}

func TestProblemsThatWereThere(t *testing.T) {
	before := spec(t, `{storageClassDeviceSets: [`+set("a", data)+`,`+set("a", data)+`]}`)
	if p, err := propose(&options{}, clusterWith(before), inventory.Inventory{}); err != nil || len(p.warnings) != 1 {
		t.Errorf("a pure wait gives %v and the warnings %q", err, p.warnings)
	}
	if _, err := propose(task(t, `{DeviceFilter: sd}`), clusterWith(before), inventory.Inventory{}); err == nil || !strings.Contains(err.Error(), "duplicate name (this is already") {
		t.Errorf("a write gives %v", err)
	}
}

func clusterWith(storage storagespec.Spec) rook.Cluster {
	return rook.Cluster{Object: kube.Parse(`{"spec":{"storage":` + storage.Raw + `}}`)}
}

// propose merges and validates. A refused proposal has no warnings, since the engine shows none.
func propose(options *options, cluster rook.Cluster, have inventory.Inventory) (*proposal, error) {
	p := merge(options, state{cluster, have})
	err := p.validate(false)
	if err != nil {
		p.warnings = nil
	}
	return p, err
}
