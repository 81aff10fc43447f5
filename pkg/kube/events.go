package kube

import (
	"cmp"
	"slices"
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

// SummarizeEvents returns events oldest first. Older and newer components put the time and count in different fields.
func SummarizeEvents(objects []Object) []Event {
	// Times have whole seconds only. An event's name ends in its creation time in nanoseconds, which breaks ties.
	objects = slices.SortedFunc(slices.Values(objects), func(a, b Object) int { return cmp.Compare(a.Name(), b.Name()) })
	events := make([]Event, len(objects))
	for i, object := range objects {
		events[i] = Event{
			Type: object.Text("type"), Reason: object.Text("reason"), Message: object.Text("message"),
			Count: max(1, object.Get("count").Int(), object.Get("series.count").Int()),
			Time: cmp.Or(object.Text("series.lastObservedTime"), object.Text("lastTimestamp"), object.Text("eventTime"),
				object.Text("metadata.creationTimestamp")),
		}
	}
	const wholeSeconds = len("2006-01-02T15:04:05")
	second := func(event Event) string { return event.Time[:min(len(event.Time), wholeSeconds)] }
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(second(a), second(b)) })
	return events
}
