// Package rook reads a Rook Ceph cluster: the CephCluster, what the operator made from it, and Ceph itself.
package rook

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// The resources that Rook uses, besides those of package kube.
var (
	CephClusters = kube.Resource{API: "apis/ceph.rook.io/v1", Plural: "cephclusters"}
	Deployments  = kube.Resource{API: "apis/apps/v1", Plural: "deployments"}
	ConfigMaps   = kube.Resource{API: "api/v1", Plural: "configmaps"}
)

// ExecPrivileges is the part of each module's least privileges that reaches Ceph.
const ExecPrivileges = "To reach Ceph through a pod: `list` on pods, and `get` and `create` on pods/exec, in that pod's namespace."

// Target holds the options that name a cluster and the way to its Ceph. Embed it in a module's options.
type Target struct {
	kube.Connection
	Namespace         string `option:"namespace" default:"rook-ceph" doc:"The CephCluster's namespace."`
	Name              string `option:"name" doc:"The CephCluster's name. Left out, it is the only one in the namespace."`
	CephVia           string `option:"ceph_via" default:"auto" choices:"auto,toolbox,operator,local,none" doc:"Where the ceph command runs: in the toolbox pod, in the operator's pod, or on the host that runs the task. auto tries these in that order. The cluster that answers must have the CephCluster's fsid."`
	OperatorNamespace string `option:"operator_namespace" doc:"The namespace of the operator's pod, if it is not the CephCluster's."`
}

// Subject names the cluster in warnings and in the log.
func (t Target) Subject() string { return path.Join(t.Namespace, t.Name) }

// Client reads one CephCluster, and what the operator has made in its namespace.
type Client struct {
	Kube *kube.Client
	// Ref is the CephCluster's address.
	Ref kube.Ref

	target Target
	uid    string
}

// Open finds the CephCluster. It also returns the resourceVersion from which to watch it.
func Open(ctx context.Context, run *ansible.Run, target Target) (client *Client, cluster Cluster, version string, err error) {
	if strings.TrimSpace(target.Namespace) == "" {
		return nil, Cluster{}, "", ansible.Failf(ansible.OpArgs, "namespace must not be empty")
	}
	api, err := kube.Open(ctx, target.Connection, run)
	if err != nil {
		return nil, Cluster{}, "", err
	}
	run.Step(ansible.OpLookup)
	collection := CephClusters.In(target.Namespace)
	list, version, err := kube.List(ctx, api, kube.Query{Ref: collection}, kube.Whole)
	if web.Status(err) == http.StatusNotFound {
		return nil, Cluster{}, "", ansible.Missing(fmt.Errorf("%s has no CephCluster resource; check host, and that Rook's CRDs are installed", api.Server))
	}
	if err != nil {
		return nil, Cluster{}, "", kube.AtConnect(err)
	}
	if cluster, err = choose(list, target); err != nil {
		return nil, Cluster{}, "", err
	}
	if cluster.Get("spec.external.enable").Bool() {
		return nil, Cluster{}, "", ansible.Failf(ansible.OpValidate, "the CephCluster %s is external, so Rook runs none of its OSDs", cluster.Name())
	}
	return &Client{Kube: api, Ref: collection.Named(cluster.Name()), target: target, uid: cluster.UID()}, cluster, version, nil
}

func choose(clusters []kube.Object, target Target) (Cluster, error) {
	names := lists.Map(clusters, kube.Object.Name)
	switch at := slices.Index(names, target.Name); {
	case at >= 0:
		return Cluster{clusters[at]}, nil
	case len(names) == 0:
		return Cluster{}, ansible.Missing(fmt.Errorf("there is no CephCluster in the namespace %q; check namespace", target.Namespace))
	case target.Name != "":
		return Cluster{}, ansible.Missing(fmt.Errorf("there is no CephCluster %q in the namespace %q (it has: %s)",
			target.Name, target.Namespace, phrase.List(names)))
	case len(names) > 1:
		return Cluster{}, fmt.Errorf("the namespace %q has several CephClusters (%s); give name", target.Namespace, phrase.List(names))
	}
	return Cluster{clusters[0]}, nil
}

// Cluster reads the CephCluster again.
func (c *Client) Cluster(ctx context.Context) (Cluster, error) {
	object, err := c.Kube.Get(ctx, c.Ref)
	if err != nil {
		return Cluster{}, err
	}
	return Cluster{object}, c.Gone(object)
}

// Gone is an error if object is not the CephCluster that Open found: that was deleted, and may have been replaced.
func (c *Client) Gone(object kube.Object) error {
	if object.UID() == c.uid {
		return nil
	}
	return ansible.Diagnose(fmt.Errorf("the CephCluster %s was deleted", c.Ref), "cluster_deleted", nil)
}

// Select is a query for a resource in the cluster's namespace.
func (c *Client) Select(resource kube.Resource, labels string) kube.Query {
	return kube.Query{Ref: resource.In(c.Ref.Namespace), Labels: labels, Unpaged: true}
}

// StatusMapQuery selects the ConfigMaps through which prepare jobs report.
func (c *Client) StatusMapQuery() kube.Query {
	return c.Select(ConfigMaps, "app=rook-ceph-osd,status=provisioning")
}

// First is the first object that a query finds, or the zero Object. Unlike a get, it needs only the right to list.
func (c *Client) First(ctx context.Context, query kube.Query) (kube.Object, error) {
	found, _, err := kube.List(ctx, c.Kube, query, kube.Whole)
	return lists.First(found, kube.Object.Exists), err
}
