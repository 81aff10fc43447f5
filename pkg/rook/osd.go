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

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

const (
	idLabel    = "ceph-osd-id"
	setLabel   = "ceph.rook.io/DeviceSet"
	claimLabel = "ceph.rook.io/pvc"
	// swapAnnotation marks an OSD that Rook has destroyed, so that a new disk can take its id.
	swapAnnotation = "osd.rook.io/replace-ready-for-swap"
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
	numbers := lists.Map(ids, func(id ID) int { return int(id) })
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
	// BlockPath is its disk. Topology is the label and value, such as a zone, to which a portable OSD is bound.
	BlockPath, Topology string
	// RookVersion is that of the operator that last wrote the Deployment.
	RookVersion string
	// Template changes when the operator restarts the OSD. The generation also changes with an annotation.
	Template                      uint64
	Fenced, ScaledDown, RolledOut bool
	// AwaitsDisk says that it is destroyed, and only its id is kept.
	AwaitsDisk bool
	// copied marks a Deployment that the operator did not make, such as that of kubectl rook-ceph maintenance.
	copied bool
	// Pod is filled in by Client.OSDsWithPods. It is the zero Pod while there is none.
	Pod Pod
}

// osdDeployment is the part of a Deployment that is read. Decoding the rest too takes several times as long.
type osdDeployment struct {
	metadata `json:"metadata"`
	Spec     struct {
		Replicas *int32 `json:"replicas"`
		Template struct {
			Spec struct {
				NodeSelector map[string]string `json:"nodeSelector"`
				Containers   []container       `json:"containers"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
	Status appsv1.DeploymentStatus `json:"status"`
}

// metadata leaves out the annotations and the managed fields, which are long.
type metadata struct {
	Name              string            `json:"name"`
	UID               string            `json:"uid"`
	Generation        int64             `json:"generation"`
	Labels            map[string]string `json:"labels"`
	CreationTimestamp metav1.Time       `json:"creationTimestamp"`
	DeletionTimestamp *metav1.Time      `json:"deletionTimestamp"`
}

type container struct {
	Name  string     `json:"name"`
	Image string     `json:"image"`
	Args  []string   `json:"args"`
	Env   []variable `json:"env"`
}

type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (c container) variable(name string) string {
	return lists.First(c.Env, func(v variable) bool { return v.Name == name }).Value
}

// ParseOSD reads a Deployment.
func ParseOSD(deployment kube.Object) OSD {
	decoded := kube.Decode[osdDeployment](deployment)
	tags, replicas := decoded.Labels, decoded.Spec.Replicas
	_, fenced := tags[FenceLabel]
	hostLabel, host := pinnedHost(decoded.Spec.Template.Spec.NodeSelector)
	// The hash is of the text, so that a change in a field newer than k8s.io/api counts too.
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(deployment.Get("spec.template").Raw))
	id, daemon := numberLabel(tags, idLabel), osdContainer(decoded)
	return OSD{
		ID: id, UID: decoded.UID, Host: host, HostLabel: hostLabel,
		Claim: tags[claimLabel], Set: tags[setLabel], Class: tags["device-class"], Version: tags["ceph-version"],
		Image: daemon.Image, Template: hash.Sum64(), RookVersion: tags["rook-version"],
		Fenced: fenced, ScaledDown: replicas != nil && *replicas == 0, RolledOut: rolledOut(decoded),
		BlockPath: daemon.variable("ROOK_BLOCK_PATH"), Topology: daemon.variable("ROOK_TOPOLOGY_AFFINITY"),
		AwaitsDisk: deployment.Annotation(swapAnnotation).Exists(), copied: decoded.Name != fmt.Sprint("rook-ceph-osd-", id),
	}
}

func rolledOut(deployment *osdDeployment) bool {
	status := deployment.Status
	return status.ObservedGeneration >= deployment.Generation && status.Replicas == 1 && status.UpdatedReplicas == 1 && status.ReadyReplicas == 1
}

// osdContainer is the zero container if the Deployment has none.
func osdContainer(deployment *osdDeployment) container {
	return lists.First(deployment.Spec.Template.Spec.Containers, func(c container) bool { return c.Name == "osd" })
}

// numberLabel is 0 for a label that is missing or holds no number.
func numberLabel(tags map[string]string, key string) int {
	number, _ := strconv.Atoi(tags[key])
	return number
}

// pinnedHost reads the nodeSelector of an OSD's pod or a prepare pod. Rook writes one entry, whose key
// the operator's ROOK_CUSTOM_HOSTNAME_LABEL may change. Among several, which others added, only the usual key is known.
func pinnedHost(selector map[string]string) (label, host string) {
	for key, value := range selector {
		if len(selector) == 1 || key == corev1.LabelHostname {
			return key, value
		}
	}
	return "", ""
}

// Node is where the OSD runs, or would run.
func (o OSD) Node() string { return cmp.Or(o.Pod.Node, o.Host) }

// On takes a node's name or its hostname label, as Rook does.
func (o OSD) On(node string) bool { return node != "" && (node == o.Host || node == o.Pod.Node) }

// WrittenBefore reports whether the Deployment is known to be from a release of Rook before that one.
func (o OSD) WrittenBefore(release string) bool {
	written, err := version.ParseGeneric(o.RookVersion)
	return err == nil && written.LessThan(version.MustParseGeneric(release))
}

// Skip is an OSD that a module left alone. A result must not list them under the key skipped:
// Ansible would take the whole task as skipped, and run no handler.
type Skip struct {
	ID     int    `json:"id" doc:"The OSD's id."`
	Reason string `json:"reason" doc:"A stable snake_case word."`
}

// SetAside says why an admin or the operator has taken the OSD out of service, or is "".
func (o OSD) SetAside() string {
	switch {
	case o.AwaitsDisk:
		return "awaiting_disk"
	case o.Fenced:
		return "fenced"
	case o.ScaledDown:
		return "scaled_down"
	}
	return ""
}

// IDs lists the OSDs' ids.
func IDs(osds []OSD) []int { return lists.Map(osds, func(osd OSD) int { return osd.ID }) }

// ByID finds an OSD. One that has no Deployment has nothing but its id.
func ByID(osds []OSD, id int) OSD {
	osd := lists.First(osds, func(osd OSD) bool { return osd.ID == id })
	osd.ID = id
	return osd
}

// OSDLabels selects the Deployments and pods of the given OSDs, or with none of all.
func OSDLabels(ids ...int) string {
	if len(ids) == 0 {
		return "app=rook-ceph-osd," + idLabel
	}
	return fmt.Sprintf("app=rook-ceph-osd,%s in (%s)", idLabel, strings.Join(lists.Map(ids, strconv.Itoa), ","))
}

// OSDDeployments reads those of the given OSDs, or with none all. An OSD may have several; see Distinct.
// It also returns the resourceVersion to watch from.
func (c *Client) OSDDeployments(ctx context.Context, ids ...int) ([]OSD, string, error) {
	return kube.List(ctx, c.Kube, c.Select(Deployments, OSDLabels(ids...)), ParseOSD)
}

// Distinct has each OSD once, in order of id, as the operator's own Deployment shows it. A fence on a copy holds for the OSD.
func Distinct(deployments []OSD) []OSD {
	at := map[int]int{}
	var osds []OSD
	for _, osd := range deployments {
		i, seen := at[osd.ID]
		if !seen {
			at[osd.ID], osds = len(osds), append(osds, osd)
			continue
		}
		fenced := osds[i].Fenced || osd.Fenced
		if !osd.copied {
			osds[i] = osd
		}
		osds[i].Fenced = fenced
	}
	slices.SortFunc(osds, func(a, b OSD) int { return cmp.Compare(a.ID, b.ID) })
	return osds
}

// OSDsWithPods reads the given OSDs, or with none all, each with its newest live pod.
func (c *Client) OSDsWithPods(ctx context.Context, ids ...int) ([]OSD, error) {
	deployments, _, err := c.OSDDeployments(ctx, ids...)
	if err != nil {
		return nil, err
	}
	osds := Distinct(deployments)
	pods, err := c.Pods(ctx, OSDLabels(ids...))
	newest := map[int]Pod{}
	for _, pod := range pods {
		if pod.Live && !pod.Started.Before(newest[pod.OSD].Started) {
			newest[pod.OSD] = pod
		}
	}
	for i := range osds {
		osds[i].Pod = newest[osds[i].ID]
	}
	return osds, err
}
