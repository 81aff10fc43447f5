package rook

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// HostLabel is the label by which the operator knows nodes, as far as its OSDs show.
func HostLabel(osds []OSD) string {
	for _, osd := range osds {
		if osd.HostLabel != "" {
			return osd.HostLabel
		}
	}
	return corev1.LabelHostname
}

// OnNode lists the OSDs of a node. A node with none must exist, so that a misspelt name never reads as "nothing there".
func (c *Client) OnNode(ctx context.Context, osds []OSD, node string) ([]int, error) {
	names, err := c.NodeNames(ctx, osds, node)
	if err != nil {
		return nil, err
	}
	return IDsOn(osds, names), nil
}

// IDsOn lists the OSDs of the node that has those names.
func IDsOn(osds []OSD, nodeNames []string) []int {
	elsewhere := func(osd OSD) bool { return !slices.ContainsFunc(nodeNames, osd.On) }
	return IDs(slices.DeleteFunc(slices.Clone(osds), elsewhere))
}

// NodeNames lists what a node is called: its name, and its hostname label. It is given by either.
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
		list, _, err := kube.List(ctx, c.Kube, query, kube.Whole)
		if err != nil {
			return kube.Object{}, err
		}
		if len(list) > 0 {
			return list[0], nil
		}
	}
	return kube.Object{}, nil
}
