package kube

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Event is the part of a Kubernetes event that a diagnosis shows.
type Event struct {
	Type    string `json:"type"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Count   int64  `json:"count"`
	Time    string `json:"time"`
}

// EventsOf selects an object's events by UID. By name they would include those of an earlier, deleted namesake.
func EventsOf(object Object) Query {
	return Query{Ref: Events.In(object.Text("metadata.namespace")), Fields: map[string]string{"involvedObject.uid": object.UID()}}
}

// SummarizeEvents returns events oldest first.
func SummarizeEvents(objects []Object) []Event {
	// Times have whole seconds only. An event's name ends in its creation time in nanoseconds, which breaks ties.
	objects = slices.SortedFunc(slices.Values(objects), func(a, b Object) int { return cmp.Compare(a.Name(), b.Name()) })
	events := make([]Event, len(objects))
	for i, object := range objects {
		events[i] = summarizeEvent(Decode[corev1.Event](object))
	}
	const wholeSeconds = len("2006-01-02T15:04:05")
	second := func(event Event) string { return event.Time[:min(len(event.Time), wholeSeconds)] }
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(second(a), second(b)) })
	return events
}

// summarizeEvent looks in several fields for the time and the count, since older and newer components use different ones.
func summarizeEvent(event *corev1.Event) Event {
	series := cmp.Or(event.Series, new(corev1.EventSeries))
	return Event{
		Type: event.Type, Reason: event.Reason, Message: event.Message, Count: int64(max(1, event.Count, series.Count)),
		Time: cmp.Or(
			formatTime(series.LastObservedTime.Time, metav1.RFC3339Micro), formatTime(event.LastTimestamp.Time, time.RFC3339),
			formatTime(event.EventTime.Time, metav1.RFC3339Micro), formatTime(event.CreationTimestamp.Time, time.RFC3339),
		),
	}
}

// formatTime gives "" for a time that is not set.
func formatTime(moment time.Time, layout string) string {
	if moment.IsZero() {
		return ""
	}
	return moment.UTC().Format(layout)
}
