package pvc

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/wait"
)

const eventsShown = 10

// evidence is the result's diagnosis, and what diagnose reasons from.
type evidence struct {
	Phase        string       `json:"phase"`
	Conditions   []any        `json:"conditions"`
	StorageClass classFacts   `json:"storage_class"`
	Events       []kube.Event `json:"events"`
	Pods         []podFacts   `json:"pods,omitempty"`
	Finalizers   []any        `json:"finalizers,omitempty"`
	Worker       string       `json:"worker_message,omitempty"`
	// Forbidden lists the permissions that a fuller diagnosis would need.
	Forbidden []string `json:"missing_permissions,omitempty"`

	volumeMissing bool
}

type classFacts struct {
	Name string `json:"name"`
	// Exists is null when the class could not be read.
	Exists      *bool  `json:"exists"`
	Provisioner string `json:"provisioner,omitempty"`
	BindingMode string `json:"binding_mode,omitempty"`
}

type podFacts struct {
	Name          string `json:"name"`
	Phase         string `json:"phase"`
	Node          string `json:"node,omitempty"`
	Unschedulable string `json:"unschedulable,omitempty"`
}

const (
	readClassPermission  = "get storageclasses"
	readEventsPermission = "list events"
)

// fail turns the end of a wait into its error: a fatal finding, a broken watch, the deadline or a cancellation.
func (w *waiter) fail(ctx context.Context, fatal *finding) error {
	facts := w.gather(ctx)
	goal := "did not become ready"
	if fatal == nil && w.claim.Terminating() {
		goal = "is not gone"
	}
	switch {
	case fatal != nil:
		fatal = withWorkerMessage(fatal, facts)
	case w.broken != nil:
		fatal = found("watch_refused", "it cannot be watched: %v", w.broken)
	default:
		if wait.Expired(ctx) {
			goal += fmt.Sprintf(" within %d s", w.options.WaitTimeout)
		}
		fatal = diagnose(w.claim, facts)
		if w.outage != nil {
			fatal = found("api_unreachable", "it could not be watched to the end: %v", w.outage)
		}
	}
	return ansible.Diagnose(fmt.Errorf("claim %s %s: %s", w.ref, goal, fatal.text), fatal.cause, facts)
}

// gather reads what may explain the claim. Whatever cannot be read is left out.
func (w *waiter) gather(ctx context.Context) evidence {
	limit := wait.CleanupTime
	if ctx.Err() != nil && !wait.Expired(ctx) {
		// Someone is waiting for this process to end.
		limit = time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	facts := evidenceFrom(w.claim, w.seen)
	succeeded := func(permission string, err error) bool {
		if kube.IsForbidden(err) {
			facts.Forbidden = append(facts.Forbidden, permission)
		}
		return err == nil
	}
	if events, err := w.client.List(ctx, kube.EventsOf(w.claim)); succeeded(readEventsPermission, err) {
		facts.Events = kube.SummarizeEvents(events.Items)
		facts.Events = facts.Events[max(0, len(facts.Events)-eventsShown):]
	}
	if class, err := w.readClass(ctx, classOf(w.claim)); succeeded(readClassPermission, err) {
		facts.StorageClass = classFacts{classOf(w.claim), new(class.Exists()), class.Text("provisioner"), class.Text("volumeBindingMode")}
	}
	if name := w.claim.Text("spec.volumeName"); name != "" && phaseOf(w.claim) == "Pending" {
		volume, err := w.client.Get(ctx, kube.Volumes.In("").Named(name))
		facts.volumeMissing = succeeded("get persistentvolumes", err) && !volume.Exists()
	}
	_, err := w.client.Each(ctx, kube.Query{Ref: kube.Pods.In(w.ref.Namespace)}, func(pod kube.Object) {
		if mounts(pod, w.ref.Name) {
			facts.Pods = append(facts.Pods, podFacts{
				Name: pod.Name(), Phase: pod.Text("status.phase"), Node: pod.Text("spec.nodeName"),
				Unschedulable: pod.Text(`status.conditions.#(reason=="Unschedulable").message`),
			})
		}
	})
	succeeded("list pods", err)
	return facts
}

func evidenceFrom(claim kube.Object, seen history) evidence {
	facts := evidence{
		Phase: phaseOf(claim), Conditions: []any{}, StorageClass: classFacts{Name: classOf(claim)}, Events: []kube.Event{},
		Worker: seen.worker.message,
	}
	if conditions, ok := claim.Get("status.conditions").Value().([]any); ok {
		facts.Conditions = conditions
	}
	if claim.Terminating() {
		facts.Finalizers, _ = claim.Get("metadata.finalizers").Value().([]any)
	}
	return facts
}

// mounts also knows an ephemeral volume's claim, which is named after the pod and the volume.
func mounts(pod kube.Object, claim string) bool {
	return slices.ContainsFunc(pod.Get("spec.volumes").Array(), func(volume gjson.Result) bool {
		return volume.Get("persistentVolumeClaim.claimName").String() == claim ||
			volume.Get("ephemeral").Exists() && pod.Name()+"-"+volume.Get("name").String() == claim
	})
}

// latest is the newest event with one of the reasons, or the zero Event.
func (e evidence) latest(reasons ...string) kube.Event {
	for _, event := range slices.Backward(e.Events) {
		if slices.Contains(reasons, event.Reason) {
			return event
		}
	}
	return kube.Event{}
}
