// Command kube runs the Kubernetes example playbooks against a real control plane on loopback.
package main

import (
	"crypto/rand"
	"fmt"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func main() {
	lab.Run(func(t lab.T) {
		fmt.Println("== Starting etcd, kube-apiserver, kube-scheduler, kube-controller-manager and a stand-in for the kubelet")
		cluster := kubelab.StartWorkloadsWith(t, kubelab.Options{CondaEtcd: true})
		class := cluster.Class(t, "")
		cluster.ReserveVolume(t, kube.Claims.In("default").Named("example-data"), class)
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.kubernetes_claims",
			Vars: lab.Args{"kubeconfig": cluster.Kubeconfig, "storage_class": class},
		}, lab.Args{"show_failure": true})
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.kubernetes_application",
			Vars: lab.Args{"kubeconfig": cluster.Kubeconfig, "database_password": rand.Text()},
		}, lab.Args{"show_failure": true})
	})
}
