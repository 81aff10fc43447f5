package pvc

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/wait"
)

const eventsShown = 10

// Evidence is what a diagnosis reasons from, and what the result shows of it.
type Evidence struct {
	Phase        corev1.PersistentVolumeClaimPhase `json:"phase"`
	Conditions   []any                             `json:"conditions"`
	StorageClass ClassFacts                        `json:"storage_class"`
	Events       []kube.Event                      `json:"events"`
	Pods         []PodFacts                        `json:"pods,omitempty"`
	HelperClaims []HelperFacts                     `json:"helper_claims,omitempty"`
	Finalizers   []string                          `json:"finalizers,omitempty"`
	// Quotas names those that limit pods, when one has refused CDI's.
	Quotas []string `json:"quotas,omitempty"`
	// WorkerMessage is the last thing that a crashed pod of CDI's said.
	WorkerMessage string `json:"worker_message,omitempty"`
	// SnapshotError is that of the temporary snapshot which a clone waits for.
	SnapshotError string `json:"snapshot_error,omitempty"`
	// Forbidden lists the permissions that a fuller diagnosis would need.
	Forbidden []string `json:"missing_permissions,omitempty"`
	wait.Sighting

	// VolumeMissing and SourceMissing say that the volume, or the clone's source, that the claim names does not exist.
	VolumeMissing bool `json:"-"`
	SourceMissing bool `json:"-"`
}

// PodFacts describes a pod that mounts the claim, or that CDI runs for it.
type PodFacts struct {
	Name          string          `json:"name"`
	Phase         corev1.PodPhase `json:"phase"`
	Node          string          `json:"node,omitempty"`
	Unschedulable string          `json:"unschedulable,omitempty"`
	// Role is empty for a pod that is not CDI's.
	Role string `json:"role,omitempty"`
	// Events are read for a pod of CDI's that is Pending.
	Events []kube.Event `json:"events,omitempty"`
}

// HelperFacts describes a claim that CDI makes for its own use.
type HelperFacts struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Phase is empty if there is no such claim.
	Phase  corev1.PersistentVolumeClaimPhase `json:"phase,omitempty"`
	Events []kube.Event                      `json:"events,omitempty"`
}

// EvidenceFrom holds what the claim itself shows.
func EvidenceFrom(claim Claim, workerMessage string) Evidence {
	facts := Evidence{Conditions: []any{}, StorageClass: ClassFacts{Name: claim.Class()}, Events: []kube.Event{}, WorkerMessage: workerMessage}
	if claim.Exists() {
		facts.Phase = claim.Phase()
	}
	// The result shows them as the server sent them.
	if conditions, ok := claim.JSON.Get("status.conditions").Value().([]any); ok {
		facts.Conditions = conditions
	}
	if claim.Terminating() {
		facts.Finalizers = claim.Finalizers
	}
	return facts
}

// Shown leaves out the older events, and the helper claims that CDI did not need.
func (e Evidence) Shown() Evidence {
	e.Events = Newest(e.Events)
	e.HelperClaims = slices.DeleteFunc(slices.Clone(e.HelperClaims), func(helper HelperFacts) bool { return helper.Phase == "" })
	return e
}

// Succeeded reports whether a read did. It notes the permission, if a refusal is why it failed.
func (e *Evidence) Succeeded(permission string, err error) bool {
	if kube.IsForbidden(err) && !slices.Contains(e.Forbidden, permission) {
		e.Forbidden = append(e.Forbidden, permission)
	}
	return err == nil
}

// Get reads an object for a diagnosis, and reports whether it could.
func (e *Evidence) Get(ctx context.Context, client *kube.Client, ref kube.Ref) (kube.Object, bool) {
	object, err := client.Get(ctx, ref)
	return object, e.Succeeded("get "+ref.Plural, err)
}

// HasPod reports whether a pod has that role.
func (e Evidence) HasPod(role string) bool {
	return slices.ContainsFunc(e.Pods, func(pod PodFacts) bool { return pod.Role == role })
}

// SchedulerSays reports whether the scheduler has turned a pod away with those words.
func (e Evidence) SchedulerSays(words string) bool {
	return slices.ContainsFunc(e.Pods, func(pod PodFacts) bool { return strings.Contains(pod.Unschedulable, words) })
}

// Latest picks from the claim's own events.
func (e Evidence) Latest(reasons ...string) kube.Event { return Latest(e.Events, reasons...) }

// Newest keeps as many events as a diagnosis shows.
func Newest(events []kube.Event) []kube.Event { return events[max(0, len(events)-eventsShown):] }

// Latest is the newest event with one of the reasons, or the zero Event. A warning goes before any other event.
func Latest(events []kube.Event, reasons ...string) (match kube.Event) {
	for _, event := range events {
		// Healthy runs have these too: two controllers wrote at once, and one of them tried again.
		isConflict := strings.Contains(event.Message, "the object has been modified")
		outranked := match.Type == corev1.EventTypeWarning && event.Type != corev1.EventTypeWarning
		if slices.Contains(reasons, event.Reason) && !isConflict && !outranked {
			match = event
		}
	}
	return match
}
