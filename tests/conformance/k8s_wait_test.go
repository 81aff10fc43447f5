package conformance

import (
	"fmt"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	joinWaits(Wait{Cause: "image_pull_failed", Lost: "api_unreachable", Case: Case{
		Module: "k8s", Name: "rollout", ViaProxy: kubeViaProxy, IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := workloadCluster(t), kubelab.Ref("apps/v1", "Deployment", "default", kubelab.Unique("web"))
			definition := fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default, name: %s},
  spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}},
    spec: {containers: [{name: main, image: "app:missing", imagePullPolicy: Never}]}}}}`, ref.Name)
			return Trial{
				Args:    cluster.Through(t, proxy).With(lab.Args{"definition": definition, "wait": true, "wait_timeout": waitLimit.Seconds()}),
				Secrets: []string{cluster.Token},
				State:   func() string { return cluster.Get(t, ref).Absence() },
			}
		},
	}})
}
