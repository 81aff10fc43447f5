// Package rooklab sets up Rook clusters on a real control plane. The operator and the kubelet are stand-ins,
// and Ceph is either real (package cephlab) or a model.
package rooklab

import (
	"context"
	_ "embed"
	"os"
	"slices"
	"sync"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

//go:embed crd.yaml
var minimalCRD string

// Hosts are the hostname labels of the nodes that have disks.
var Hosts = []string{"node0", "node1", "node2"}

const (
	// LongNode is the name of the node whose hostname label is node2. The others are named as they are labelled.
	LongNode = "node2.lab"
	// SpareNode has no disks, and runs the toolbox.
	SpareNode = "spare"

	hostnameLabel = "kubernetes.io/hostname"
)

func nodeName(host string) string {
	if host == Hosts[2] {
		return LongNode
	}
	return host
}

// Plane is a control plane with the CephCluster CRD, the Deployment controller, and nodes whose pods take exec.
type Plane struct {
	*kubelab.Cluster
	// sites holds each *Site by its namespace.
	sites sync.Map
}

// Start starts a plane that lasts as long as t.
func Start(t lab.T) *Plane {
	t.Helper()
	p := &Plane{Cluster: kubelab.Start(t, kubelab.Options{
		Controllers: []string{"deployment", "replicaset"},
		APIServerFlags: func(c *kubelab.Cluster) []string {
			client := c.CA.Issue(t, "kubelet-client")
			return []string{"--kubelet-preferred-address-types=InternalIP", "--kubelet-certificate-authority", c.CA.CertFile,
				"--kubelet-client-certificate", client.CertFile, "--kubelet-client-key", client.KeyFile}
		},
	})}
	crd := minimalCRD
	if path := os.Getenv("SETTLE_ROOK_CRD"); path != "" {
		crd = lab.ReadFile(t, path)
	}
	p.Create(t, "%s", crd)
	port := p.serveExec(t)
	for _, host := range append(slices.Clone(Hosts), SpareNode) {
		p.Create(t, `{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s: %s}},
			status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`,
			nodeName(host), hostnameLabel, host, port)
	}
	lab.Eventually(t, "the CRD is served", func() bool {
		_, err := p.Client.List(context.Background(), kube.Query{Ref: rook.CephClusters.In("default")})
		return err == nil
	})
	return p
}
