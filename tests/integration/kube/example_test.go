package kube_test

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
)

func TestTheClaimsExample(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	class, namespace := cluster.Class(t, ""), cluster.Namespace(t)
	cluster.ReserveVolume(t, kube.Claims.In(namespace).Named("example-data"), class)
	play := func(showFailure bool, phrases ...string) {
		output := lab.KollaAnsible(t).Play(t, lab.Playbook{Path: "settle.infra.kubernetes_claims", Vars: lab.Args{
			"kubeconfig": cluster.Kubeconfig, "storage_class": class, "claim_namespace": namespace, "show_failure": showFailure,
		}})
		for _, phrase := range phrases {
			if !strings.Contains(output, phrase) {
				t.Fatalf("the output lacks %q:\n%s", phrase, output)
			}
		}
	}
	play(true, "outcome=bound op=create", "cause=class_missing op=wait changed=True")
	play(false, "outcome=bound op=none", "changed=0")
}
