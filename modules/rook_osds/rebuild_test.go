package rookosds

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/modules/rook_osds/inventory"
	"settle/pkg/rook"
)

// expectPlan checks that a plan is refused with one phrase, or else made with a warning that has the other, or with none.
func expectPlan(t *testing.T, p *proposal, err error, refusal, warning string) {
	t.Helper()
	if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		t.Errorf("the error is %v, want %q", err, refusal)
	}
	if got := strings.Join(p.warnings, " "); (got == "") != (warning == "") || !strings.Contains(got, warning) {
		t.Errorf("the warnings are %q, want %q", got, warning)
	}
}

func setWith(name, fields string, templates ...string) string {
	return strings.Replace(set(name, templates...), "{", "{"+fields+", ", 1)
}

var (
	metadata = template("metadata", "1Gi")
	running  = `{config: {databaseSizeMB: "512"}, nodes: [{name: one}, {name: two, config: {encryptedDevice: "true"}}, {name: empty}], storageClassDeviceSets: [` +
		strings.Join([]string{set("plain", data), setWith("locked", "encrypted: true, portable: true", data, metadata), set("unused", data)}, ",") + `]}`
	runningOSDs = inventory.Inventory{
		OSDs: []rook.OSD{
			{ID: 0, Host: "one"}, {ID: 1, Host: "two"}, {ID: 2, Host: "one", Set: "plain", Claim: "a", Class: "hdd"},
			{ID: 3, Set: "locked", Claim: "b", Class: "ssd"}, {ID: 4, Host: "one", Fenced: true},
		},
		Claims: []rook.Claim{{Name: "a", Set: "plain"}},
	}
)

func oneSet(item string) string  { return `{DeviceSets: [` + item + `]}` }
func oneNode(item string) string { return `{Nodes: [` + item + `]}` }

func TestUnreadFieldsThatTheSpecHas(t *testing.T) {
	before := spec(t, `{nodes: [{name: one, volumeClaimTemplates: [`+data+`]}], storageClassDeviceSets: [`+
		setWith("a", `config: {osdsPerDevice: "2", deviceClass: ssd}`, data)+`]}`)
	for _, c := range []struct{ name, task, refusal, warning string }{
		{"the same config", oneSet(`{name: a, count: 3, config: {osdsPerDevice: 2, deviceClass: null}}`), "", "does not read the config"},
		{"one more key", oneSet(`{name: a, config: {osdsPerDevice: 2, encryptedDevice: true}}`), "encrypted: true", ""},
		{"the same templates", oneNode(`{name: one, volumeClaimTemplates: [` + template("data", "10240Mi") + `]}`), "", "makes no claims"},
		{"other templates", oneNode(`{name: one, volumeClaimTemplates: [` + metadata + `]}`), "device_sets", ""},
		{"a task that leaves them out", oneSet(`{name: a, count: 3}`), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := propose(task(t, c.task), clusterWith(before), inventory.Inventory{})
			expectPlan(t, p, err, c.refusal, c.warning)
		})
	}
}

func TestChangesToRunningOSDs(t *testing.T) {
	for _, c := range []struct{ name, task, refusal, warning string }{
		{"encryption on", oneSet(`{name: plain, encrypted: true}`), "changing encrypted to true would break osd.2", ""},
		{"encryption off", oneSet(`{name: locked, encrypted: false}`), "changing encrypted to false would break osd.3", ""},
		{"portable on", oneSet(`{name: plain, portable: true}`), "changing portable to true", ""},
		{"portable off", oneSet(`{name: locked, portable: false}`), "changing portable to false", ""},
		{"a metadata template", oneSet(set("plain", data, metadata)), `adding the template "metadata"`, ""},
		{"a wal template", oneSet(set("locked", data, metadata, template("wal", "1Gi"))), `adding the template "wal"`, ""},
		{"wal in place of metadata", oneSet(set("locked", data, template("wal", "1Gi"))), "cannot be renamed or removed", ""},
		{"the same settings again", oneSet(`{name: plain, count: 3, encrypted: false, portable: false}`), "", ""},
		{"all of it on a set with no OSD", oneSet(setWith("unused", "encrypted: true, portable: true", data, metadata)), "", ""},
		{"a node's encryption on", oneNode(`{name: one, config: {encryptedDevice: true}}`), "encryptedDevice would break osd.0, osd.4", ""},
		{"a node's encryption removed", oneNode(`{name: two, config: {encryptedDevice: null}}`), "encryptedDevice would break osd.1", ""},
		{"encryption on a node with no OSD", oneNode(`{name: empty, config: {encryptedDevice: true}}`), "", ""},
		{"another class", oneSet(set("plain", strings.Replace(data, block, block+", storageClassName: new", 1))), "", "keep their storage class"},
		{"a set's config", oneSet(`{name: plain, config: {deviceClass: ssd}}`), "crushDeviceClass", ""},
		{"a set's config emptied", oneSet(`{name: plain, config: {deviceClass: null}}`), "", ""},
		{"a node's templates", oneNode(`{name: one, volumeClaimTemplates: [` + data + `]}`), "makes no claims", ""},
		{"a node's templates emptied", oneNode(`{name: one, volumeClaimTemplates: []}`), "", ""},
		{"a cpu limit below the request", oneNode(`{name: one, resources: {limits: {cpu: 1}, requests: {cpu: 2}}}`), "the cpu limit 1 is below", ""},
		{"a huge size", oneSet(set("plain", template("data", `"1e999999999"`))), `spec.resources.requests.storage is "1e999999999"`, ""},
		{"a huge request", oneSet(`{name: plain, resources: {requests: {memory: "1e999999999"}}}`), "resources.requests.memory is", ""},
		{"a tiny limit", oneNode(`{name: one, resources: {limits: {cpu: "1e-999999999"}}}`), "resources.limits.cpu is", ""},
		{"a unit that is none", oneNode(`{name: one, resources: {limits: {memory: 4GB}}}`), "such as 500m or 4Gi", ""},
		{"a huge number that is no quantity", oneNode(`{name: one, config: {note: "1e999999999"}}`), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := propose(task(t, c.task), clusterWith(spec(t, running)), runningOSDs)
			expectPlan(t, p, err, c.refusal, c.warning)
		})
	}
}

func TestANodesEncryptionIsNotLostWithTheList(t *testing.T) {
	options := &options{UseAllNodes: new(true), Nodes: []storageNode{{Name: "one", State: "absent"}, {Name: "two", State: "absent"}, {Name: "empty", State: "absent"}}}
	p, err := propose(options, clusterWith(spec(t, running)), runningOSDs)
	expectPlan(t, p, err, "encryptedDevice would break osd.1", "")
}

func TestRestarts(t *testing.T) {
	cluster := rook.Cluster{Object: spec(t, `{spec: {resources: {osd: {requests: {cpu: 1}}, osd-ssd: {requests: {cpu: 4}}}, storage: `+running+`}}`).Object}
	annotated := func(annotation string) string {
		return oneSet(set("plain", strings.Replace(data, `name: "data"`, `name: data, annotations: {`+annotation+`}`, 1)))
	}
	for _, c := range []struct {
		name, task string
		want       []int
	}{
		{"growth", `{DeviceFilter: sd, DeviceSets: [{name: plain, count: 9}], Nodes: [{name: one, devices: [{name: sdz}]}, {name: new}]}`, nil},
		{"what only a prepare job reads", oneSet(`{name: plain, config: {a: b}, preparePlacement: {tolerations: [{operator: Exists}]}}`), nil},
		{"a set's resources", oneSet(`{name: plain, resources: {limits: {memory: 8Gi}}}`), []int{2}},
		{"resources that the device class overrides", oneSet(`{name: locked, resources: {limits: {memory: 8Gi}}}`), nil},
		{"placement", oneSet(`{name: locked, placement: {tolerations: [{operator: Exists}]}}`), []int{3}},
		{"the scheduler", oneSet(`{name: plain, schedulerName: other}`), []int{2}},
		{"tuning", `{DeviceSets: [{name: plain, tuneDeviceClass: true}, {name: locked, tuneFastDeviceClass: true}]}`, []int{2, 3}},
		{"a larger data volume", oneSet(set("plain", template("data", "20Gi"))), []int{2}},
		{"a larger metadata volume", oneSet(set("locked", data, template("metadata", "2Gi"))), nil},
		{"the initial weight", annotated(`crushInitialWeight: "1"`), []int{2}},
		{"a class that may not be updated", annotated(`crushDeviceClass: nvme`), nil},
		{"a node's resources, but not its set's OSD or a fenced one", oneNode(`{name: one, resources: {requests: {memory: 4Gi}}}`), []int{0}},
		{"the resources that a node has already", oneNode(`{name: one, resources: {requests: {cpu: 1000m}}}`), nil},
		{"a node's config", oneNode(`{name: two, config: {osdsPerDevice: 2}}`), []int{1}},
		{"the config that a node has already", oneNode(`{name: two, config: {osdsPerDevice: 1, databaseSizeMB: 512}}`), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, merge(task(t, c.task), state{cluster, runningOSDs}).restarts()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
