package rook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/kube"
)

// Pod is what matters of a pod. It shares no memory with the pod's long text.
type Pod struct {
	Name, UID, Node string
	// OSD is the id in an OSD pod's labels.
	OSD int
	// Serves is the claim or the host for which a prepare pod runs.
	Serves  string
	Started time.Time
	// Live is false for a pod that is being deleted or has ended, such as an evicted one.
	Live, Pending, Ready bool
	// Trouble says why it is not ready.
	Trouble string
}

// ParsePod reads a pod.
func ParsePod(pod kube.Object) Pod {
	status := kube.Object{Result: pod.Get("status")}
	phase := status.Text("phase")
	parsed := Pod{
		Name: strings.Clone(pod.Name()), UID: strings.Clone(pod.UID()), Node: strings.Clone(pod.Text("spec.nodeName")),
		OSD: int(pod.Label(idLabel).Int()), Live: !pod.Terminating() && phase != "Failed" && phase != "Succeeded",
		Pending: phase == "Pending", Ready: status.Text(`conditions.#(type=="Ready").status`) == "True",
	}
	_, host := PinnedHost(pod.Get("spec"))
	parsed.Serves = strings.Clone(cmp.Or(pod.Label(claimLabel).String(), host))
	parsed.Started, _ = time.Parse(time.RFC3339, cmp.Or(status.Text("startTime"), pod.Text("metadata.creationTimestamp")))
	if !parsed.Ready {
		parsed.Trouble = strings.Clone(trouble(status))
	}
	return parsed
}

func trouble(status kube.Object) string {
	if scheduled := status.Get(`conditions.#(type=="PodScheduled")`); scheduled.Get("status").String() == "False" {
		return "is not scheduled: " + scheduled.Get("message").String()
	}
	initContainers := status.Get("initContainerStatuses").Array()
	for _, container := range slices.Concat(initContainers, status.Get("containerStatuses").Array()) {
		if trouble := containerTrouble(kube.Object{Result: container}); trouble != "" {
			return "has its container " + container.Get("name").String() + " " + trouble
		}
	}
	for _, container := range initContainers {
		if container.Get("state.running").Exists() {
			return "is still running its init container " + container.Get("name").String()
		}
	}
	return "is " + status.Text("phase") + " and not ready"
}

// containerTrouble covers both halves of a crash loop: the container has just ended, or waits for its next start.
func containerTrouble(container kube.Object) string {
	exit := func(state string) string {
		return fmt.Sprintf("%s, exit code %s", container.Text(state+".terminated.reason"), container.Text(state+".terminated.exitCode"))
	}
	if container.Get("state.terminated.exitCode").Int() != 0 {
		return "stopped (" + exit("state") + ")"
	}
	reason := container.Text("state.waiting.reason")
	if reason == "" || reason == "PodInitializing" {
		return ""
	}
	trouble := strings.TrimSuffix("in "+reason+": "+container.Text("state.waiting.message"), ": ")
	if container.Get("lastState.terminated").Exists() {
		trouble += " (last " + exit("lastState") + ")"
	}
	return trouble
}

// Pods reads the pods in the cluster's namespace that match a label selector.
func (s *Site) Pods(ctx context.Context, labels string) ([]Pod, error) {
	pods, _, err := kube.Digest(ctx, s.Kube, s.Select(kube.Pods, labels), ParsePod)
	return pods, err
}

// AttachPods gives each OSD its newest live pod. ids, if given, narrow the request.
func (s *Site) AttachPods(ctx context.Context, osds []OSD, ids ...int) error {
	pods, err := s.Pods(ctx, OSDLabels(ids...))
	newest := map[int]Pod{}
	for _, pod := range pods {
		if pod.Live && !pod.Started.Before(newest[pod.OSD].Started) {
			newest[pod.OSD] = pod
		}
	}
	for i := range osds {
		osds[i].Pod = newest[osds[i].ID]
	}
	return err
}
