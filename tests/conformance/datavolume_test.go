package conformance

import (
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var diskCluster = lab.Shared(func(t lab.T) *kubelab.Cluster {
	cluster := claimCluster(t)
	cluster.InstallCDI(t)
	return cluster
})

func init() {
	const password = "s3cret-of-the-image"
	newDisk := lab.Args{"size": "1Gi", "source": lab.Args{"http": lab.Args{"url": "https://me:" + password + "@images.example.com/d.qcow2"}}}
	noWait := lab.Args{"wait": false}
	join(
		diskCase("create", password, newDisk.With(noWait), nil),
		diskCase("label and grow", password, noWait.With(lab.Args{"size": "2Gi", "labels": lab.Args{"tier": "gold"}}), newDisk["source"]),
	)
	joinWaits(Wait{
		Case: diskCase("import", password, newDisk.With(lab.Args{"wait_timeout": waitLimit.Seconds()}), nil), Cause: "cdi_silent", Lost: "api_unreachable",
	})
}

// diskCase starts from a finished disk with that source, or with nil from none.
func diskCase(name, secret string, args lab.Args, source any) Case {
	return Case{
		Module: "kubevirt_datavolume", Name: name, ViaProxy: kubeViaProxy,
		IsWrite: kubelab.IsWrite,
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, ref := diskCluster(t), kubelab.DataVolumes.In("default").Named(kubelab.Unique("disk"))
			if source != nil {
				cluster.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {namespace: default, name: %s},
					spec: {source: %s, storage: {storageClassName: %s, resources: {requests: {storage: 1Gi}}}}}`,
					ref.Name, lab.JSON(t, source), cluster.Class(t, "allowVolumeExpansion: true"))
				cluster.Controller(t, ref).MakeBoundClaim().Succeed()
			}
			return Trial{
				Args:    cluster.Through(t, proxy).With(args, lab.Args{"namespace": ref.Namespace, "name": ref.Name}),
				Secrets: []string{cluster.Token, secret},
				State: func() string {
					claim := cluster.Get(t, kube.Claims.In(ref.Namespace).Named(ref.Name))
					return cluster.Get(t, ref).Get("[metadata.labels,spec.source,spec.storage.resources]").Raw + claim.Get("spec.resources").Raw
				},
			}
		},
	}
}
