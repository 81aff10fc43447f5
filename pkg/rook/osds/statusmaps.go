package osds

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// statusMap is the ConfigMap through which one prepare job reports. The operator deletes it as soon as it has read the outcome.
type statusMap struct {
	Provisioning
	name, version string
	// stale marks one that no pass is using, and gone one that has been deleted.
	stale, gone bool
}

func parseStatusMap(configMap kube.Object) statusMap {
	report := gjson.Parse(configMap.Text("data.status"))
	parsed := statusMap{name: strings.Clone(configMap.Name()), version: strings.Clone(configMap.ResourceVersion())}
	parsed.Provisioning = Provisioning{
		Target: strings.Clone(cmp.Or(configMap.Label("node").String(), parsed.name)), OSDs: []int{},
		Status: strings.Clone(report.Get("status").String()), Message: strings.Clone(report.Get("message").String()),
	}
	for _, id := range report.Get("osds.#.id").Array() {
		parsed.OSDs = append(parsed.OSDs, int(id.Int()))
	}
	parsed.stale = parsed.Status == ""
	return parsed
}

func (m statusMap) reported() bool { return m.Status == "completed" || m.Status == "failed" }

// statusMaps remembers the last state of every status map that was seen, by name.
type statusMaps map[string]statusMap

// newStatusMaps starts from those that are there before the run. Without a pass under way, all are left over.
func newStatusMaps(found []statusMap, passing bool) statusMaps {
	seen := statusMaps{}
	for _, m := range found {
		m.stale = m.stale || !passing
		seen[m.name] = m
	}
	return seen
}

func (seen statusMaps) update(update kube.Update) {
	switch update.Kind {
	case kube.Changed:
		m := parseStatusMap(update.Object)
		seen[m.name] = m
	case kube.Deleted:
		m := parseStatusMap(update.Object)
		m.gone, m.stale = true, m.stale || seen[m.name].stale
		seen[m.name] = m
	case kube.Listed:
		found := make([]statusMap, len(update.Items))
		for i, item := range update.Items {
			found[i] = parseStatusMap(item)
		}
		seen.replace(found)
	}
}

// replace takes in a list. A map that vanished unseen keeps the last state that is known of it.
func (seen statusMaps) replace(found []statusMap) {
	for name, m := range seen {
		m.gone = true
		seen[name] = m
	}
	for _, m := range found {
		if known := seen[m.name]; known.version == m.version {
			m.stale = known.stale
		}
		seen[m.name] = m
	}
}

func (seen statusMaps) where(keep func(statusMap) bool) (kept []statusMap) {
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		if keep(seen[name]) {
			kept = append(kept, seen[name])
		}
	}
	return kept
}

// current are those that a pass has used during this run.
func (seen statusMaps) current() []statusMap {
	return seen.where(func(m statusMap) bool { return !m.stale })
}

// open are those that a pass is still using.
func (seen statusMaps) open() []statusMap {
	return seen.where(func(m statusMap) bool { return !m.stale && !m.gone })
}
