// Package pass tells how far the operator has come. A pass is one run of its reconcile over the CephCluster.
// The status alone can mislead, since passes overlap and the operator drops a status write that meets a conflict.
package pass

import (
	"strings"
	"time"

	"settle/pkg/rook"
)

// unseenReadyHold is how long Ready must stand when the wait did not see which pass wrote it.
// A pass that is still running writes its next step sooner.
const unseenReadyHold = 30 * time.Second

// Tracker follows the CephCluster's status, to tell the latest generation's pass from those before it. A change of
// spec cancels the running pass, but that goes on beside the next one, and ends by writing a failure or even Ready.
// Any one status write may also be lost.
type Tracker struct {
	// cluster is the latest version seen, and since is when its Progressing condition or its generation last changed.
	cluster rook.Cluster
	since   time.Time
	// written says that the operator has written a condition since the run began, or since the last change of spec.
	written bool
	// cancelled counts the passes that were cancelled and have not been seen to end.
	cancelled int

	// While readyDoubted, a Ready may be a cancelled pass's. That lasts until the latest pass is at the OSDs.
	readyDoubted bool
	// missedStatuses says that the wait missed some of the statuses since then, so it may never see the pass at the OSDs.
	missedStatuses bool
	// furthest is the last step before the OSDs that the latest pass is known to have taken.
	furthest step

	// readyLost says that the pass has ended although the present condition stays.
	readyLost bool
	// discounted says that the present condition is a cancelled pass's failure.
	discounted bool
	// unreported is a failure that came after the present condition, and that only an event tells.
	unreported string
}

// The steps of a pass, in order.
type step int

const (
	stepNone step = iota
	stepDetectVersion
	stepOtherDaemons
	stepStartOSDs
	stepProcessOSD
)

func stepOf(cluster rook.Cluster) step {
	switch message := cluster.Condition().Get("message").String(); {
	case cluster.Condition().Get("status").String() != "True":
		return stepNone
	case message == "Detecting Ceph version":
		return stepDetectVersion
	case !AtOSDs(cluster):
		return stepOtherDaemons
	case strings.HasPrefix(message, "Processing"):
		return stepProcessOSD
	}
	return stepStartOSDs
}

// NewTracker starts from the CephCluster as it was before the task wrote to it.
func NewTracker(cluster rook.Cluster, now time.Time) Tracker {
	t := Tracker{cluster: cluster, since: now}
	if step := stepOf(cluster); step == stepDetectVersion || step == stepOtherDaemons {
		t.readyDoubted, t.missedStatuses, t.furthest = true, true, step
	}
	return t
}

// See takes in the next version of the CephCluster, and reports whether that holds a new failure.
func (t *Tracker) See(cluster rook.Cluster, now time.Time) Source {
	before := t.cluster
	t.cluster = cluster
	if cluster.Reconcile().Generation > before.Reconcile().Generation {
		t.since, t.readyLost, t.unreported = now, false, ""
		t.specChanged(before)
	}
	if !t.readyDoubted && cluster.Get("status.storage").Raw != before.Get("status.storage").Raw {
		// The latest pass has got through the OSDs, so no older one is still at them.
		t.cancelled = 0
	}
	if cluster.Condition().Raw == before.Condition().Raw {
		return NoFailure
	}
	t.since, t.written, t.readyLost, t.discounted, t.unreported = now, true, false, false, ""
	if step := stepOf(cluster); step != stepNone {
		t.stepTaken(stepOf(before), step)
		return NoFailure
	}
	return t.passEnded()
}

func (t *Tracker) specChanged(before rook.Cluster) {
	t.written, t.furthest = false, stepNone
	if before.Condition().Exists() {
		t.readyDoubted, t.missedStatuses = true, false
	}
	if stepOf(before) != stepNone {
		t.cancelled++
	}
}

func (t *Tracker) stepTaken(previous, next step) {
	switch {
	case next == stepDetectVersion && previous > stepDetectVersion:
		// A pass begins, and the one before it has not ended.
		t.readyDoubted, t.missedStatuses, t.furthest, t.cancelled = true, false, next, max(t.cancelled, 1)
	case next <= stepOtherDaemons:
		t.furthest = next
	// A cancelled pass may still name an OSD while the next one detects the version.
	case next == stepStartOSDs && t.furthest != stepNone, t.furthest == stepOtherDaemons:
		t.readyDoubted, t.missedStatuses = false, false
	}
}

func (t *Tracker) passEnded() Source {
	source := Latest
	if t.cancelled > 0 {
		t.cancelled, source = t.cancelled-1, MaybeCancelled
	}
	switch reconcile := t.cluster.Reconcile(); {
	case reconcile.State != rook.Failed:
		return NoFailure
	case t.readyDoubted && strings.Contains(reconcile.Message, "failed to start ceph osds"):
		// The latest pass has not come that far.
		return MaybeCancelled
	}
	return source
}

// Discount notes that the failure in that version was a cancelled pass's.
func (t *Tracker) Discount(failed rook.Cluster) {
	t.discounted = failed.Condition().Raw == t.cluster.Condition().Raw
}

// Missed notes that statuses may have gone by unseen.
func (t *Tracker) Missed() { t.missedStatuses = t.readyDoubted }

// Reconcile is the status, as far as it can be believed.
func (t *Tracker) Reconcile(now time.Time) rook.Reconcile {
	reconcile := t.cluster.Reconcile()
	held := t.missedStatuses && now.Sub(t.since) >= unseenReadyHold
	switch {
	case t.unreported != "":
		reconcile.State, reconcile.Message = rook.Failed, t.unreported
	case t.readyLost:
		reconcile.State, reconcile.Message = rook.Ready, ""
	case t.discounted:
		reconcile.State, reconcile.Message = rook.Progressing, "a cancelled pass has ended"
	case reconcile.State == rook.Ready && t.readyDoubted && !held:
		reconcile.State, reconcile.Message = rook.Progressing, "an earlier pass may have written Ready; this generation's has not been seen at the OSDs"
	}
	return reconcile
}

// MayHaveLostReady reports whether a ReconcileSucceeded event could only be the latest pass's.
func (t *Tracker) MayHaveLostReady() bool {
	return AtOSDs(t.cluster) && !t.readyLost && !t.readyDoubted && t.cancelled == 0
}

// NoteLostReady records that the pass has ended, although the present condition says otherwise.
func (t *Tracker) NoteLostReady() { t.readyLost = true }

// MayHaveFailedUnreported reports whether a pass is due, and none is known to run.
func (t *Tracker) MayHaveFailedUnreported() bool {
	return t.cluster.Reconcile().State != rook.Ready && (stepOf(t.cluster) == stepNone || !t.written)
}

// NoteUnreported records a failure that the status does not show.
func (t *Tracker) NoteUnreported(message string) { t.unreported = message }

// Quiet is for how long neither the Progressing condition nor the generation has changed.
func (t *Tracker) Quiet(now time.Time) time.Duration { return now.Sub(t.since) }

// OperatorWrote reports whether the operator has written a condition since the run began, or since the last change of spec.
func (t *Tracker) OperatorWrote() bool { return t.written }
