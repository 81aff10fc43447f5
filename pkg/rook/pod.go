package rook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// Pod is what matters of a pod. It shares no memory with the pod's long text.
type Pod struct {
	Name, UID, Node string
	// OSD is the id in an OSD pod's labels.
	OSD int
	// Serves is the claim or the host for which a prepare pod runs.
	Serves string
	// Host is the hostname label to which it is pinned, or "".
	Host    string
	Started time.Time
	// Live is false for a pod that is being deleted or has ended, such as an evicted one.
	Live, Pending, Ready bool
	// Trouble says why it is not ready.
	Trouble string
}

// podFields is the part of a pod that is read.
type podFields struct {
	metadata `json:"metadata"`
	Spec     struct {
		NodeName     string            `json:"nodeName"`
		NodeSelector map[string]string `json:"nodeSelector"`
	} `json:"spec"`
	Status podStatus `json:"status"`
}

type podStatus struct {
	Phase          corev1.PodPhase       `json:"phase"`
	StartTime      *metav1.Time          `json:"startTime"`
	Conditions     []corev1.PodCondition `json:"conditions"`
	InitContainers []containerStatus     `json:"initContainerStatuses"`
	Containers     []containerStatus     `json:"containerStatuses"`
}

type containerStatus struct {
	Name      string                `json:"name"`
	State     corev1.ContainerState `json:"state"`
	LastState corev1.ContainerState `json:"lastState"`
}

// ParsePod reads a pod.
func ParsePod(pod kube.Object) Pod {
	decoded := kube.Decode[podFields](pod)
	status := &decoded.Status
	ended := status.Phase == corev1.PodFailed || status.Phase == corev1.PodSucceeded
	_, host := pinnedHost(decoded.Spec.NodeSelector)
	parsed := Pod{
		Name: decoded.Name, UID: decoded.UID, Node: decoded.Spec.NodeName, Host: host,
		OSD: numberLabel(decoded.Labels, idLabel), Serves: cmp.Or(decoded.Labels[claimLabel], host),
		Started: cmp.Or(status.StartTime, &decoded.CreationTimestamp).UTC(), Live: decoded.DeletionTimestamp == nil && !ended,
		Pending: status.Phase == corev1.PodPending, Ready: status.condition(corev1.PodReady).Status == corev1.ConditionTrue,
	}
	if !parsed.Ready {
		parsed.Trouble = trouble(status)
	}
	return parsed
}

func (s *podStatus) condition(wanted corev1.PodConditionType) corev1.PodCondition {
	return lists.First(s.Conditions, func(condition corev1.PodCondition) bool { return condition.Type == wanted })
}

func trouble(status *podStatus) string {
	if scheduled := status.condition(corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return "is not scheduled: " + scheduled.Message
	}
	for _, container := range slices.Concat(status.InitContainers, status.Containers) {
		if trouble := containerTrouble(container); trouble != "" {
			return "has its container " + container.Name + " " + trouble
		}
	}
	for _, container := range status.InitContainers {
		if container.State.Running != nil {
			return "is still running its init container " + container.Name
		}
	}
	return "is " + string(status.Phase) + " and not ready"
}

// containerTrouble covers both halves of a crash loop: the container has just ended, or waits for its next start.
func containerTrouble(container containerStatus) string {
	exit := func(ended *corev1.ContainerStateTerminated) string {
		return fmt.Sprintf("%s, exit code %d", ended.Reason, ended.ExitCode)
	}
	if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
		return "stopped (" + exit(ended) + ")"
	}
	waiting := container.State.Waiting
	if waiting == nil || waiting.Reason == "" || waiting.Reason == "PodInitializing" {
		return ""
	}
	trouble := strings.TrimSuffix("in "+waiting.Reason+": "+waiting.Message, ": ")
	if ended := container.LastState.Terminated; ended != nil {
		trouble += " (last " + exit(ended) + ")"
	}
	return trouble
}

// Pods reads the pods in the cluster's namespace that match a label selector.
func (c *Client) Pods(ctx context.Context, labels string) ([]Pod, error) {
	pods, _, err := kube.List(ctx, c.Kube, c.Select(kube.Pods, labels), ParsePod)
	return pods, err
}
