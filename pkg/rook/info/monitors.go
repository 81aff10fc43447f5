package info

import (
	"context"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// monitorsOn lists the monitors of a node that Ceph is to be asked about. nodeNames are what the node is called.
func (c *stopCheck) monitorsOn(ctx context.Context, run *ansible.Run, nodeNames []string) ([]string, error) {
	onNode, _, err := kube.Digest(ctx, c.client.Kube, c.client.Select(kube.Pods, "app=rook-ceph-mon"), func(pod kube.Object) string {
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
		all, err = c.cephClient.Monitors(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	names, warning := monitorsToAsk(all, onNode)
	if warning != "" {
		run.Warn("%s", warning)
	}
	return names, nil
}
