package owner

import (
	"testing"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

func TestOwnersThatOnlyMarksShow(t *testing.T) {
	const helm = `"labels":{"app.kubernetes.io/managed-by":"Helm"}`
	for _, c := range []struct{ name, metadata, field, want string }{
		{"no mark", ``, "nodes", ""},
		{"Helm's label", helm, "nodes", "Helm"},
		{"a field that is not set", helm, "deviceFilter", ""},
		{"a false that the operator dropped", helm, "useAllNodes", "Helm"},
		{"a field that a task added", helm + `,"annotations":{"` + Annotation + `":"deviceFilter,nodes"}`, "nodes", ""},
		{"an empty field that Argo CD applied", `"labels":{"argocd.argoproj.io/instance":"ceph"},
			"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"{\"spec\":{\"storage\":{\"deviceFilter\":\"\"}}}"}`, "deviceFilter", "Argo CD (ceph)"},
		{"a tool that wrote only a label", `"managedFields":[{"manager":"helm","operation":"Apply","fieldsV1":{"f:metadata":{}}}]`, "nodes", ""},
		{"a controller", `"ownerReferences":[{"kind":"StorageCluster","name":"odf","controller":true}]`, "nodes", `the StorageCluster "odf"`},
	} {
		cluster := rook.Cluster{Object: kube.Parse(`{"metadata":{` + c.metadata + `},"spec":{"storage":{"nodes":[]}}}`)}
		if got := Of(cluster, c.field); got != c.want {
			t.Errorf("%s: the owner is %q, want %q", c.name, got, c.want)
		}
	}
}
