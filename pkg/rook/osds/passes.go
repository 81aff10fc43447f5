package osds

import (
	"strings"
	"time"

	"settle/pkg/rook"
)

// blindHold is how long Ready must stand when the wait did not see which pass wrote it.
// A pass that is still running writes its next step sooner.
const blindHold = 30 * time.Second

// passes follows the CephCluster's status, to tell the latest generation's pass from those before it. A change of
// spec cancels the running pass, but that goes on beside the next one, and ends by writing a failure or even Ready.
// Any one status write may also be lost.
type passes struct {
	// cluster is the latest sight, and since is when its Progressing condition or its generation last changed.
	cluster rook.Cluster
	since   time.Time
	// written says that the operator has written a condition since the run began, or since the last change of spec.
	written bool
	// cancelled counts the passes that were cancelled and have not been seen to end.
	cancelled int

	// While readyDoubted, a Ready may be a cancelled pass's. That lasts until the latest pass is at the OSDs.
	readyDoubted bool
	// blind says that the wait missed some of the statuses since then, so that it may never see that.
	blind bool
	// furthest is the last step before the OSDs that the latest pass is known to have taken.
	furthest step

	// These two correct the present condition: the pass has ended although it stays, or it is a cancelled pass's failure.
	readyLost, discounted bool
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
	case !cluster.AtOSDs():
		return stepOtherDaemons
	case strings.HasPrefix(message, "Processing"):
		return stepProcessOSD
	}
	return stepStartOSDs
}

func newPasses(cluster rook.Cluster, now time.Time) passes {
	p := passes{cluster: cluster, since: now}
	if step := stepOf(cluster); step == stepDetectVersion || step == stepOtherDaemons {
		p.readyDoubted, p.blind, p.furthest = true, true, step
	}
	return p
}

// failureSource is who wrote a failure, as far as the status shows.
type failureSource int

const (
	noFailure failureSource = iota
	latestPass
	maybeCancelledPass
	cancelledPass
)

// see takes in the next sight, and reports whether that holds a new failure.
func (p *passes) see(cluster rook.Cluster, now time.Time) failureSource {
	before := p.cluster
	p.cluster = cluster
	if cluster.Reconcile().Generation > before.Reconcile().Generation {
		p.since, p.readyLost = now, false
		p.specChanged(before)
	}
	if !p.readyDoubted && cluster.Get("status.storage").Raw != before.Get("status.storage").Raw {
		// The latest pass has got through the OSDs, so no older one is still at them.
		p.cancelled = 0
	}
	if cluster.Condition().Raw == before.Condition().Raw {
		return noFailure
	}
	p.since, p.written, p.readyLost, p.discounted = now, true, false, false
	if step := stepOf(cluster); step != stepNone {
		p.stepTaken(stepOf(before), step)
		return noFailure
	}
	return p.passEnded()
}

func (p *passes) specChanged(before rook.Cluster) {
	p.written, p.furthest = false, stepNone
	if before.Condition().Exists() {
		p.readyDoubted, p.blind = true, false
	}
	if stepOf(before) != stepNone {
		p.cancelled++
	}
}

func (p *passes) stepTaken(previous, next step) {
	switch {
	case next == stepDetectVersion && previous > stepDetectVersion:
		// A pass begins, and the one before it has not ended.
		p.readyDoubted, p.blind, p.furthest, p.cancelled = true, false, next, max(p.cancelled, 1)
	case next <= stepOtherDaemons:
		p.furthest = next
	// A cancelled pass may still name an OSD while the next one detects the version.
	case next == stepStartOSDs && p.furthest != stepNone, p.furthest == stepOtherDaemons:
		p.readyDoubted, p.blind = false, false
	}
}

func (p *passes) passEnded() failureSource {
	source := latestPass
	if p.cancelled > 0 {
		p.cancelled, source = p.cancelled-1, maybeCancelledPass
	}
	switch reconcile := p.cluster.Reconcile(); {
	case reconcile.State != rook.Failed:
		return noFailure
	case p.readyDoubted && strings.Contains(reconcile.Message, "failed to start ceph osds"):
		// The latest pass has not come that far.
		return maybeCancelledPass
	}
	return source
}

// discount notes that the failure in that sight was a cancelled pass's.
func (p *passes) discount(failed rook.Cluster) {
	p.discounted = failed.Condition().Raw == p.cluster.Condition().Raw
}

// missed notes that statuses may have gone by unseen.
func (p *passes) missed() { p.blind = p.readyDoubted }

// reconcile is the status, as far as it can be believed.
func (p *passes) reconcile(now time.Time) rook.Reconcile {
	reconcile := p.cluster.Reconcile()
	held := p.blind && now.Sub(p.since) >= blindHold
	switch {
	case p.readyLost:
		reconcile.State, reconcile.Message = rook.Ready, ""
	case p.discounted:
		reconcile.State, reconcile.Message = rook.Progressing, "a cancelled pass has ended"
	case reconcile.State == rook.Ready && p.readyDoubted && !held:
		reconcile.State, reconcile.Message = rook.Progressing, "an earlier pass may have written Ready; this generation's has not been seen at the OSDs"
	}
	return reconcile
}

// mayHaveLostReady reports whether a ReconcileSucceeded event could only be the latest pass's.
func (p *passes) mayHaveLostReady() bool {
	return p.cluster.AtOSDs() && !p.readyLost && !p.readyDoubted && p.cancelled == 0
}
