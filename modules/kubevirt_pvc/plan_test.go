package kubevirtpvc

import (
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

func TestPlanPresent(t *testing.T) {
	const have = `{metadata: {labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], newField: 1, resources: {requests: {storage: 2Gi}}}, status: {phase: Bound, capacity: {storage: 2Gi}}}`
	size := func(text string) string { return `{spec: {resources: {requests: {storage: ` + text + `}}}}` }
	for _, c := range []struct {
		name, have, wanted string
		rules              updateRules
		patch, refusal     string
	}{
		{name: "a new claim lacks fields", wanted: `{}`, refusal: "needs size and access_modes"},
		{name: "the same size in another spelling", have: have, wanted: size("2048Mi"), patch: `{}`},
		{name: "growth is sent as it was typed", have: have, wanted: size("2.5Gi"), patch: size("2.5Gi")},
		{name: "a shrink is quoted as it was typed", have: have, wanted: size("1.5Gi"), refusal: "asks for 2Gi and holds 2Gi, and the task asks for 1.5Gi"},
		{name: "at least", have: have, wanted: size("1Gi"), rules: updateRules{atLeast: true}, patch: `{}`},
		{name: "a label is removed", have: have, wanted: `{metadata: {labels: {a: null}}}`, patch: `{metadata: {labels: {a: null}}}`},
		{name: "force keeps a field that we do not know", have: have, wanted: `{}`, rules: updateRules{force: true}, patch: `{metadata: {labels: {a: null}}}`},
		{name: "access modes", have: have, wanted: `{spec: {accessModes: [ReadWriteMany]}}`, refusal: "access_modes cannot be changed"},
		{name: "a limit", have: have, wanted: `{spec: {resources: {limits: {storage: 1.5Gi}}}}`, refusal: `it is not set, and the task asks for "1.5Gi"`},
		{name: "a value of the wrong type", have: have, wanted: `{spec: {storageClassName: 5}}`, refusal: "the task asks for 5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := planPresent(pvctest.Object(t, c.wanted).Tree(), pvc.ClaimOf(pvctest.Object(t, c.have)), c.rules)
			pvctest.ExpectRefusal(t, err, c.refusal)
			if got := kube.ObjectOf(p.Change.Patch()).Raw; err == nil && got != pvctest.Object(t, c.patch).Raw {
				t.Errorf("the patch is %s", got)
			}
		})
	}
}

func TestValidateDefinition(t *testing.T) {
	for _, c := range []struct{ name, definition, refusal string }{
		{"pasted from the server", `{kind: PersistentVolumeClaim, status: {capacity: {storage: "1e-999999999"}}}`, ""},
		{"a huge request", `{spec: {resources: {requests: {storage: "1e-999999999"}}}}`, "is out of range"},
		{"a huge limit of another resource", `{spec: {resources: {limits: {iops: "1e999999999"}}}}`, "is out of range"},
		{"text for a list", `{spec: {accessModes: ReadWriteOnce}}`, "resource_definition.spec.accessModes must be a list"},
		{"a list for a dictionary", `{spec: {resources: [a]}}`, "resource_definition.spec.resources must be a dictionary"},
		{"a fraction as a label", `{metadata: {labels: {a: 1.5}}}`, "labels.a must be a string"},
		{"a number as the volume mode", `{spec: {volumeMode: 1}}`, "volume_mode must be Filesystem or Block (got 1)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := options{Name: "data", Namespace: "vms", MergeType: []string{"merge"}, ResourceDefinition: pvctest.Object(t, c.definition).Tree()}
			pvctest.ExpectRefusal(t, options.Validate(), c.refusal)
		})
	}
}
