package dependents

import (
	"slices"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab/kubelab/pvctest"
)

func TestDisksOf(t *testing.T) {
	volume := func(source string) string {
		return `spec: {template: {spec: {volumes: [{name: a}, {name: b, ` + source + `}]}}}`
	}
	plugged := func(source string) string {
		return `status: {volumeRequests: [{addVolumeOptions: {volumeSource: {` + source + `}}}]}`
	}
	migrated := func(condition string) string {
		return `status: {conditions: [` + condition + `], volumeUpdateState: {volumeMigrationState: {migratedVolumes: [{sourcePVCInfo: {claimName: data}}]}}}`
	}
	for text, want := range map[string]bool{
		volume(`dataVolume: {name: data}`):                                        true,
		volume(`persistentVolumeClaim: {claimName: data}`):                        true,
		volume(`ephemeral: {persistentVolumeClaim: {claimName: data}}`):           true,
		volume(`memoryDump: {claimName: data}`):                                   true,
		`spec: {template: {spec: {utilityVolumes: [{claimName: data}]}}}`:         true,
		`spec: {dataVolumeTemplates: [{metadata: {name: data}}]}`:                 true,
		plugged(`dataVolume: {name: data}`):                                       true,
		plugged(`persistentVolumeClaim: {claimName: data}`):                       true,
		`status: {memoryDumpRequest: {claimName: data}}`:                          true,
		migrated(`{type: ManualRecoveryRequired, status: "True"}`):                true,
		migrated(`{type: VolumesChange, status: "False"}`):                        false,
		volume(`configMap: {name: data}`):                                         false,
		volume(`dataVolume: {name: data-2}`):                                      false,
		`spec: {template: {spec: {resourceClaims: [{resourceClaimName: data}]}}}`: false,
	} {
		if got := slices.Contains(disksOf(pvctest.Object(t, "{"+text+"}")), "data"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestIsPlainClone(t *testing.T) {
	const byDriver = `dataSource: {kind: PersistentVolumeClaim, name: golden}`
	for name, c := range map[string]struct {
		phase, annotations, spec string
		want                     bool
	}{
		"CDI has yet to copy":         {phase: "Bound", annotations: pvctest.Cloning, want: true},
		"CDI has copied":              {phase: "Bound", annotations: pvctest.Cloning + `k8s.io/CloneOf: "true"`},
		"a namesake elsewhere":        {phase: "Bound", annotations: `k8s.io/CloneRequest: images/golden`},
		"the driver has yet to copy":  {phase: "Pending", spec: byDriver, want: true},
		"the driver has copied":       {phase: "Bound", spec: byDriver},
		"a snapshot of the same name": {phase: "Pending", spec: `dataSource: {kind: VolumeSnapshot, name: golden}`},
	} {
		if got := isPlainClone(pvctest.Claim(t, c.phase, c.annotations, c.spec), kube.Claims.In("vms").Named("golden")); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
