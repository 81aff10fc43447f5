package rook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/kube"
)

const (
	idLabel       = "ceph-osd-id"
	setLabel      = "ceph.rook.io/DeviceSet"
	claimLabel    = "ceph.rook.io/pvc"
	hostnameLabel = "kubernetes.io/hostname"
)

// ID is an OSD's id as an option, typed as 3 or as osd.3.
type ID int

// UnmarshalText reads either form.
func (id *ID) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(string(text)), "osd."), 10, 31)
	if err != nil {
		return errors.New("must be an OSD's id, such as 3 or osd.3")
	}
	*id = ID(number)
	return nil
}

// Numbers sorts ids and drops repeats.
func Numbers(ids []ID) []int {
	numbers := make([]int, len(ids))
	for i, id := range ids {
		numbers[i] = int(id)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// OSD is what matters of an OSD's Deployment. It shares no memory with the Deployment's long text.
type OSD struct {
	ID  int
	UID string
	// Host is the hostname of the node that it is pinned to, and HostLabel the node's label that holds it.
	// A portable OSD has neither.
	Host, HostLabel                   string
	Claim, Set, Class, Version, Image string
	// RookVersion is that of the operator that last wrote the Deployment.
	RookVersion string
	// Template changes when the operator restarts the OSD. The generation also changes with an annotation.
	Template                      uint64
	Fenced, ScaledDown, RolledOut bool
	// Pod is filled in by Site.AttachPods. It is the zero Pod while there is none.
	Pod Pod
}

// ParseOSD reads a Deployment.
func ParseOSD(deployment kube.Object) OSD {
	metadata, template, status := deployment.Get("metadata"), deployment.Get("spec.template"), deployment.Get("status")
	tags := metadata.Get("labels").Map()
	label := func(key string) string { return strings.Clone(tags[key].String()) }
	container := template.Get(`spec.containers.#(name=="osd")`)
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(template.Raw))
	hostLabel, host := PinnedHost(template.Get("spec"))
	return OSD{
		ID: int(tags[idLabel].Int()), UID: strings.Clone(metadata.Get("uid").String()), Host: host, HostLabel: hostLabel,
		Claim: label(claimLabel), Set: label(setLabel), Class: label("device-class"), Version: label("ceph-version"),
		Image: strings.Clone(container.Get("image").String()), Template: hash.Sum64(), RookVersion: label("rook-version"),
		Fenced: tags[FenceLabel].Exists(), ScaledDown: deployment.Text("spec.replicas") == "0",
		RolledOut: status.Get("observedGeneration").Int() >= metadata.Get("generation").Int() &&
			status.Get("replicas").Int() == 1 && status.Get("updatedReplicas").Int() == 1 && status.Get("readyReplicas").Int() == 1,
	}
}

// PinnedHost reads the nodeSelector in the spec of an OSD's pod or a prepare pod. Rook writes one entry, whose key
// the operator's ROOK_CUSTOM_HOSTNAME_LABEL may change. Among several, which others added, only the usual key is known.
func PinnedHost(podSpec gjson.Result) (label, host string) {
	selector := podSpec.Get("nodeSelector").Map()
	for key, value := range selector {
		if len(selector) == 1 || key == hostnameLabel {
			return strings.Clone(key), strings.Clone(value.String())
		}
	}
	return "", ""
}

// HostLabel is the label by which the operator knows nodes, as far as its OSDs show.
func HostLabel(osds []OSD) string {
	for _, osd := range osds {
		if osd.HostLabel != "" {
			return osd.HostLabel
		}
	}
	return hostnameLabel
}

// Node is where the OSD runs, or would run.
func (o OSD) Node() string { return cmp.Or(o.Pod.Node, o.Host) }

// On takes a node's name or its hostname label, as Rook does.
func (o OSD) On(node string) bool { return node != "" && (node == o.Host || node == o.Pod.Node) }

// Skip is an OSD that a module left alone. A result must not list them under the key skipped:
// Ansible would take the whole task as skipped, and run no handler.
type Skip struct {
	ID     int    `json:"id" doc:"The OSD's id."`
	Reason string `json:"reason" doc:"A stable snake_case word."`
}

// SetAside says why an admin or the operator has taken the OSD out of service, or is "".
func (o OSD) SetAside() string {
	switch {
	case o.Fenced:
		return "fenced"
	case o.ScaledDown:
		return "scaled_down"
	}
	return ""
}

// IDs lists the OSDs' ids.
func IDs(osds []OSD) []int {
	ids := make([]int, len(osds))
	for i, osd := range osds {
		ids[i] = osd.ID
	}
	return ids
}

// OSDLabels selects the Deployments and pods of the given OSDs, or with none of all.
func OSDLabels(ids ...int) string {
	if len(ids) == 0 {
		return "app=rook-ceph-osd," + idLabel
	}
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = strconv.Itoa(id)
	}
	return fmt.Sprintf("app=rook-ceph-osd,%s in (%s)", idLabel, strings.Join(words, ","))
}

// OSDs reads the given OSDs, or with none all, in order of id. It also returns the resourceVersion to watch from.
func (s *Site) OSDs(ctx context.Context, ids ...int) ([]OSD, string, error) {
	osds, version, err := kube.Digest(ctx, s.Kube, s.Select(Deployments, OSDLabels(ids...)), ParseOSD)
	slices.SortFunc(osds, func(a, b OSD) int { return cmp.Compare(a.ID, b.ID) })
	return osds, version, err
}

// OSDsWithPods is OSDs and then AttachPods.
func (s *Site) OSDsWithPods(ctx context.Context, ids ...int) ([]OSD, error) {
	osds, _, err := s.OSDs(ctx, ids...)
	if err != nil {
		return nil, err
	}
	return osds, s.AttachPods(ctx, osds, ids...)
}

// OnNode lists the OSDs of a node. A node with none must exist, so that a misspelt name never reads as "nothing there".
func (s *Site) OnNode(ctx context.Context, osds []OSD, node string) ([]int, error) {
	names, err := s.NodeNames(ctx, osds, node)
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
func (s *Site) NodeNames(ctx context.Context, osds []OSD, node string) ([]string, error) {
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
	found, err := s.findNode(ctx, node, hostLabel)
	if err != nil {
		return nil, fmt.Errorf("no OSD pod runs on a node named %q, and the node cannot be looked up: %w", node, err)
	}
	if !found.Exists() && !slices.ContainsFunc(osds, func(osd OSD) bool { return osd.On(node) }) {
		return nil, fmt.Errorf("there is no node %q", node)
	}
	return []string{node, found.Name(), found.Label(hostLabel).String()}, nil
}

func (s *Site) findNode(ctx context.Context, name, hostLabel string) (kube.Object, error) {
	queries := []kube.Query{{Ref: kube.Nodes.In(""), Fields: map[string]string{"metadata.name": name}}}
	for _, key := range slices.Compact([]string{hostLabel, hostnameLabel}) {
		if selector, err := (labels.Set{key: name}).AsValidatedSelector(); err == nil {
			queries = append(queries, kube.Query{Ref: kube.Nodes.In(""), Labels: selector.String()})
		}
	}
	for _, query := range queries {
		list, err := s.Kube.List(ctx, query)
		if err != nil {
			return kube.Object{}, err
		}
		if len(list.Items) > 0 {
			return list.Items[0], nil
		}
	}
	return kube.Object{}, nil
}
