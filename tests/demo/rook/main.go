// Command rook runs the Rook example playbook against a real control plane and a real Ceph on loopback.
// The operator and the kubelet are stand-ins.
package main

import (
	"fmt"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/cephlab"
	"settle/tests/lab/rooklab"
)

func main() {
	lab.Run(func(t lab.T) {
		fmt.Println("== Starting a Kubernetes control plane and Ceph with 3 OSDs; the operator and the kubelet are stand-ins")
		site, cluster := rooklab.Start(t).Real(t, cephlab.Options{Quick: true}, rooklab.Disks(1))
		lab.Demonstrate(t, lab.Playbook{
			Path: "settle.infra.rook_osds",
			// Should ceph_via fall back on this host, it finds the lab and no other cluster.
			Env: []string{cluster.Env},
			Vars: lab.Args{
				"kubeconfig": site.Kubeconfig, "rook_namespace": site.Namespace, "storage_class": rooklab.Class,
				"restart_before": time.Now().UTC().Format(time.RFC3339), "reboot_node": rooklab.Hosts[0],
			},
		}, lab.Args{"show_failure": true})
	})
}
