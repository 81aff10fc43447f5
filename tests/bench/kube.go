package main

import (
	"fmt"
	"path/filepath"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/sshlab"
)

func init() {
	comparisons = append(comparisons,
		Comparison{Name: "kubevirt_pvc", Target: 30, Start: func(t lab.T) func(*lab.Proxy) Tasks { return claimTasks(t, nil, withToken) }},
		Comparison{Name: "kubevirt_pvc, with a credential plugin that takes 0.5 s, after a task of ours", Target: 45, AfterOurs: true, Start: slowPluginTasks},
		Comparison{Name: "kubevirt_pvc, with that plugin, after another collection's task", Target: 2, Start: slowPluginTasks},
		Comparison{Name: "kubevirt_pvc over SSH", Target: 4, Start: func(t lab.T) func(*lab.Proxy) Tasks {
			return claimTasks(t, sshlab.Start(t).Vars("root"), withToken)
		}},
	)
	waits = append(waits,
		Wait{Name: "kubevirt_pvc: bound", Start: claimWait(func(t lab.T, cluster *kubelab.Cluster, ref kube.Ref, await awaitFunc) time.Duration {
			// With no such volume the binder leaves the claim alone, so the moment of the bind is ours to pick.
			finish := await(lab.Args{"size": "1Gi", "access_modes": "ReadWriteOnce", "volume_name": "none"})
			cluster.Patch(t, ref.Sub("status"), `{status: {phase: Bound}}`)
			return finish()
		})},
		Wait{Name: "kubevirt_pvc: deleted", Start: claimWait(func(t lab.T, cluster *kubelab.Cluster, ref kube.Ref, await awaitFunc) time.Duration {
			cluster.BoundClaim(t, ref, "")
			cluster.Patch(t, ref, `{metadata: {finalizers: [example.com/hold]}}`)
			finish := await(lab.Args{"state": "absent"})
			cluster.Patch(t, ref, `{metadata: {finalizers: null}}`)
			return finish()
		})},
	)
	scales = append(scales, Scale{Name: "kubevirt_pvc, 10,000 claims in the namespace", Module: "kubevirt_pvc", Start: manyClaims})
}

var benchClaim = kube.Claims.In("default").Named("data")

func claimArgs(ref kube.Ref) lab.Args { return lab.Args{"namespace": ref.Namespace, "name": ref.Name} }

func withToken(_ lab.T, _ *kubelab.Cluster, connection lab.Args) lab.Args { return connection }

// withSlowPlugin turns connection options into a kubeconfig file, whose plugin gives the token.
func withSlowPlugin(t lab.T, cluster *kubelab.Cluster, connection lab.Args) lab.Args {
	kubeconfig := cluster.KubeconfigFor(kubelab.NewPlugin(t, cluster.Token, 500*time.Millisecond).User())
	kubeconfig["clusters"] = []lab.Args{{"name": "lab", "cluster": lab.Args{"server": connection["host"], "certificate-authority": connection["ca_cert"]}}}
	return lab.Args{"kubeconfig": lab.WriteFile(t, filepath.Join(t.TempDir(), "config"), lab.JSON(t, kubeconfig))}
}

func slowPluginTasks(t lab.T) func(*lab.Proxy) Tasks { return claimTasks(t, nil, withSlowPlugin) }

func claimTasks(t lab.T, host lab.Args, login func(lab.T, *kubelab.Cluster, lab.Args) lab.Args) func(*lab.Proxy) Tasks {
	cluster := kubelab.Start(t, kubelab.Options{})
	cluster.BoundClaim(t, benchClaim, "")
	return func(proxy *lab.Proxy) Tasks {
		connection := cluster.Args()
		if proxy != nil {
			connection = cluster.Through(t, proxy)
		}
		connection = login(t, cluster, connection).With(claimArgs(benchClaim))
		spec := lab.Args{"accessModes": []string{"ReadWriteOnce"}, "resources": lab.Args{"requests": lab.Args{"storage": "1Gi"}}}
		return Tasks{
			Host: host,
			Ours: Task{"kubevirt_pvc", connection.With(lab.Args{"size": "1Gi", "access_modes": []string{"ReadWriteOnce"}})},
			Peer: []Task{{"kubernetes.core.k8s", connection.With(lab.Args{"kind": "PersistentVolumeClaim", "definition": lab.Args{"spec": spec}})}},
		}
	}
}

// awaitFunc starts the module and returns once it waits. finish times the rest of its run.
type awaitFunc func(args lab.Args) (finish func() time.Duration)

func claimWait(round func(lab.T, *kubelab.Cluster, kube.Ref, awaitFunc) time.Duration) func(lab.T) func() time.Duration {
	return func(t lab.T) func() time.Duration {
		cluster := kubelab.Start(t, kubelab.Options{})
		return func() time.Duration {
			ref := kube.Claims.In("default").Named(kubelab.Unique("claim"))
			return round(t, cluster, ref, func(args lab.Args) func() time.Duration {
				return startWaiting(t, "kubevirt_pvc", cluster.Args().With(claimArgs(ref), args), "watch=true", 1)
			})
		}
	}
}

func manyClaims(t lab.T) lab.Args {
	cluster := kubelab.Start(t, kubelab.Options{})
	cluster.BoundClaim(t, benchClaim, "")
	// The binder would revisit every Pending claim each second, and take a core for it.
	cluster.StopControllers()
	for i := range 10_000 {
		cluster.Create(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: default, name: %s},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, fmt.Sprint("other-", i))
	}
	return cluster.Args().With(claimArgs(benchClaim), lab.Args{"size": "1Gi"})
}
