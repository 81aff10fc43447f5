package conformance

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// pools is the API version of a kind that can be scaled, and that no controller writes to.
var pools = lab.Shared(func(t lab.T) string {
	workloadCluster(t).Define(t, kubelab.ScalableCRD("scale.lab.test", "Pool"))
	return "scale.lab.test/v1"
})

func init() {
	const account = `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: %s}, imagePullSecrets: [{name: first}]}`
	appendOne := lab.Args{"kind": "ServiceAccount", "patch": []lab.Args{{"op": "add", "path": "/imagePullSecrets/-", "value": lab.Args{"name": "more"}}}}
	appending := editCase("k8s_json_patch", "append", appendOne, madeFrom(account), func(object kube.Object) string {
		return strings.Repeat("appended;", len(object.Get("imagePullSecrets").Array())-1)
	})
	appending.Repeats = true

	// Its pods have no scheduler, so they cost nothing and are never ready.
	const set = `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {namespace: default, name: %s}, spec: {replicas: 0, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {schedulerName: none, containers: [{name: main, image: app}]}}}}`
	grow := lab.Args{"kind": "ReplicaSet", "replicas": 1}
	join(
		appending,
		editCase("k8s_scale", "scale", grow.With(lab.Args{"wait": false}), madeFrom(set), fieldAt("spec.replicas")),
		editCase("k8s_taint", "add", lab.Args{"taints": []lab.Args{{"key": "a", "effect": "NoSchedule"}}},
			func(t *testing.T) kube.Ref { return workloadCluster(t).BareNode(t) }, fieldAt("spec.taints")),
	)

	shrink := lab.Args{"kind": "Pool", "api_version": "scale.lab.test/v1", "replicas": 0, "wait_timeout": waitLimit.Seconds()}
	count := editCase("k8s_scale", "count", shrink, func(t *testing.T) kube.Ref {
		ref := madeFrom(`{apiVersion: ` + pools(t) + `, kind: Pool, metadata: {namespace: default, name: %s}, spec: {size: 1}}`)(t)
		workloadCluster(t).Patch(t, ref.Sub("status"), `{status: {members: 1}}`)
		return ref
	}, fieldAt("spec.size"))
	joinWaits(Wait{Case: count, Cause: "not_ready", Lost: "api_unreachable"})
}

// madeFrom makes an object from YAML that takes its name.
func madeFrom(manifest string) func(*testing.T) kube.Ref {
	return func(t *testing.T) kube.Ref {
		return kubelab.RefOf(workloadCluster(t).Create(t, manifest, kubelab.Unique("edited")))
	}
}

func fieldAt(path string) func(kube.Object) string {
	return func(object kube.Object) string { return object.Get(path).Raw }
}

// editCase is a task that changes one object, which exists.
func editCase(module, name string, args lab.Args, create func(*testing.T) kube.Ref, state func(kube.Object) string) Case {
	return Case{
		Module: module, Name: name, ViaProxy: kubeViaProxy, IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := workloadCluster(t), create(t)
			all := cluster.Through(t, proxy).With(args, lab.Args{"name": ref.Name})
			if ref.Namespace != "" {
				all["namespace"] = ref.Namespace
			}
			return Trial{Args: all, Secrets: []string{cluster.Token}, State: func() string { return state(cluster.Get(t, ref)) }}
		},
	}
}
