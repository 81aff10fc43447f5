package lease

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/clock"
	"settle/pkg/rook"
)

const (
	// Annotation is the key under which the CephCluster holds the lease.
	Annotation = "settle.infra/osd-restart"
	// recordVersion changes only when an older release could no longer act on the record. The module's Notes have the format.
	recordVersion = 1
)

// Record is the lease as the annotation stores it. Its zero value stands for no annotation.
type Record struct {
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

// RecordOf reads the annotation. It fails for one that this release must not act on.
func RecordOf(cluster rook.Cluster) (Record, error) {
	annotation := cluster.Annotation(Annotation)
	if !annotation.Exists() {
		return Record{}, nil
	}
	if version := gjson.Get(annotation.String(), "version").Int(); version > recordVersion {
		return Record{}, fmt.Errorf("the CephCluster's annotation %s has format version %d, from a newer release of this collection; run that release", Annotation, version)
	}
	var stored Record
	err := json.Unmarshal([]byte(annotation.String()), &stored)
	if err != nil || stored.Version < 1 || stored.Duration < 1 || slices.ContainsFunc(stored.Noout, func(id int) bool { return id < 0 }) {
		return Record{}, fmt.Errorf("the CephCluster's annotation %s is not a lease. If no restart is running, "+
			"look for noout flags in `ceph health detail` and remove the annotation", Annotation)
	}
	return stored, nil
}

// Exists reports whether there is an annotation.
func (r Record) Exists() bool { return r.Version != 0 }

// Expiry is when the lease runs out unless it is renewed, by its holder's clock.
func (r Record) Expiry() time.Time { return r.Renewed.Add(clock.Seconds(r.Duration)) }

// Rival is another run's lease over time, by this host's clock.
type Rival struct {
	Record
	// Changed is when it was first seen as it is now.
	Changed time.Time
}

// See notes the lease, and reports whether its holder has moved on since it was last seen.
func (r *Rival) See(stored Record, now time.Time) (moved bool) {
	moved = stored.Holder != r.Holder || stored.Batch != r.Batch
	if moved || !stored.Renewed.Equal(r.Renewed) {
		r.Changed = now
	}
	r.Record = stored
	return moved
}

// Lapsed reports whether the lease has run out by this host's clock.
func (r *Rival) Lapsed(now time.Time) bool {
	return now.After(r.Expiry())
}

// Abandoned does not rely on two hosts' clocks agreeing. A lapsed lease must also have missed a renewal
// while we watched, and one that has missed them all is abandoned whatever its time says.
func (r *Rival) Abandoned(now time.Time) bool {
	duration, silence := clock.Seconds(r.Duration), now.Sub(r.Changed)
	return r.Holder == "" || silence > duration || r.Lapsed(now) && silence > duration/3
}
