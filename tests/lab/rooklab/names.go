package rooklab

import "settle/pkg/kube"

// Rook's names are spelt out here and not taken from pkg/rook, so that a mistake there shows in a test.
const (
	hostnameLabel = "kubernetes.io/hostname"
	fenceLabel    = "ceph.rook.io/do-not-reconcile"
	idLabel       = "ceph-osd-id"
	setLabel      = "ceph.rook.io/DeviceSet"
	indexLabel    = "ceph.rook.io/setIndex"
	claimIDLabel  = "ceph.rook.io/DeviceSetPVCId"
	claimLabel    = "ceph.rook.io/pvc"

	osdSelector = "app=rook-ceph-osd"
)

var (
	cephClusters = kube.Resource{API: "apis/ceph.rook.io/v1", Plural: "cephclusters"}
	deployments  = kube.Resource{API: "apis/apps/v1", Plural: "deployments"}
	configMaps   = kube.Resource{API: "api/v1", Plural: "configmaps"}
	jobs         = kube.Resource{API: "apis/batch/v1", Plural: "jobs"}
)
