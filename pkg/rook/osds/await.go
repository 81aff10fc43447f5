package osds

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// The watch of status maps may lag behind that of the CephCluster. After a pass it is read until it has
// accounted for all that is known and been quiet for a moment, or for drainLimit at most.
const (
	drainQuiet = 100 * time.Millisecond
	drainLimit = 5 * time.Second
)

// fenceGrace is how long the operator gets to ignore the fence label on a CephCluster, as it does before Rook 1.18.9.
const fenceGrace = 5 * time.Second

// waiter is one wait. Its watches run aside and post news. Only its loop touches its fields and the job's.
type waiter struct {
	*job
	news     chan func()
	sighting wait.Sighting
	// broken is the fault that ended the wait.
	broken error

	// joinedLate says that a pass was under way before the watches began.
	joinedLate bool
	// unjudged is a failure that may or may not be the latest pass's, and failed says that one was.
	unjudged *reportedFailure
	failed   bool
	// lookedAt is when the wait last looked for a lost Ready.
	lookedAt time.Time
	// processed holds the OSDs that the operator has got past in this pass.
	processed map[int]bool
	// outdated says that the operator has worked since the inventory was read.
	outdated bool
	// preparePods are read only if a node that the task added has no OSD.
	preparePods []rook.Pod
	// stopInventory ends the watches of Deployments and claims. They run only once the operator has finished.
	stopInventory context.CancelFunc
}

func (j *job) await(parent context.Context) error {
	j.run.Step(ansible.OpWait)
	w := &waiter{
		job: j, news: make(chan func()), processed: map[int]bool{},
		joinedLate: j.cluster.Condition().Exists(), outdated: j.reconcile().State != rook.Ready,
	}
	w.noteSighting()
	// The watches outlive the deadline, so that the last status maps can still be read.
	watching, stop := context.WithCancel(parent)
	defer stop()
	ctx, cancel := wait.WithDeadline(watching, wait.Seconds(j.options.WaitTimeout))
	defer cancel()
	// A status that stands still is news too.
	clock := time.NewTicker(firstLookPause / 2)
	defer clock.Stop()
	for started := false; ; started = true {
		if over, err := w.decide(ctx, watching); over {
			return err
		}
		if w.broken != nil || ctx.Err() != nil {
			return w.giveUp(parent, wait.Expired(ctx))
		}
		if !started {
			w.follow(watching, kube.Query{Ref: j.site.Ref}, j.clusterVersion, w.updateCluster)
			w.follow(watching, j.statusMapQuery(), j.mapsVersion, w.updateStatusMap)
		}
		select {
		case apply := <-w.news:
			apply()
		case <-clock.C:
			w.lookForLostReady(ctx)
		case <-ctx.Done():
		}
	}
}

func (w *waiter) noteSighting() { w.sighting.Note("the operator " + w.reconcile().String()) }

// decide says whether the wait is over, and how.
func (w *waiter) decide(ctx, watching context.Context) (bool, error) {
	if w.unjudged != nil {
		w.judgeFailure(ctx)
	}
	reconcile := w.reconcile()
	if reconcile.State != rook.Ready && !w.failed {
		runlog.State(ctx, "the operator "+reconcile.String())
		if w.paused(reconcile) {
			return true, w.fail(causeNotObserved, "the operator will not take up generation %d while %s is set on the CephCluster", reconcile.Generation, reconcile.PausedBy)
		}
		return false, nil
	}
	if w.outdated {
		if !w.catchUp(ctx, watching) {
			return false, nil
		}
		// Another pass may have begun meanwhile.
		return w.decide(ctx, watching)
	}
	if w.failed {
		return true, w.passFailed(watching)
	}
	pending := w.have.outstanding(storageOf(w.cluster))
	if err := w.shortfall(pending); err != nil || len(pending) == 0 {
		return true, err
	}
	runlog.State(ctx, fmt.Sprintf("the operator has finished; %d pending, first: %s", len(pending), pending[0].Message))
	w.followInventory(watching)
	return false, nil
}

func (w *waiter) paused(reconcile rook.Reconcile) bool {
	if reconcile.PausedBy == "" || reconcile.State == rook.Progressing {
		return false
	}
	return !strings.HasSuffix(reconcile.PausedBy, rook.FenceLabel) || time.Since(w.passes.since) >= fenceGrace
}

// catchUp reads what a pass has left. Watches of different resources keep no order, so it takes a list to be sure.
func (w *waiter) catchUp(ctx, watching context.Context) bool {
	w.unfollowInventory()
	err := wait.Retry(ctx, new(kube.Outage).Curable, func() error { return w.readOutcome(ctx) })
	if err != nil {
		if ctx.Err() == nil {
			w.broken = err
		}
		return false
	}
	w.drain(watching)
	return w.broken == nil
}

func (w *waiter) readOutcome(ctx context.Context) (err error) {
	if err := w.have.read(ctx, w.site); err != nil {
		return err
	}
	// An OSD is let off only if its node is still out of use.
	if slices.ContainsFunc(w.have.osds, w.have.downWithItsNode) {
		if err := w.have.readNodes(ctx, w.site, w.cluster); err != nil {
			return err
		}
	}
	if err := w.have.learnNodeNames(ctx, w.site, storageOf(w.cluster)); err != nil {
		return err
	}
	if slices.ContainsFunc(w.addedNodes, func(name string) bool { return !w.have.hasOSDOn(name) }) {
		w.preparePods, err = w.site.Pods(ctx, "app=rook-ceph-osd-prepare")
	}
	w.outdated = err != nil
	return err
}

func (w *waiter) drain(ctx context.Context) {
	for limit := time.After(drainLimit); ; {
		select {
		case apply := <-w.news:
			apply()
		case <-time.After(drainQuiet):
			if w.accountedFor() {
				return
			}
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}

// accountedFor reports whether each new OSD and each failed prepare job has been seen in a finished status map.
func (w *waiter) accountedFor() bool {
	if w.reconcile().State == rook.Progressing || w.broken != nil || w.failed && stalled(w.failure) {
		return true
	}
	targets := map[string]bool{}
	for _, m := range w.maps.current() {
		if !m.gone {
			return false
		}
		targets[m.Target] = true
	}
	for _, osd := range w.have.osds {
		if _, old := w.templates[osd.UID]; !old && !targets[osd.Claim] && !targets[osd.Host] {
			return false
		}
	}
	// A pass that was under way at the start may have handled its failures before the watch began.
	unseen := func(f Failure) bool { return f.Stage == stagePrepare && !targets[f.Target] }
	return w.joinedLate || !slices.ContainsFunc(parseFailures(w.cluster.Name(), w.failure), unseen)
}
