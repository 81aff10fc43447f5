// Package pvctest makes claims for tests.
package pvctest

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

// The annotations of common states, to which a test appends its own.
const (
	Importing = `P.import.source: http, `
	Cloning   = `k8s.io/CloneRequest: vms/golden, `
	// Warm is a warm import that has copied a checkpoint.
	Warm = Importing + `P.pod.phase: Succeeded, P.checkpoint.current: snap-2, `
)

// Object reads YAML, in which P. stands for the prefix of CDI's annotations. "" gives the zero Object.
func Object(t *testing.T, text string) kube.Object {
	t.Helper()
	if text == "" {
		return kube.Object{}
	}
	encoded, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "P.", "cdi.kubevirt.io/storage.")))
	if err != nil {
		t.Fatal(err)
	}
	return kube.Parse(string(encoded))
}

// Claim is vms/data. status starts with the phase, and each part is the inside of a YAML flow mapping.
func Claim(t *testing.T, status, annotations, spec string) pvc.Claim {
	t.Helper()
	return pvc.ClaimOf(Object(t, `{metadata: {name: data, namespace: vms, annotations: {`+annotations+`}}, spec: {`+spec+`}, status: {phase: `+status+`}}`))
}

// ExpectRefusal wants an error with the phrase, or with "" none.
func ExpectRefusal(t *testing.T, err error, phrase string) {
	t.Helper()
	if (err == nil) != (phrase == "") || err != nil && !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %q", err, phrase)
	}
}
