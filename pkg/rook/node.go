package rook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
)

// HostLabel is the label by which the operator knows nodes, as far as its OSDs show.
func HostLabel(osds []OSD) string {
	return cmp.Or(lists.First(osds, func(osd OSD) bool { return osd.HostLabel != "" }).HostLabel, corev1.LabelHostname)
}

// IDsOn lists the OSDs of the node that has those names.
func IDsOn(osds []OSD, nodeNames []string) []int {
	return IDs(lists.Keep(osds, func(osd OSD) bool { return slices.ContainsFunc(nodeNames, osd.On) }))
}

// NodeNames lists what a node is called: its name, and its hostname label. It is given by either.
// A node with no OSD must exist, so that a misspelt name never reads as "nothing there".
func (c *Client) NodeNames(ctx context.Context, osds []OSD, node string) ([]string, error) {
	// A node on which an OSD's pod runs needs no look-up, and so no right to read nodes.
	var names []string
	for _, osd := range osds {
		if node != "" && osd.Pod.Node == node {
			names = append(names, node, osd.Host)
		}
	}
	if len(names) > 0 {
		return names, nil
	}
	hostLabel := HostLabel(osds)
	found, err := c.findNode(ctx, node, hostLabel)
	if err != nil {
		return nil, fmt.Errorf("no OSD pod runs on a node named %q, and the node cannot be looked up: %w", node, err)
	}
	if !found.Exists() && !slices.ContainsFunc(osds, func(osd OSD) bool { return osd.On(node) }) {
		return nil, ansible.Missing(fmt.Errorf("there is no node %q", node))
	}
	return []string{node, found.Name(), found.Label(hostLabel).String()}, nil
}

func (c *Client) findNode(ctx context.Context, name, hostLabel string) (kube.Object, error) {
	queries := []kube.Query{{Ref: kube.Nodes.In(""), Fields: map[string]string{"metadata.name": name}}}
	for _, key := range slices.Compact([]string{hostLabel, corev1.LabelHostname}) {
		if selector, err := (labels.Set{key: name}).AsValidatedSelector(); err == nil {
			queries = append(queries, kube.Query{Ref: kube.Nodes.In(""), Labels: selector.String()})
		}
	}
	for _, query := range queries {
		if node, err := c.First(ctx, query); err != nil || node.Exists() {
			return node, err
		}
	}
	return kube.Object{}, nil
}
