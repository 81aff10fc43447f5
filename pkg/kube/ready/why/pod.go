package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/wait"
)

// The causes that the events or the log can add to.
const (
	crashLoop  = "crash_loop"
	podFailed  = "pod_failed"
	pullFailed = "image_pull_failed"
	notStarted = "container_not_started"
)

// steadyAfter is how long a container must run for its last crash to be history.
const steadyAfter = time.Minute

// pod is as much of one as a diagnosis needs, since a DaemonSet may have thousands.
type pod struct {
	PodFacts
	uid, controller, created string
	// revision and generation are the labels by which a StatefulSet and a DaemonSet know their template.
	revision, generation string
	// deployment is its ReplicaSet's name without the hash. presumed says that it may not be its family's.
	deployment, invalidImage string
	leaving, ofJob, presumed bool
	// problem is the zero Verdict if the pod is well. crashed is the container whose last words would explain it.
	problem wait.Verdict
	crashed *ContainerFacts
}

func podOf(object kube.Object) *pod {
	status := kube.Decode[corev1.PodStatus](object.Part("status"))
	p := &pod{
		PodFacts: PodFacts{Name: strings.Clone(object.Name()), Phase: string(status.Phase), Node: strings.Clone(object.Text("spec.nodeName"))},
		uid:      object.UID(), controller: controllerOf(object), created: object.Text("metadata.creationTimestamp"),
		revision: object.Label("controller-revision-hash").Str, generation: object.Label("pod-template-generation").Str,
		leaving: object.Terminating(), ofJob: object.ControlledBy("Job") != "", invalidImage: judge.InvalidImage(object),
		deployment: deploymentOf(object),
	}
	for i, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		p.Containers = append(p.Containers, containerOf(container, i < len(status.InitContainerStatuses)))
	}
	p.problem = p.findProblem(object, status)
	return p
}

func deploymentOf(pod kube.Object) string {
	set := pod.ControlledBy("ReplicaSet")
	return set[:max(0, strings.LastIndex(set, "-"))]
}

func containerOf(status corev1.ContainerStatus, init bool) ContainerFacts {
	facts := ContainerFacts{Name: status.Name, Init: init, Image: status.Image, Ready: status.Ready, Restarts: status.RestartCount}
	switch state := status.State; {
	case state.Waiting != nil:
		facts.State, facts.Reason, facts.Message = "waiting", state.Waiting.Reason, state.Waiting.Message
	case state.Terminated != nil:
		facts.State = "terminated"
	case state.Running != nil:
		facts.State, facts.steady = "running", time.Since(state.Running.StartedAt.Time) > steadyAfter
	}
	if end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); end != nil {
		facts.ExitCode, facts.ExitReason, facts.LastWords = &end.ExitCode, end.Reason, end.Message
	}
	return facts
}

func (p *pod) isOfRevision(owner kube.Object) bool {
	if generation := owner.Annotation("deprecated.daemonset.template.generation"); generation.Exists() {
		return p.generation == generation.Str
	}
	revision := owner.Text("status.updateRevision")
	return revision == "" || p.revision == revision
}

// rank is least for the pod that explains its owner best.
func (p *pod) rank() int {
	rank := 0
	switch {
	case p.problem.Cause == "":
		return 9
	case p.leaving:
		return 8
	case p.problem.Cause == podFailed && p.ofJob:
		rank = 1
	case p.problem.Cause == podFailed:
		// It may have been evicted long ago, and its replacement tells more.
		rank = 3
	case p.problem.Cause == judge.NotReady:
		rank = 2
	}
	if !p.Current {
		rank += 4
	}
	return rank
}

func (p *pod) findProblem(object kube.Object, status *corev1.PodStatus) wait.Verdict {
	scheduled := judge.ConditionOf(object, "PodScheduled")
	switch {
	case p.leaving:
		return wait.NotYet(judge.NotReady, "the deletion is not over: %s", judge.Gone(object).Message)
	case status.Phase == corev1.PodSucceeded:
		return wait.Verdict{}
	case status.Phase == corev1.PodFailed:
		return p.failure(status)
	case len(p.Containers) > 0:
	case scheduled.Get("status").Str == "False":
		return wait.NotYet("pod_unschedulable", "the scheduler finds no node (%s)",
			cmp.Or(scheduled.Get("message").Str, scheduled.Get("reason").Str))
	case p.Node == "":
		return wait.NotYet(judge.NotReady, "no scheduler has chosen a node")
	}
	for i := range p.Containers {
		if problem := p.Containers[i].problem(object.Text("spec.restartPolicy") == "Always"); problem.Cause != "" {
			if problem.Cause == crashLoop {
				p.crashed = &p.Containers[i]
			}
			return problem
		}
	}
	unready := lists.First(p.Containers, func(c ContainerFacts) bool { return !c.Ready && !c.succeeded() })
	switch gate := judge.ClosedGate(object); {
	case len(p.Containers) == 0:
		return wait.NotYet(judge.NotReady, "the kubelet of the node %s has started no container", p.Node)
	case unready.State == "running" && unready.Init:
		return wait.NotYet(judge.NotReady, "%s is still running", unready.subject())
	case unready.State == "running":
		return wait.NotYet(judge.NotReady, "%s runs and is not ready", unready.subject())
	case unready.Name != "":
		return wait.NotYet(judge.NotReady, "%s is %s (%s)", unready.subject(), unready.State, cmp.Or(unready.Reason, unready.ExitReason))
	case gate != "":
		return wait.NotYet("readiness_gate", "the readiness gate %s is not open", gate)
	case judge.ConditionOf(object, "Ready").Get("status").Str == "False":
		return wait.NotYet(judge.NotReady, "the containers are ready and the pod is not; check the node %s", p.Node)
	}
	return wait.Verdict{}
}

func (p *pod) failure(status *corev1.PodStatus) wait.Verdict {
	words := judge.Words(status.Reason, status.Message)
	at := slices.IndexFunc(p.Containers, func(c ContainerFacts) bool { return c.State == "terminated" && !c.succeeded() })
	if words != "" || at < 0 {
		return wait.NotYet(podFailed, "the reason is %s", cmp.Or(words, "not given"))
	}
	p.crashed = &p.Containers[at]
	return wait.NotYet(podFailed, "%s %s", p.crashed.subject(), p.crashed.ending())
}

func (c ContainerFacts) subject() string {
	if c.Init {
		return "the init container " + c.Name
	}
	return "the container " + c.Name
}

func (c ContainerFacts) succeeded() bool { return c.State == "terminated" && *c.ExitCode == 0 }

func (c ContainerFacts) ending() string {
	switch {
	case c.ExitCode == nil:
		return "ended"
	case c.ExitReason == "OOMKilled":
		return "ran out of memory (OOMKilled)"
	}
	return fmt.Sprintf("exited with code %d", *c.ExitCode)
}

var missingConfig = pattern.Lazy(`(?i)(configmap|secret)s? "[^"]+" not found|couldn't find key|references non-existent`)

// problem is the zero Verdict for a container that is well, or only slow.
func (c ContainerFacts) problem(runsForEver bool) wait.Verdict {
	words := judge.Words(c.Reason, c.Message)
	switch c.Reason {
	case "InvalidImageName":
		return wait.NotYet("invalid_image", "%s has the invalid image name %q (%s)", c.subject(), c.Image, words)
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return wait.NotYet(pullFailed, "%s cannot pull the image %s (%s)", c.subject(), c.Image, words)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError", "PreCreateHookError", "PostStartHookError":
		if missingConfig().MatchString(c.Message) {
			return wait.NotYet("config_missing", "%s cannot start: %s", c.subject(), c.Message)
		}
		return wait.NotYet(notStarted, "%s cannot start (%s)", c.subject(), words)
	}
	// Between two crashes a container runs, or is terminated.
	endedEarly := c.ExitCode != nil && !c.Ready && !c.steady && (!c.succeeded() || runsForEver && !c.Init)
	switch {
	case c.Reason != "CrashLoopBackOff" && !endedEarly:
		return wait.Verdict{}
	case c.State != "running" && (c.ExitReason == "StartError" || c.ExitReason == "ContainerCannotRun"):
		return wait.NotYet(notStarted, "%s cannot start (%s)", c.subject(), judge.Words(c.ExitReason, c.LastWords))
	}
	return wait.NotYet(crashLoop, "%s keeps crashing: it %s (restarts: %d)", c.subject(), c.ending(), c.Restarts)
}

// wasStopped reports that it ended by SIGKILL or SIGTERM, and not for lack of memory.
func (c ContainerFacts) wasStopped() bool {
	return c.ExitCode != nil && (*c.ExitCode == 137 || *c.ExitCode == 143) && c.ExitReason != "OOMKilled"
}

// refused words what the API server told a controller that tried to make a pod.
func refused(said string) wait.Verdict {
	cause := "pods_refused"
	switch {
	case said == "":
		return wait.Verdict{}
	case strings.Contains(said, "exceeded quota"), strings.Contains(said, "failed quota"):
		cause = "quota_exceeded"
	case strings.Contains(said, "error looking up service account"):
		cause = "service_account_missing"
	}
	return wait.NotYet(cause, "its pods cannot be made: %s", said)
}
