package restart

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

// nodeBlocker is nil if a new pod of each OSD would have a node. It also returns how many of them, from the first, would.
// A user who may not list nodes gets a warning instead.
func (j *job) nodeBlocker(ctx context.Context, osds []rook.OSD) (fitting int, blocker *rook.Blocker, err error) {
	if len(osds) == 0 {
		return 0, nil, nil
	}
	podSpecs, err := j.podSpecs(ctx, osds)
	if err != nil {
		return 0, nil, err
	}
	finder := nodeFinder{client: j.site.Kube, byName: map[string]kube.Object{}}
	for i, osd := range osds {
		trouble, err := finder.trouble(ctx, osd, podSpecs[osd.Pod.UID])
		if kube.IsForbidden(err) {
			j.run.Warn("Without `list` on nodes, an OSD is restarted even if its node is cordoned, tainted or not ready, and then it cannot return.")
			break
		}
		if err != nil {
			return 0, nil, err
		}
		if trouble != "" {
			message := fmt.Sprintf("%s could not return, since %s", ceph.Name(osd.ID), trouble)
			return i, &rook.Blocker{Cause: "node_unavailable", Message: message, OSDs: []int{osd.ID}, Node: osd.Node()}, nil
		}
	}
	return len(osds), nil, nil
}

// podSpecs has what the scheduler reads of each pod, by UID. Unlike the Deployment, a pod shows what admission will add.
func (j *job) podSpecs(ctx context.Context, osds []rook.OSD) (map[string]gjson.Result, error) {
	specs := map[string]gjson.Result{}
	_, err := j.site.Kube.Each(ctx, j.site.Select(kube.Pods, rook.OSDLabels(rook.IDs(osds)...)), func(pod kube.Object) {
		specs[pod.UID()] = pod.Get("spec.{nodeSelector,tolerations,affinity}")
	})
	return specs, err
}

// nodeFinder reads each node once.
type nodeFinder struct {
	client *kube.Client
	byName map[string]kube.Object
}

// trouble says why no node would run a new pod of the OSD, or is "".
func (f nodeFinder) trouble(ctx context.Context, osd rook.OSD, podSpec gjson.Result) (string, error) {
	if !podSpec.Exists() {
		// Its pod has just gone, so there is none to lose.
		return "", nil
	}
	node, err := f.named(ctx, osd.Pod.Node)
	if err != nil {
		return "", err
	}
	obstacle := "does not exist"
	if node.Exists() {
		obstacle = rook.NodeObstacle(node, podSpec)
	}
	if obstacle == "" {
		return "", nil
	}
	query := kube.Query{Ref: kube.Nodes.In("")}
	if osd.Host != "" {
		query.Labels = labels.Set{osd.HostLabel: osd.Host}.String()
	}
	obstacles, _, err := kube.Digest(ctx, f.client, query, func(node kube.Object) string { return rook.NodeObstacle(node, podSpec) })
	switch {
	case err != nil || slices.Contains(obstacles, ""):
		return "", err
	case osd.Node() == "":
		return "no node would take it", nil
	case osd.Host == "":
		return fmt.Sprintf("its node %s %s, and no other would take it", osd.Node(), obstacle), nil
	}
	// A pod that is not scheduled has only the label to go by.
	return fmt.Sprintf("it is pinned to the node %s, which %s", osd.Node(), cmp.Or(append(obstacles, obstacle)...)), nil
}

func (f nodeFinder) named(ctx context.Context, name string) (kube.Object, error) {
	if node, read := f.byName[name]; read || name == "" {
		return node, nil
	}
	list, err := f.client.List(ctx, kube.Query{Ref: kube.Nodes.In("").Named(name)})
	f.byName[name] = kube.Object{}
	if len(list.Items) > 0 {
		f.byName[name] = list.Items[0]
	}
	return f.byName[name], err
}
