package pvc

import (
	"slices"
	"strings"

	"settle/pkg/kube"
	"settle/pkg/wait"
)

const eventsShown = 10

// evidence is the result's diagnosis, and what diagnose reasons from.
type evidence struct {
	Phase        string        `json:"phase"`
	Conditions   []any         `json:"conditions"`
	StorageClass classFacts    `json:"storage_class"`
	Events       []kube.Event  `json:"events"`
	Pods         []podFacts    `json:"pods,omitempty"`
	HelperClaims []helperFacts `json:"helper_claims,omitempty"`
	Finalizers   []any         `json:"finalizers,omitempty"`
	Worker       string        `json:"worker_message,omitempty"`
	// Forbidden lists the permissions that a fuller diagnosis would need.
	Forbidden []string `json:"missing_permissions,omitempty"`
	wait.Sighting

	volumeMissing, sourceMissing bool
}

type classFacts struct {
	Name string `json:"name"`
	// Exists is null when the class could not be read.
	Exists      *bool  `json:"exists"`
	Provisioner string `json:"provisioner,omitempty"`
	BindingMode string `json:"binding_mode,omitempty"`
}

// The roles of CDI's pods.
const (
	targetWorker = "worker"
	sourceWorker = "clone_source"
)

type podFacts struct {
	Name          string `json:"name"`
	Phase         string `json:"phase"`
	Node          string `json:"node,omitempty"`
	Unschedulable string `json:"unschedulable,omitempty"`
	// Role is empty for a pod that is not CDI's.
	Role string `json:"role,omitempty"`
	// Events are read for a pod of CDI's that is Pending.
	Events []kube.Event `json:"events,omitempty"`
}

// helperFacts describes a claim that CDI makes for its own use.
type helperFacts struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Phase is empty if there is no such claim.
	Phase  string       `json:"phase,omitempty"`
	Events []kube.Event `json:"events,omitempty"`
}

const (
	readClassPermission  = "get storageclasses"
	readEventsPermission = "list events"
)

func evidenceFrom(claim kube.Object, seen history) evidence {
	facts := evidence{Conditions: []any{}, StorageClass: classFacts{Name: classOf(claim)}, Events: []kube.Event{}, Worker: seen.crashes.message}
	if claim.Exists() {
		facts.Phase = phaseOf(claim)
	}
	if conditions, ok := claim.Get("status.conditions").Value().([]any); ok {
		facts.Conditions = conditions
	}
	if claim.Terminating() {
		facts.Finalizers, _ = claim.Get("metadata.finalizers").Value().([]any)
	}
	return facts
}

// shown leaves out the older events, and the helper claims that CDI did not need.
func (e evidence) shown() evidence {
	e.Events = newest(e.Events)
	e.HelperClaims = slices.DeleteFunc(slices.Clone(e.HelperClaims), func(helper helperFacts) bool { return helper.Phase == "" })
	return e
}

func newest(events []kube.Event) []kube.Event { return events[max(0, len(events)-eventsShown):] }

func (e evidence) hasPod(role string) bool {
	return slices.ContainsFunc(e.Pods, func(pod podFacts) bool { return pod.Role == role })
}

func (e evidence) schedulerSays(words string) bool {
	return slices.ContainsFunc(e.Pods, func(pod podFacts) bool { return strings.Contains(pod.Unschedulable, words) })
}

func (e evidence) latest(reasons ...string) kube.Event { return latest(e.Events, reasons...) }

// latest is the newest event with one of the reasons, or the zero Event. A warning goes before any other event.
func latest(events []kube.Event, reasons ...string) (match kube.Event) {
	for _, event := range events {
		// Healthy runs have these too: two controllers wrote at once, and one of them tried again.
		passing := strings.Contains(event.Message, "the object has been modified")
		if slices.Contains(reasons, event.Reason) && !passing && (event.Type == "Warning" || match.Type != "Warning") {
			match = event
		}
	}
	return match
}
