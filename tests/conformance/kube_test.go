package conformance

import (
	"net/url"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var claimCluster = lab.Shared(func(t lab.T) *kubelab.Cluster { return kubelab.Start(t, kubelab.Options{}) })

// workloadCluster runs pods, for k8s and its family.
var workloadCluster = lab.Shared(kubelab.StartWorkloads)

func init() {
	labels := lab.Args{"labels": lab.Args{"tier": "gold"}}
	join(
		claimCase("create", false, lab.Args{"size": "1Gi", "access_modes": "ReadWriteOnce"}),
		claimCase("patch", true, labels),
		claimCase("replace", true, labels.With(lab.Args{"force": true})),
		claimCase("delete", true, lab.Args{"state": "absent"}),
	)
	huge := lab.Args{"size": "1Ti", "access_modes": "ReadWriteOnce"}
	joinWaits(
		claimWait("binding", "no_volume_fits", huge, func(*testing.T, *kubelab.Cluster, kube.Ref) {}),
		claimWait("import", "cdi_silent", lab.Args{"size": "1Gi", "access_modes": "ReadWriteOnce", "cdi_source": lab.Args{"blank": true}},
			func(t *testing.T, cluster *kubelab.Cluster, ref kube.Ref) { cluster.ReserveVolume(t, ref, "") }),
		claimWait("clone source", "clone_source_missing",
			lab.Args{"size": "1Gi", "access_modes": "ReadWriteOnce", "cdi_source": lab.Args{"pvc": lab.Args{"name": "none"}}},
			func(*testing.T, *kubelab.Cluster, kube.Ref) {}),
		claimWait("resize", "resizer_silent", lab.Args{"size": "2Gi"}, func(t *testing.T, cluster *kubelab.Cluster, ref kube.Ref) {
			cluster.BoundClaim(t, ref, cluster.Class(t, "allowVolumeExpansion: true"))
		}),
		claimWait("its pods", "disk_in_use", lab.Args{"state": "absent"}, func(t *testing.T, cluster *kubelab.Cluster, ref kube.Ref) {
			cluster.BoundClaim(t, ref, "")
			cluster.Await(t, kube.Resource{API: "api/v1", Plural: "serviceaccounts"}.In(ref.Namespace).Named("default"), "metadata.name", "default")
			cluster.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %[2]s}, spec: {nodeName: node,
				containers: [{name: main, image: none}], volumes: [{name: v, persistentVolumeClaim: {claimName: %[2]s}}]}}`, ref.Namespace, ref.Name)
		}),
		claimWait("deletion", "finalizer_blocks_delete", lab.Args{"state": "absent"}, func(t *testing.T, cluster *kubelab.Cluster, ref kube.Ref) {
			cluster.BoundClaim(t, ref, "")
			cluster.Patch(t, ref, `{metadata: {finalizers: [lab.test/hold]}}`)
		}),
	)
}

type claimSetUp func(*testing.T, *kubelab.Cluster, kube.Ref)

func claimWait(name, cause string, args lab.Args, setUp claimSetUp) Wait {
	return Wait{Case: claimCaseFrom(name, args.With(lab.Args{"wait_timeout": waitLimit.Seconds()}), setUp), Cause: cause, Lost: "api_unreachable"}
}

func kubeViaProxy(proxy *url.URL) (lab.Args, []string) { return lab.Args{"proxy": proxy.String()}, nil }

func claimCase(name string, exists bool, args lab.Args) Case {
	return claimCaseFrom(name, args, func(t *testing.T, cluster *kubelab.Cluster, ref kube.Ref) {
		if exists {
			cluster.BoundClaim(t, ref, "")
		} else {
			cluster.ReserveVolume(t, ref, "")
		}
	})
}

func claimCaseFrom(name string, args lab.Args, setUp claimSetUp) Case {
	return Case{
		Module: "kubevirt_pvc", Name: name, ViaProxy: kubeViaProxy,
		IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := claimCluster(t), kube.Claims.In("default").Named(kubelab.Unique("claim"))
			setUp(t, cluster, ref)
			return Trial{
				Args:    cluster.Through(t, proxy).With(args, lab.Args{"namespace": ref.Namespace, "name": ref.Name}),
				Secrets: []string{cluster.Token},
				State: func() string {
					claim := cluster.Get(t, ref)
					if !claim.Exists() || claim.Terminating() {
						return "absent"
					}
					return claim.Get("[metadata.labels,spec.resources,spec.accessModes]").Raw
				},
			}
		},
	}
}
