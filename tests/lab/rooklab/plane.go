// Package rooklab sets up Rook clusters on a real control plane. The operator and the kubelet are stand-ins,
// and Ceph is either real (package cephlab) or a model.
package rooklab

import (
	"context"
	_ "embed"
	"net/http"
	"os"
	"sync"

	"k8s.io/client-go/rest"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

//go:embed crd.yaml
var minimalCRD string

// Plane is a control plane with the CephCluster CRD, the Deployment controller, and nodes whose pods take exec.
type Plane struct {
	*kubelab.Cluster
	// sites holds each *Site by its namespace.
	sites sync.Map
	// logs holds each prepare pod's log by its namespace and name.
	logs     sync.Map
	execPort int
	http     *http.Client
}

// Start starts a plane that lasts as long as t.
func Start(t lab.T) *Plane {
	t.Helper()
	p := &Plane{Cluster: kubelab.Start(t, kubelab.Options{Controllers: []string{"deployment", "replicaset"}, Kubelet: true})}
	crd := minimalCRD
	if path := os.Getenv("SETTLE_ROOK_CRD"); path != "" {
		crd = lab.ReadFile(t, path)
	}
	p.Create(t, "%s", crd)
	var err error
	p.http, err = rest.HTTPClientFor(p.Client.Config)
	lab.Must(t, err)
	p.execPort = p.serveExec(t)
	for _, host := range Hosts {
		p.addNode(t, host, lab.Args{})
	}
	p.Patch(t, p.addNode(t, SpareNode, lab.Args{}), `{spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}}`)
	lab.Eventually(t, "the CRD is served", func() bool {
		_, _, err := kube.List(context.Background(), p.Client, kube.Query{Ref: cephClusters.In("default")}, kube.Whole)
		return err == nil
	})
	return p
}
