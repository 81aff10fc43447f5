package conformance

import (
	"net/http"
	"net/url"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var claimCluster = lab.Shared(func(t lab.T) *kubelab.Cluster { return kubelab.Start(t, kubelab.Options{}) })

func init() {
	labels := lab.Args{"labels": lab.Args{"tier": "gold"}}
	join(
		claimCase("create", false, lab.Args{"size": "1Gi", "access_modes": "ReadWriteOnce"}),
		claimCase("patch", true, labels),
		claimCase("replace", true, labels.With(lab.Args{"force": true})),
		claimCase("delete", true, lab.Args{"state": "absent"}),
	)
	limited := lab.Args{"wait_timeout": waitLimit.Seconds()}
	unbound := claimCase("binding", false, limited.With(lab.Args{"size": "1Ti", "access_modes": "ReadWriteOnce"}))
	held := claimCase("deletion", true, limited.With(lab.Args{"state": "absent"}))
	prepare := held.Prepare
	held.Prepare = func(t *testing.T, proxy *lab.Proxy) Trial {
		trial := prepare(t, proxy)
		claimCluster(t).Patch(t, kube.Claims.In("default").Named(trial.Args["name"].(string)), `{metadata: {finalizers: [lab.test/hold]}}`)
		return trial
	}
	joinWaits(Wait{Case: unbound, Cause: "no_matching_volume", Lost: "api_unreachable"}, Wait{Case: held, Cause: "finalizers", Lost: "api_unreachable"})
}

func kubeViaProxy(proxy *url.URL) (lab.Args, []string) { return lab.Args{"proxy": proxy.String()}, nil }

func claimCase(name string, exists bool, args lab.Args) Case {
	return Case{
		Module: "kubevirt_pvc", Name: name, ViaProxy: kubeViaProxy,
		IsWrite: func(request lab.Request) bool { return request.Method != http.MethodGet },
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := claimCluster(t), kube.Claims.In("default").Named(kubelab.Unique("claim"))
			if exists {
				cluster.BoundClaim(t, ref, "")
			} else {
				cluster.ReserveVolume(t, ref, "")
			}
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
