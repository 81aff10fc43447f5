package conformance

import (
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	data := lab.Args{"definition": lab.Args{"data": lab.Args{"a": "new"}}}
	generated := objectCase("generate", "", lab.Args{})
	generated.Repeats = true
	generated.Prepare = func(t *testing.T, proxy *lab.Proxy) Trial {
		cluster, owner := workloadCluster(t), kubelab.Unique("owner")
		// A kind without its group takes two reads to find, and the outage of a proxy needs a second read to break.
		definition := lab.Args{"kind": "Lease", "metadata": lab.Args{"namespace": "default", "generateName": "made-", "labels": lab.Args{"owner": owner}}}
		return Trial{
			Args: cluster.Through(t, proxy).With(lab.Args{"definition": definition}), Secrets: []string{cluster.Token},
			State: func() string {
				return strings.Repeat("made\n", len(cluster.List(t, kubelab.Ref("coordination.k8s.io/v1", "Lease", "default", ""), "owner="+owner)))
			},
		}
	}
	join(
		objectCase("create", "", data),
		objectCase("patch", "labels: {}", data),
		objectCase("replace", "labels: {}", data.With(lab.Args{"force": true})),
		objectCase("server-side apply", "labels: {}",
			data.With(lab.Args{"server_side_apply": lab.Args{"field_manager": "me", "force_conflicts": true}})),
		objectCase("delete", "labels: {}", lab.Args{"state": "absent"}),
		generated,
	)
	limit := lab.Args{"wait": true, "wait_timeout": waitLimit.Seconds()}
	joinWaits(
		Wait{
			Case:  objectCase("field", "labels: {}", limit.With(lab.Args{"wait_for": lab.Args{"path": "data.a", "value": "never"}})),
			Cause: "field_unmet", Lost: "api_unreachable",
		},
		Wait{
			Case:  objectCase("deletion", "finalizers: [lab.test/hold]", limit.With(lab.Args{"state": "absent"})),
			Cause: "finalizer_blocks_delete", Lost: "api_unreachable",
		},
	)
}

// objectCase is about a ConfigMap, which exists at the start if it is given more metadata.
func objectCase(name, metadata string, args lab.Args) Case {
	return Case{
		Module: "k8s", Name: name, ViaProxy: kubeViaProxy, IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := workloadCluster(t), kubelab.Ref("v1", "ConfigMap", "default", kubelab.Unique("object"))
			if metadata != "" {
				cluster.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s, %s}, data: {a: old, b: old}}`, ref.Name, metadata)
			}
			return Trial{
				Args:    cluster.Through(t, proxy).With(args, lab.Args{"kind": "ConfigMap", "namespace": ref.Namespace, "name": ref.Name}),
				Secrets: []string{cluster.Token},
				State: func() string {
					object := cluster.Get(t, ref)
					return object.Absence() + object.Get("data").Raw
				},
			}
		},
	}
}
