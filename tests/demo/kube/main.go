// Command kube runs the Kubernetes example playbook against a real control plane on loopback.
package main

import (
	"fmt"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func main() {
	lab.Run(func(t lab.T) {
		fmt.Println("== Starting etcd, kube-apiserver and kube-controller-manager")
		cluster := kubelab.Start(t, kubelab.Options{CondaEtcd: true})
		class := cluster.Class(t, "")
		cluster.ReserveVolume(t, kube.Claims.In("default").Named("example-data"), class)
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.kubernetes_claims",
			Vars: lab.Args{"kubeconfig": cluster.Kubeconfig, "storage_class": class},
		}, lab.Args{"show_failure": true})
	})
}
