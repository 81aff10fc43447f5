package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"settle/modules/rook_osds/storagespec"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
	"settle/pkg/rook/schedule"
)

// The labels of the pods that show on which nodes the operator has worked.
const (
	PreparePods       = "app=rook-ceph-osd-prepare"
	OSDAndPreparePods = "app in (rook-ceph-osd,rook-ceph-osd-prepare)"
)

// ClassLabel on a Kubernetes node gives its OSDs a device class, since Rook 1.19.7.
const ClassLabel = "osd.rook.io/device-class"

// ReadNodes leaves have.Nodes nil if the user may not list nodes.
func (have *Inventory) ReadNodes(ctx context.Context, client *rook.Client, cluster rook.Cluster) error {
	nodes, _, err := kube.List(ctx, client.Kube, kube.Query{Ref: kube.Nodes.In(""), Unpaged: true}, kube.Decode[schedule.Node])
	if kube.IsForbidden(err) {
		return nil
	}
	if err == nil {
		have.Nodes = NewNodes(nodes, rook.HostLabel(have.OSDs), cluster)
	}
	return err
}

// Nodes holds the Kubernetes nodes, and what decides which of them the operator uses.
type Nodes struct {
	All []*schedule.Node
	// ByName has each node under its name and under its hostname label, and Hosts that label by the node's name.
	ByName   map[string]*schedule.Node
	Hosts    map[string]string
	Operator schedule.Operator
}

// NewNodes indexes nodes by name and by hostLabel.
func NewNodes(nodes []*schedule.Node, hostLabel string, cluster rook.Cluster) *Nodes {
	list := &Nodes{All: nodes, ByName: map[string]*schedule.Node{}, Hosts: map[string]string{}, Operator: schedule.OperatorOf(cluster)}
	for _, node := range nodes {
		host := cmp.Or(node.Labels[hostLabel], node.Name)
		list.ByName[node.Name], list.ByName[host], list.Hosts[node.Name] = node, node, host
	}
	return list
}

// Named finds the nodes that a name in the spec may mean. The operator can be set to know nodes by any label,
// and only an OSD shows which. So if neither a name nor a hostname fits, any label with that value does.
func (list Nodes) Named(name string) []*schedule.Node {
	if node, found := list.ByName[name]; found {
		return []*schedule.Node{node}
	}
	return lists.Keep(list.All, func(node *schedule.Node) bool {
		return slices.Contains(slices.Collect(maps.Values(node.Labels)), name)
	})
}

// WhySkipped says why the operator passes over a node without a word, or is "".
func (list Nodes) WhySkipped(name string) string {
	reason := "does not exist"
	for _, node := range list.Named(name) {
		reason = list.Operator.WhySkips(node)
		if reason == "" {
			break
		}
	}
	return reason
}

// CanRun reports whether a node is left for an OSD under that placement of its set.
func (list Nodes) CanRun(osd rook.OSD, placement schedule.Placement) bool {
	candidates := list.All
	if osd.Host != "" {
		candidates = list.Named(osd.Host)
	}
	return slices.ContainsFunc(candidates, func(node *schedule.Node) bool { return list.Operator.Allows(node, placement, osd.Topology) })
}

// OnSkippedNode reports whether an OSD on a node's own disk is known to be out of the operator's reach.
func (have Inventory) OnSkippedNode(osd rook.OSD) bool {
	return have.Nodes != nil && osd.Claim == "" && have.Nodes.WhySkipped(osd.Host) != ""
}

// DownWithItsNode reports whether an OSD is down, and the operator will leave it so.
func (have Inventory) DownWithItsNode(osd rook.OSD) bool {
	return !osd.RolledOut && have.OnSkippedNode(osd)
}

// HasLocalOSDDown reports whether an OSD may be down with its node.
func (have Inventory) HasLocalOSDDown() bool {
	return slices.ContainsFunc(have.OSDs, func(osd rook.OSD) bool { return osd.Claim == "" && !osd.RolledOut && osd.SetAside() == "" })
}

// LearnNodeNames reads pods, but only if hostname labels leave an OSD outside one of the specs.
func (have *Inventory) LearnNodeNames(ctx context.Context, client *rook.Client, specs ...storagespec.Spec) error {
	leavesOut := func(spec storagespec.Spec) bool {
		covered := have.Coverage(spec)
		return slices.ContainsFunc(have.OSDs, func(osd rook.OSD) bool { return !covered(osd) })
	}
	if !slices.ContainsFunc(specs, leavesOut) {
		return nil
	}
	return have.ReadNodeNames(ctx, client)
}

// ReadNodeNames goes by the pods of OSDs and prepare jobs, which are pinned by the label and show the name.
func (have *Inventory) ReadNodeNames(ctx context.Context, client *rook.Client) error {
	if have.NodeNames != nil {
		return nil
	}
	pods, err := client.Pods(ctx, OSDAndPreparePods)
	if err != nil {
		return err
	}
	have.NodeNames = map[string]string{}
	for _, pod := range pods {
		if pod.Host != "" && pod.Node != "" && (pod.Live || have.NodeNames[pod.Host] == "") {
			have.NodeNames[pod.Host] = pod.Node
		}
	}
	return nil
}

// IsHost reports whether name, from the spec, is the node with that hostname label.
func (have Inventory) IsHost(name, host string) bool {
	return name != "" && host != "" &&
		(name == host || name == have.NodeNames[host] || have.Nodes != nil && have.Nodes.Hosts[name] == host)
}

// SameNode reports whether two names are one node's.
func (have Inventory) SameNode(a, b string) bool {
	return have.IsHost(a, b) || have.IsHost(b, a)
}
