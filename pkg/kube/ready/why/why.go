// Package why finds the reason that an object is not ready or not gone, in its pods, their logs, and events.
package why

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/kube"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/lists"
	"settle/pkg/wait"
)

const (
	podsShown = 5
	logLines  = 10
	// lastWordsLimit is for the diagnosis, and quoteLimit for the message.
	lastWordsLimit, quoteLimit = 2000, 300
)

// Evidence is a result's diagnosis.
type Evidence struct {
	Kind               string            `json:"kind,omitempty"`
	Namespace          string            `json:"namespace,omitempty"`
	Name               string            `json:"name,omitempty"`
	Generation         int64             `json:"generation,omitempty"`
	ObservedGeneration any               `json:"observed_generation,omitempty"`
	Conditions         []any             `json:"conditions"`
	Events             []kube.Event      `json:"events"`
	Finalizers         []string          `json:"finalizers,omitempty"`
	ReplicaSets        []ReplicaSetFacts `json:"replica_sets,omitempty"`
	Pods               []PodFacts        `json:"pods,omitempty"`
	// Forbidden lists the permissions that a fuller diagnosis would need.
	Forbidden []string `json:"missing_permissions,omitempty"`
	wait.Sighting
}

// ReplicaSetFacts describes one of a Deployment's.
type ReplicaSetFacts struct {
	Name     string `json:"name"`
	Revision int64  `json:"revision"`
	Replicas int64  `json:"replicas"`
	Ready    int64  `json:"ready"`
	// Failure is why it cannot make pods.
	Failure string `json:"failure,omitempty"`
}

// PodFacts describes a pod that is not well. Only the first has Events.
type PodFacts struct {
	Name  string `json:"name"`
	Phase string `json:"phase"`
	Node  string `json:"node,omitempty"`
	// Current says that it is of its owner's latest revision.
	Current    bool             `json:"current"`
	Cause      string           `json:"cause"`
	Problem    string           `json:"problem"`
	Containers []ContainerFacts `json:"containers,omitempty"`
	Events     []kube.Event     `json:"events,omitempty"`
}

// ContainerFacts describes a container, and how it last ended.
type ContainerFacts struct {
	Name       string `json:"name"`
	Init       bool   `json:"init,omitempty"`
	Image      string `json:"image"`
	Ready      bool   `json:"ready"`
	Restarts   int32  `json:"restarts"`
	State      string `json:"state"`
	Reason     string `json:"reason,omitempty"`
	Message    string `json:"message,omitempty"`
	ExitCode   *int32 `json:"exit_code,omitempty"`
	ExitReason string `json:"exit_reason,omitempty"`
	// LastWords is its termination message, or else the end of its log.
	LastWords string `json:"last_words,omitempty"`

	steady bool
}

// EvidenceFrom holds what the object itself shows.
func EvidenceFrom(object kube.Object) Evidence {
	conditions, _ := object.Get("status.conditions").Value().([]any)
	facts := Evidence{
		Kind: object.Text("kind"), Namespace: object.Text("metadata.namespace"), Name: object.Name(),
		Generation: object.Get("metadata.generation").Int(), ObservedGeneration: object.Get("status.observedGeneration").Value(),
		Conditions: append([]any{}, conditions...), Events: []kube.Event{},
	}
	if object.Terminating() {
		facts.Finalizers = judge.Finalizers(object)
	}
	return facts
}

// inquiry reads what may explain an object. Whatever cannot be read is left out.
type inquiry struct {
	*kube.Session
	facts Evidence
}

// Explain completes the last verdict on an object. One that ended the wait keeps its cause. One that was pending gets the
// pods' cause, if they have one.
func Explain(ctx context.Context, s *kube.Session, object kube.Object, owner Owner, last wait.Verdict) (wait.Verdict, Evidence) {
	q := &inquiry{s, EvidenceFrom(object)}
	if !object.Exists() {
		return last, q.facts
	}
	events := q.events(ctx, object.UID())
	q.facts.Events = pvc.Newest(events)
	var found wait.Verdict
	switch {
	case object.Terminating() && q.facts.Kind == "PersistentVolumeClaim" && last.Cause == judge.Held:
		last = claimstate.WhyNotGone(claimstate.Gather(ctx, s.Client, pvc.ClaimOf(object), kube.Object{}, ""))
	case object.Terminating() && !slices.Contains(q.facts.Finalizers, "foregroundDeletion"), last.Cause == "deleted", last.Cause == "replaced":
	case owner != 0:
		found = q.askPods(ctx, object, owner, events)
	default:
		if warning := latestWarning(events); warning.Reason != "" {
			last.Message += "; its latest warning is " + judge.Words(warning.Reason, warning.Message)
		}
	}
	if found.Cause == "" {
		return last, q.facts
	}
	if !last.Over() && found.Cause != judge.NotReady && last.Cause != judge.Stale && !object.Terminating() {
		last.Cause = found.Cause
	}
	last.Message += "; " + found.Message
	if q.facts.Kind == "StatefulSet" && len(q.facts.Pods) > 0 && !q.facts.Pods[0].Current && q.facts.Pods[0].Cause != judge.NotReady {
		last.Message += ". A StatefulSet may wait for such a pod before it updates it, so delete the pod"
	}
	return last, q.facts
}

func (q *inquiry) askPods(ctx context.Context, object kube.Object, owner Owner, events []kube.Event) wait.Verdict {
	family := FamilyOf(object, owner)
	family.sources(func(query kube.Query, handle func(kube.Update)) {
		items, _, err := kube.List(ctx, q.Client, query, kube.Whole)
		q.note("list "+query.Plural, err)
		handle(kube.Update{Kind: kube.Listed, Items: items})
	})
	q.facts.ReplicaSets = lists.Keep(family.ownSets(), func(set ReplicaSetFacts) bool { return set.Replicas > 0 })
	pods := lists.Keep(family.ownPods(object), func(member *pod) bool { return member.problem.Cause != "" })
	pods = pods[:min(len(pods), podsShown)]
	if len(pods) > 0 {
		podEvents := events
		if owner != Itself {
			podEvents = q.events(ctx, pods[0].uid)
			pods[0].Events = pvc.Newest(podEvents)
		}
		pods[0].learnFrom(podEvents)
		q.hearLastWords(ctx, pods[0])
	}
	for _, member := range pods {
		member.Cause, member.Problem = member.problem.Cause, member.problem.Message
		q.facts.Pods = append(q.facts.Pods, member.PodFacts)
	}
	found := family.trouble(pods, cmp.Or(family.refusal(object), refusedInEvents(events)))
	if found.Cause == "" && len(q.facts.Forbidden) > 0 && owner != Itself {
		return wait.NotYet(judge.NotReady, "to learn why, this user needs the permission to %s", strings.Join(q.facts.Forbidden, " and "))
	}
	return found
}

func (q *inquiry) note(permission string, err error) {
	if kube.IsForbidden(err) && !slices.Contains(q.facts.Forbidden, permission) {
		q.facts.Forbidden = append(q.facts.Forbidden, permission)
	}
}

func (q *inquiry) events(ctx context.Context, uid string) []kube.Event {
	about := kube.ObjectOf(map[string]any{"metadata": map[string]string{"namespace": q.facts.Namespace, "uid": uid}})
	events, _, err := kube.List(ctx, q.Client, kube.EventsOf(about), kube.Whole)
	q.note("list events", err)
	return kube.SummarizeEvents(events)
}

func latestWarning(events []kube.Event, reasons ...string) (latest kube.Event) {
	for _, event := range events {
		if event.Type == "Warning" && (reasons == nil || slices.Contains(reasons, event.Reason)) {
			latest = event
		}
	}
	return latest
}

// refusedInEvents is for the controllers that have no condition for it. A pod that was made since has ended the refusal.
func refusedInEvents(events []kube.Event) (refusal wait.Verdict) {
	for _, event := range events {
		switch event.Reason {
		case "FailedCreate":
			refusal = refused(event.Message)
		case "SuccessfulCreate":
			refusal = wait.Verdict{}
		}
	}
	return refusal
}

// learnFrom adds what only the kubelet's events say.
func (p *pod) learnFrom(events []kube.Event) {
	runs := slices.ContainsFunc(p.Containers, func(c ContainerFacts) bool { return c.State == "running" })
	mount, probe := latestWarning(events, "FailedMount", "FailedAttachVolume", "FailedMapVolume"), latestWarning(events, "Unhealthy")
	pull := lists.First(events, func(event kube.Event) bool { return strings.HasPrefix(event.Message, "Failed to pull image") })
	switch cause := p.problem.Cause; {
	case p.leaving:
	case cause == pullFailed && pull.Message != "" && !strings.Contains(p.problem.Message, "ErrImagePull"):
		p.problem.Message += "; the kubelet said: " + pull.Message
	case cause == crashLoop:
		p.blameRestarts(events)
	case cause != judge.NotReady:
	case runs && probe.Reason != "":
		p.problem = wait.NotYet("probe_failed", "%s (%s)", p.problem.Message, probe.Message)
	case runs:
	case missingConfig().MatchString(mount.Message):
		p.problem = wait.NotYet("config_missing", "a volume cannot be mounted: %s", mount.Message)
	case mount.Reason != "":
		p.problem = wait.NotYet("mount_failed", "a volume cannot be mounted: %s", mount.Message)
	case latestWarning(events).Reason != "" && latestWarning(events).Reason != "FailedScheduling":
		warning := latestWarning(events)
		p.problem = wait.NotYet(notStarted, "%s (%s)", p.problem.Message, judge.Words(warning.Reason, warning.Message))
	}
}

// blameRestarts tells a container that the kubelet ends from one that ends by itself, which may fail a probe too.
func (p *pod) blameRestarts(events []kube.Event) {
	killed := p.crashed.wasStopped() || slices.ContainsFunc(events, func(event kube.Event) bool {
		return event.Reason == "Killing" && strings.HasSuffix(event.Message, "will be restarted")
	})
	deadly := lists.Keep(events, func(event kube.Event) bool { return !strings.HasPrefix(event.Message, "Readiness") })
	switch latest := latestWarning(deadly, "Unhealthy", "FailedPostStartHook"); {
	case latest.Reason == "FailedPostStartHook" && p.crashed.wasStopped():
		p.problem = wait.NotYet(notStarted, "%s is stopped when its postStart hook fails (%s)", p.crashed.subject(), latest.Message)
	case latest.Reason == "Unhealthy" && killed:
		p.problem = wait.NotYet("probe_failed", "%s; a probe has it restarted (%s)", p.problem.Message, latest.Message)
	}
}

func (q *inquiry) hearLastWords(ctx context.Context, p *pod) {
	container := p.crashed
	if container == nil {
		return
	}
	if container.LastWords == "" {
		query := url.Values{
			"container": {container.Name}, "tailLines": {strconv.Itoa(logLines)}, "limitBytes": {"1048576"},
			"previous": {strconv.FormatBool(container.State != "terminated")},
		}
		text, err := q.ReadTextOnce(ctx, kube.Request{Ref: kube.Pods.In(q.facts.Namespace).Named(p.Name).Sub("log"), Query: query})
		q.note("get pods/log", err)
		if !containers.LogIsGone(string(text)) {
			container.LastWords = string(text)
		}
	}
	// Masking comes first, since a secret that was cut would not be found.
	container.LastWords = tail(q.Run.Shown(container.LastWords), lastWordsLimit)
	if container.LastWords != "" {
		p.problem.Message += ". Its last words: " + tail(container.LastWords, quoteLimit)
	}
}

func tail(text string, most int) string {
	if text = strings.TrimSpace(text); len(text) > most {
		text = "..." + text[len(text)-most:]
	}
	return strings.ToValidUTF8(text, "")
}
