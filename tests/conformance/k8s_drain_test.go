package conformance

import (
	"fmt"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	join(
		drainCase("evict", lab.Args{"wait_timeout": 60}, func(*testing.T, *kubelab.Workloads, kube.Ref, kube.Ref) {}),
		drainCase("delete", lab.Args{"disable_eviction": true}, func(t *testing.T, cluster *kubelab.Workloads, node, _ kube.Ref) {
			cluster.Patch(t, node, `{spec: {unschedulable: true}}`)
		}),
	)
	// One wait covers both the evictions and the pods' end.
	held := drainCase("budget", lab.Args{"wait_timeout": waitLimit.Seconds()}, func(t *testing.T, cluster *kubelab.Workloads, _, pod kube.Ref) {
		cluster.AwaitCondition(t, pod, "Ready")
		budget := cluster.Create(t, `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: %s},
			spec: {minAvailable: 1, selector: {matchLabels: {app: %[2]s}}}}`, pod.Namespace, pod.Name)
		cluster.Await(t, kubelab.RefOf(budget), "status.currentHealthy", "1")
	})
	joinWaits(Wait{Case: held, Cause: "budget_blocks_eviction", Lost: "api_unreachable", Logged: "disruption budget"})
}

func drainCase(name string, deleteOptions lab.Args, setUp func(t *testing.T, cluster *kubelab.Workloads, node, pod kube.Ref)) Case {
	return Case{
		Module: "k8s_drain", Name: name, ViaProxy: kubeViaProxy, IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster := workloadCluster(t)
			node := cluster.PrivateNode(t)
			pod := kubelab.RefOf(cluster.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: %s, labels: {app: %[1]s}},
				spec: {nodeName: %s, containers: [{name: main, image: app}]}}`, kubelab.Unique("drained"), node.Name))
			setUp(t, cluster, node, pod)
			return Trial{
				Args:    cluster.Through(t, proxy).With(lab.Args{"name": node.Name, "delete_options": deleteOptions.With(lab.Args{"force": true})}),
				Secrets: []string{cluster.Token},
				State: func() string {
					return fmt.Sprintf("cordoned: %v, the pod stays: %v",
						cluster.Get(t, node).Get("spec.unschedulable").Bool(), cluster.Get(t, pod).Absence() == "")
				},
			}
		},
	}
}
