package rookosdinfo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
)

// monitorPods includes the third monitor of a two-node cluster, which moves between the nodes.
const monitorPods = "app in (rook-ceph-mon,rook-ceph-floating-mon)"

// findMonitors notes the monitors of a node that Ceph is to be asked about. nodeNames are what the node is called.
func (c *stopCheck) findMonitors(ctx context.Context, run *ansible.Run, nodeNames []string, allowQuorumLoss bool) error {
	onNode, _, err := kube.List(ctx, c.client.Kube, c.client.Select(kube.Pods, monitorPods), func(pod kube.Object) string {
		if parsed := rook.ParsePod(pod); !parsed.Live || parsed.Node == "" || !slices.Contains(nodeNames, parsed.Node) {
			return ""
		}
		return strings.Clone(pod.Label("mon").String())
	})
	if err != nil || strings.Join(onNode, "") == "" {
		return err
	}
	all, err := rook.RetryRead(ctx, c.cephClient.Monitors)
	if err != nil {
		return err
	}
	var noQuorum string
	switch c.monitors, noQuorum = monitorsToAsk(all, onNode); {
	case noQuorum == "":
	case allowQuorumLoss:
		run.Warn("As allow_quorum_loss permits, %s.", noQuorum)
	default:
		c.noQuorum = &rook.Blocker{Cause: gate.CauseQuorumAtRisk, Message: noQuorum + "; to accept that outage, give allow_quorum_loss: true"}
	}
	return nil
}

// fewestToSpareOne is the smallest number of monitors that keeps a quorum without one of them.
const fewestToSpareOne = 3

// monitorsToAsk picks those of Ceph's monitors that have a pod on the node. A pod may be of a monitor that has yet
// to join or has been removed, and one such name would make Ceph say yes to all.
// If the cluster has none to spare, there is nothing to ask, and it says so.
func monitorsToAsk(all, withPodOnNode []string) (names []string, noQuorum string) {
	names = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(withPodOnNode, name) })
	if len(names) > 0 && len(all) < fewestToSpareOne {
		return nil, fmt.Sprintf("the node runs %s, and the cluster has only %d of them, so Ceph will have no quorum while the node is down",
			gate.DescribeMonitors(names), len(all))
	}
	return names, ""
}
