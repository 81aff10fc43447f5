package k8s_test

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestTheApplicationExample(t *testing.T) {
	t.Parallel()
	cluster, namespace, password := sharedCluster(t), kubelab.Unique("shop"), rand.Text()
	t.Cleanup(func() { cluster.Kubelet.Retire(namespace) })
	play := func(showFailure bool, phrases ...string) {
		output := lab.KollaAnsible(t).Play(t, lab.Playbook{Path: "settle.infra.kubernetes_application", Flags: []string{"--diff"}, Vars: lab.Args{
			"kubeconfig": cluster.Kubeconfig, "database_password": password, "app_namespace": namespace, "show_failure": showFailure,
		}})
		for _, phrase := range append(phrases, "ready=2 image=nginx:1.27", "migrated orders") {
			if !strings.Contains(output, phrase) {
				t.Fatalf("the output lacks %q:\n%s", phrase, output)
			}
		}
		if strings.Contains(output, password) || strings.Contains(output, base64.StdEncoding.EncodeToString([]byte(password))) {
			t.Fatalf("the output has the password:\n%s", output)
		}
	}
	play(true, "nginx:missing: not found", "cause=image_pull_failed op=wait changed=True", "rescued=1")
	play(false, "changed=0")
}
