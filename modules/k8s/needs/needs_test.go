package needs

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/pkg/jsontree"
	"settle/pkg/lists"
)

func later(t *testing.T, texts ...string) []bool {
	return Later(lists.Map(texts, func(text string) (definition jsontree.Tree) {
		if err := yaml.Unmarshal([]byte(text), &definition); err != nil {
			t.Fatal(err)
		}
		return definition
	}))
}

func TestWhatAPodNames(t *testing.T) {
	for spec, kind := range map[string]string{
		"volumes: [{configMap: {name: x}}]":                                "ConfigMap",
		"volumes: [{secret: {secretName: x}}]":                             "Secret",
		"volumes: [{projected: {sources: [{secret: {name: x}}]}}]":         "SealedSecret",
		"volumes: [{persistentVolumeClaim: {claimName: x}}]":               "DataVolume",
		"initContainers: [{envFrom: [{configMapRef: {name: x}}]}]":         "ConfigMap",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]":    "Secret",
		"imagePullSecrets: [{name: x}]":                                    "Secret",
		"serviceAccountName: x":                                            "ServiceAccount",
		"priorityClassName: x":                                             "PriorityClass",
		"runtimeClassName: x":                                              "RuntimeClass",
		"volumeClaimTemplates: [{spec: {accessModes: [], resources: {}}}]": "PersistentVolume",
	} {
		user := "{kind: Deployment, metadata: {namespace: a}, spec: {template: {spec: {" + spec + "}}}}"
		made := "{kind: " + kind + ", metadata: {namespace: a, name: x}}"
		if got := later(t, user, made, user); !slices.Equal(got, []bool{true, false, false}) {
			t.Errorf("%s: %v", spec, got)
		}
	}
}

func TestANamesakeIsNotNeeded(t *testing.T) {
	got := later(t, "{kind: Pod, metadata: {namespace: a}, spec: {volumes: [{name: x, configMap: {name: x}}]}}",
		"{kind: Secret, metadata: {namespace: a, name: x}}", "{kind: ConfigMap, metadata: {namespace: b, name: x}}")
	if got[0] {
		t.Error("the pod waits for another object")
	}
}

func TestAPodWaitsWithItsClaim(t *testing.T) {
	got := later(t, "{kind: PersistentVolumeClaim, metadata: {name: x}, spec: {storageClassName: fast}}",
		"{kind: Pod, spec: {volumes: [{persistentVolumeClaim: {claimName: x}}]}}", "{kind: StorageClass, metadata: {name: fast}}")
	if !slices.Equal(got, []bool{true, true, false}) {
		t.Error(got)
	}
}
