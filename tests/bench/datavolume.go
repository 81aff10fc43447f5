package main

import (
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func init() {
	comparisons = append(comparisons, Comparison{Name: "kubevirt_datavolume", Target: 30, Start: diskTasks})
}

// diskTasks has both sides make sure that a finished disk is there and ready.
func diskTasks(t lab.T) func(*lab.Proxy) Tasks {
	cluster := kubelab.Start(t, kubelab.Options{})
	cluster.InstallCDI(t)
	source := lab.Args{"http": lab.Args{"url": "https://images.example.com/d.qcow2"}}
	spec := lab.Args{"source": source, "storage": lab.Args{"resources": lab.Args{"requests": lab.Args{"storage": "1Gi"}}}}
	cluster.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: %s, spec: %s}`, lab.JSON(t, claimArgs(benchClaim)), lab.JSON(t, spec))
	cluster.Controller(t, benchClaim).MakeBoundClaim().Succeed()
	return func(proxy *lab.Proxy) Tasks {
		connection := cluster.Args()
		if proxy != nil {
			connection = cluster.Through(t, proxy)
		}
		connection = connection.With(claimArgs(benchClaim))
		return Tasks{
			Ours: Task{"kubevirt_datavolume", connection.With(lab.Args{"size": "1Gi", "source": source})},
			Peer: []Task{{"kubernetes.core.k8s", connection.With(lab.Args{
				"api_version": "cdi.kubevirt.io/v1beta1", "kind": "DataVolume", "definition": lab.Args{"spec": spec},
				"wait": true, "wait_condition": lab.Args{"type": "Ready"},
			})}},
		}
	}
}
