package rookosdinfo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
)

// stopCheck answers ok_to_stop, starting from one OSD map.
type stopCheck struct {
	client     *rook.Client
	cephClient *rook.Ceph
	cluster    rook.Cluster
	osdMap     ceph.OSDMap
	osds       []rook.OSD
	// ids and monitors are what is to stop.
	ids      []int
	monitors []string
	// noQuorum is a no that stands whatever Ceph says.
	noQuorum *rook.Blocker
}

// choose finds what the options ask about.
func (c *stopCheck) choose(ctx context.Context, run *ansible.Run, options *options) error {
	if options.StopNode == nil {
		c.ids = rook.Numbers(options.StopOSDs)
		if unknown := c.osdMap.Lacks(c.ids); len(unknown) > 0 {
			return ansible.Failf(ansible.OpValidate, "Ceph has no %s; check ok_to_stop_osds", ceph.Listed(unknown))
		}
		return nil
	}
	nodeNames, err := c.client.NodeNames(ctx, c.osds, strings.TrimSpace(*options.StopNode))
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	ids := rook.IDsOn(c.osds, nodeNames)
	// The Deployment of a purged OSD holds no data.
	purged := c.osdMap.Lacks(ids)
	c.ids = slices.DeleteFunc(ids, func(id int) bool { return slices.Contains(purged, id) })
	return c.findMonitors(ctx, run, nodeNames, options.AllowQuorumLoss)
}

// answer asks until Ceph says no, or has said yes for the settle period. An outage that outlasts that period is a no.
func (c *stopCheck) answer(ctx context.Context, settle time.Duration, result *result) error {
	cephGate := gate.Gate{Ceph: c.cephClient, Settle: settle}
	cephGate.StartPeriod()
	question := gate.Question{Cluster: c.cluster, Map: c.osdMap, Monitors: c.monitors, OSDs: c.osds, OneNodeOnly: gate.Stretched(c.cluster, c.osdMap)}
	if len(c.ids) > 0 {
		question.Choices = [][]int{c.ids}
	}
	nothingToStop := len(c.ids)+len(c.monitors) == 0
	var latest gate.Answer
	waiting := gate.Wait{Client: c.client, Outages: new(rook.Outages), Goal: "for the answer to hold"}
	noAnswer, err := waiting.Until(ctx, settle, func(ctx context.Context) (_ *rook.Blocker, err error) {
		asked := time.Now()
		latest, err = cephGate.Ask(ctx, question)
		// pgs_clean is true only if the PGs were clean each time.
		question.Unclean = latest.Unclean
		if ceph.ManagerSilent(err) {
			return nil, gate.Final(err)
		}
		if err != nil || latest.Refused != nil || c.noQuorum != nil || nothingToStop || cephGate.Settled(asked) {
			return nil, err
		}
		return &rook.Blocker{Cause: "settling", Message: "Ceph says yes"}, nil
	})
	if ceph.ManagerSilent(err) {
		noAnswer, err = waiting.Outages.Classify(err)
	}
	if err != nil {
		return err
	}
	if noAnswer != nil {
		result.block(noAnswer, c.noQuorum)
		return nil
	}
	result.OKToStop, result.PGsClean = latest.Refused == nil && c.noQuorum == nil, latest.Unclean == nil
	result.block(latest.Refused, c.noQuorum, latest.Unclean)
	return nil
}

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
