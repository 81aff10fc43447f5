package rookosdrestart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/schedule"
)

var errNodesUnreadable = ansible.Diagnose(errors.New("this user may not list nodes to see whether a restarted OSD could return "+
	"to its node. Grant that, or give allow_unchecked_nodes: true"), "permission_missing", nil)

// refuseUncheckedNodes comes before the lease is taken over. Each batch's gate deals with whatever else this look finds.
func (j *job) refuseUncheckedNodes(ctx context.Context) error {
	if _, _, err := j.nodeBlocker(ctx, j.head()); errors.Is(err, errNodesUnreadable) {
		return ansible.Fail(ansible.OpValidate, err)
	}
	return nil
}

// nodeBlocker is nil if a new pod of each OSD would have a node. It also returns how many of them, from the first, would.
// For a user who may not list nodes it fails, unless the task allows that.
func (j *job) nodeBlocker(ctx context.Context, osds []rook.OSD) (fitting int, blocker *rook.Blocker, err error) {
	if len(osds) == 0 {
		return 0, nil, nil
	}
	// Unlike the Deployment, a pod shows what admission will add.
	placements := map[string]schedule.Placement{}
	_, _, err = kube.List(ctx, j.client.Kube, j.client.Select(kube.Pods, rook.OSDLabels(rook.IDs(osds)...)), func(pod kube.Object) any {
		placements[strings.Clone(pod.UID())] = schedule.PlacementOf(pod.Part("spec"))
		return nil
	})
	if err != nil {
		return 0, nil, err
	}
	finder := nodeFinder{client: j.client, byName: map[string]*schedule.Node{}}
	for i, osd := range osds {
		placement, hasPod := placements[osd.Pod.UID]
		if !hasPod {
			// Its pod has just gone, so there is none to lose.
			continue
		}
		trouble, err := finder.trouble(ctx, osd, placement)
		if kube.IsForbidden(err) && !j.options.AllowUncheckedNodes {
			return 0, nil, errNodesUnreadable
		}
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

// nodeFinder reads each node once.
type nodeFinder struct {
	client *rook.Client
	byName map[string]*schedule.Node
}

// trouble says why no node would run a new pod of the OSD, or is "".
func (f nodeFinder) trouble(ctx context.Context, osd rook.OSD, placement schedule.Placement) (string, error) {
	node, err := f.named(ctx, osd.Pod.Node)
	if err != nil {
		return "", err
	}
	obstacle := "does not exist"
	if node != nil {
		obstacle = placement.Obstacle(node)
	}
	if obstacle == "" {
		return "", nil
	}
	query := kube.Query{Ref: kube.Nodes.In(""), Unpaged: true}
	if osd.Host != "" {
		query.Labels = labels.Set{osd.HostLabel: osd.Host}.String()
	}
	obstacles, _, err := kube.List(ctx, f.client.Kube, query, func(node kube.Object) string {
		return placement.Obstacle(kube.Decode[schedule.Node](node))
	})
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

// named is nil for a node that does not exist.
func (f nodeFinder) named(ctx context.Context, name string) (*schedule.Node, error) {
	if node, read := f.byName[name]; read || name == "" {
		return node, nil
	}
	found, err := f.client.First(ctx, kube.Query{Ref: kube.Nodes.In("").Named(name)})
	f.byName[name] = nil
	if found.Exists() {
		f.byName[name] = kube.Decode[schedule.Node](found)
	}
	return f.byName[name], err
}
