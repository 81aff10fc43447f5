package conformance

import (
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	join(
		// A short name takes both forms of discovery.
		kubeReadCase("k8s_info", "list", lab.Args{"kind": "sts", "namespace": "kube-public"}),
		kubeReadCase("k8s_cluster_info", "describe", nil),
	)
	waiting := lab.Args{"namespace": "default", "name": "none", "wait": true, "wait_timeout": waitLimit.Seconds()}
	joinWaits(
		Wait{Case: kubeReadCase("k8s_info", "a match", waiting.With(lab.Args{"kind": "Pod"})), Cause: "not_found", Lost: "api_unreachable"},
		Wait{
			Case:  kubeReadCase("k8s_info", "a kind", waiting.With(lab.Args{"kind": "None", "api_version": "none.lab.test/v1", "wait_sleep": 1})),
			Cause: "kind_missing", Lost: "api_unreachable",
		},
	)
}

// kubeReadCase lets all trials share a cluster, which none of them may write to.
func kubeReadCase(module, name string, args lab.Args) Case {
	return Case{
		Module: module, Name: name, IsWrite: kubelab.IsWrite, ViaProxy: kubeViaProxy,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster := workloadCluster(t)
			return Trial{
				Args: cluster.Through(t, proxy).With(args), Secrets: []string{cluster.Token},
				State: func() string { return cluster.Get(t, kube.Namespaces.In("").Named("kube-public")).ResourceVersion() },
			}
		},
	}
}
