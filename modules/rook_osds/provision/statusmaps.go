// Package provision reads how the making and updating of OSDs went: the reports of prepare jobs, and the operator's error lines.
package provision

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/lists"
)

// Report is what one prepare job reported.
type Report struct {
	Target  string `json:"target" doc:"The node or the data claim."`
	Status  string `json:"status" doc:"starting, orchestrating, completed or failed."`
	Message string `json:"message" masked:"true" doc:"Why it failed."`
	OSDs    []int  `json:"osds" doc:"Ids of the OSDs that it found or made. None means that no device matched."`
}

// StatusMap is the ConfigMap through which one prepare job reports. The operator deletes it as soon as it has read the outcome.
type StatusMap struct {
	Report
	Name string
	// Stale marks one that no pass is using, and Gone one that has been deleted.
	Stale, Gone bool

	version string
}

// ParseStatusMap reads a ConfigMap.
func ParseStatusMap(object kube.Object) StatusMap {
	configMap := kube.Decode[corev1.ConfigMap](object)
	status := gjson.Parse(configMap.Data["status"])
	// The clones let go of the status, which describes each OSD at length.
	report := Report{
		Target: cmp.Or(configMap.Labels["node"], configMap.Name), OSDs: []int{},
		Status: strings.Clone(status.Get("status").String()), Message: strings.Clone(status.Get("message").String()),
	}
	for _, id := range status.Get("osds.#.id").Array() {
		report.OSDs = append(report.OSDs, int(id.Int()))
	}
	return StatusMap{Report: report, Name: configMap.Name, version: configMap.ResourceVersion, Stale: report.Status == ""}
}

// Finished reports whether the job has given its outcome.
func (m StatusMap) Finished() bool { return m.Status == "completed" || m.Status == "failed" }

// StatusMaps remembers the last state of every status map that was seen, by name.
type StatusMaps map[string]StatusMap

// NewStatusMaps starts from those that are there before the run. Without a pass under way, all are left over.
func NewStatusMaps(found []StatusMap, passUnderWay bool) StatusMaps {
	seen := StatusMaps{}
	for _, m := range found {
		m.Stale = m.Stale || !passUnderWay
		seen[m.Name] = m
	}
	return seen
}

// Update takes in news from a watch.
func (seen StatusMaps) Update(update kube.Update) {
	switch update.Kind {
	case kube.Changed:
		m := ParseStatusMap(update.Object)
		seen[m.Name] = m
	case kube.Deleted:
		m := ParseStatusMap(update.Object)
		m.Gone, m.Stale = true, m.Stale || seen[m.Name].Stale
		seen[m.Name] = m
	case kube.Listed:
		seen.replace(lists.Map(update.Items, ParseStatusMap))
	}
}

// replace takes in a list. A map that vanished unseen keeps the last state that is known of it.
func (seen StatusMaps) replace(found []StatusMap) {
	for name, m := range seen {
		m.Gone = true
		seen[name] = m
	}
	for _, m := range found {
		if known := seen[m.Name]; known.version == m.version {
			m.Stale = known.Stale
		}
		seen[m.Name] = m
	}
}

// Where lists those that keep accepts, by name.
func (seen StatusMaps) Where(keep func(StatusMap) bool) []StatusMap {
	return lists.Keep(slices.SortedFunc(maps.Values(seen), func(a, b StatusMap) int { return cmp.Compare(a.Name, b.Name) }), keep)
}

// Current are those that a pass has used during this run.
func (seen StatusMaps) Current() []StatusMap {
	return seen.Where(func(m StatusMap) bool { return !m.Stale })
}

// Open are those that a pass is still using.
func (seen StatusMaps) Open() []StatusMap {
	return seen.Where(func(m StatusMap) bool { return !m.Stale && !m.Gone })
}
