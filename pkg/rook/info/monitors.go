package info

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// fewestToSpareOne is the smallest number of monitors that keeps a quorum without one of them.
const fewestToSpareOne = 3

// monitorsOn lists the monitors of a node that Ceph is to be asked about. nodeNames are what the node is called.
func (g *gate) monitorsOn(ctx context.Context, run *ansible.Run, nodeNames []string) ([]string, error) {
	onNode, _, err := kube.Digest(ctx, g.site.Kube, g.site.Select(kube.Pods, "app=rook-ceph-mon"), func(pod kube.Object) string {
		if parsed := rook.ParsePod(pod); !parsed.Live || parsed.Node == "" || !slices.Contains(nodeNames, parsed.Node) {
			return ""
		}
		return strings.Clone(pod.Label("mon").String())
	})
	if err != nil || strings.Join(onNode, "") == "" {
		return nil, err
	}
	var all []string
	err = wait.Briefly(ctx, wait.Transient, func() (err error) {
		all, err = g.link.Monitors(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A pod may be of a monitor that has yet to join or has been removed. One such name would make Ceph say yes to all.
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(onNode, name) })
	if len(names) > 0 && len(all) < fewestToSpareOne {
		run.Warn("The node runs %s, and the cluster has only %d of them, so Ceph will have no quorum while the node is down. ok_to_stop does not count that.",
			describeMonitors(names), len(all))
		return nil, nil
	}
	return names, nil
}

func (g *gate) askAboutMonitors(ctx context.Context) (*rook.Blocker, error) {
	if len(g.monitors) == 0 {
		return nil, nil
	}
	if ok, err := g.link.MonitorsOKToStop(ctx, g.monitors); ok || err != nil {
		return nil, err
	}
	message := fmt.Sprintf("without %s, too few monitors would be left for a quorum; `ceph status` shows which are in it", describeMonitors(g.monitors))
	return &rook.Blocker{Cause: "mon_quorum_at_risk", Message: message}, nil
}

func describeMonitors(names []string) string {
	if len(names) == 1 {
		return "the monitor " + names[0]
	}
	return "the monitors " + phrase.List(names)
}
