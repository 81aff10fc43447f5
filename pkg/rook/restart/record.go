package restart

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/rook"
	"settle/pkg/wait"
)

const (
	leaseAnnotation = "settle.infra/osd-restart"
	// recordVersion changes only when an older release could no longer act on the record. docs/rook-maintenance.md has the format.
	recordVersion = 1
)

// record is the lease as the annotation stores it. Its zero value stands for no annotation.
type record struct {
	Version int `json:"version"`
	// Holder is empty once a run has ended and could not clear its flags.
	Holder   string    `json:"holder"`
	Renewed  time.Time `json:"renewed"`
	Duration int       `json:"duration_seconds"`
	// Batch counts the holder's batches, which shows others that it is moving.
	Batch int `json:"batch"`
	// Noout lists the OSDs whose flag a restart may have set. They are recorded first, and set second.
	Noout []int `json:"noout"`
}

func recordOf(cluster rook.Cluster) (record, error) {
	annotation := cluster.Annotation(leaseAnnotation)
	if !annotation.Exists() {
		return record{}, nil
	}
	if version := gjson.Get(annotation.String(), "version").Int(); version > recordVersion {
		return record{}, fmt.Errorf("the CephCluster's annotation %s has format version %d, from a newer release of this collection; run that release", leaseAnnotation, version)
	}
	var stored record
	err := json.Unmarshal([]byte(annotation.String()), &stored)
	if err != nil || stored.Version < 1 || stored.Duration < 1 || slices.ContainsFunc(stored.Noout, func(id int) bool { return id < 0 }) {
		return record{}, fmt.Errorf("the CephCluster's annotation %s is not a lease. If no restart is running, "+
			"look for noout flags in `ceph health detail` and remove the annotation", leaseAnnotation)
	}
	return stored, nil
}

func (r record) exists() bool { return r.Version != 0 }

// sighting is another run's lease over time, by this host's clock.
type sighting struct {
	record
	// changed is when it was first seen as it is now.
	changed time.Time
}

// see notes the lease, and reports whether its holder has moved on since the last sight.
func (s *sighting) see(stored record, now time.Time) (moved bool) {
	moved = stored.Holder != s.Holder || stored.Batch != s.Batch
	if moved || !stored.Renewed.Equal(s.Renewed) {
		s.changed = now
	}
	s.record = stored
	return moved
}

// lapsed reports whether the lease has run out by this host's clock.
func (s *sighting) lapsed(now time.Time) bool {
	return now.After(s.Renewed.Add(wait.Seconds(s.Duration)))
}

// abandoned does not rely on two hosts' clocks agreeing. A lapsed lease must also have missed a renewal
// while we watched, and one that has missed them all is abandoned whatever its time says.
func (s *sighting) abandoned(now time.Time) bool {
	duration, silence := wait.Seconds(s.Duration), now.Sub(s.changed)
	return s.Holder == "" || silence > duration || s.lapsed(now) && silence > duration/3
}
