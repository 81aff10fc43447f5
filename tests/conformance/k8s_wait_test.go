package conformance

import (
	"fmt"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	joinWaits(
		objectWait("rollout", "image_pull_failed", false, lab.Args{}),
		objectWait("deletion", "finalizer_blocks_delete", true, lab.Args{"state": "absent"}),
	)
}

// objectWait is a k8s task on a Deployment that has a finalizer, and whose image cannot be pulled.
func objectWait(name, cause string, exists bool, args lab.Args) Wait {
	return Wait{Cause: cause, Lost: "api_unreachable", Case: Case{
		Module: "k8s", Name: name, ViaProxy: kubeViaProxy, IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := workloadCluster(t), kubelab.Ref("apps/v1", "Deployment", "default", kubelab.Unique("web"))
			definition := fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default, name: %s, finalizers: [lab.test/hold]},
  spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}},
    spec: {containers: [{name: main, image: "app:missing", imagePullPolicy: Never}]}}}}`, ref.Name)
			if exists {
				cluster.Create(t, definition)
			}
			return Trial{
				Args:    cluster.Through(t, proxy).With(args, lab.Args{"definition": definition, "wait": true, "wait_timeout": waitLimit.Seconds()}),
				Secrets: []string{cluster.Token},
				State:   func() string { return cluster.Get(t, ref).Absence() },
			}
		},
	}}
}
