package rookosdinfo

import (
	"context"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
	"settle/pkg/web"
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
	var all []string
	err = web.RetryRead(ctx, web.Transient, func() (err error) {
		all, err = c.cephClient.Monitors(ctx)
		return err
	})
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
