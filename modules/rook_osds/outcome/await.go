package outcome

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/provision"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/kube/watch"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// The watch of status maps may lag behind that of the CephCluster. After a pass it is read until it has
// accounted for all that is known and been quiet for a moment, or for drainLimit at most.
const (
	drainQuiet = 100 * time.Millisecond
	drainLimit = 5 * time.Second
)

// fenceGrace is how long the operator gets to ignore the fence label on a CephCluster, as it does before Rook 1.18.9.
const fenceGrace = 5 * time.Second

// waiter is one wait. Only the goroutine of its loop touches its fields and the Follower's.
type waiter struct {
	*Follower
	loop *watch.Loop

	// joinedMidPass says that a pass was under way before the watches began.
	joinedMidPass bool
	// unjudged is a failure that may or may not be the latest pass's.
	unjudged *pass.Failure
	// failed says that the latest pass has failed.
	failed bool
	// overdue says that the last look has been taken.
	overdue bool
	// lookedAt is when the wait last looked at the events.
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

func (f *Follower) await(ctx context.Context) error {
	f.run.Step(ansible.OpWait)
	w := &waiter{
		Follower: f, processed: map[int]bool{},
		joinedMidPass: f.Cluster.Condition().Exists(), outdated: f.reconcile().State != rook.Ready,
	}
	w.loop = watch.New(f.client.Kube, f.run.Go, w.describe)
	// The watches outlive the deadline, so that the last status maps can still be read.
	watching, stop := context.WithCancel(ctx)
	defer stop()
	w.loop.Start = func(context.Context) {
		w.loop.Watch(watching, kube.Query{Ref: f.client.Ref}, f.clusterVersion, w.updateCluster)
		w.loop.Watch(watching, f.client.StatusMapQuery(), f.mapsVersion, w.updateStatusMap)
	}
	// A status that stands still is news too.
	w.loop.Tick, w.loop.TickEvery = w.lookAtEvents, firstLookPause/2
	w.loop.ReadAgain = func(look context.Context) error {
		err := w.lookAgain(look)
		w.overdue, w.unreachable = true, err != nil
		return err
	}
	judge := w.loop.Logging(func(limited context.Context) wait.Verdict { return w.judge(limited, watching) })
	return wait.Until(watching, clock.Seconds(f.WaitTimeout), w.loop, judge,
		func(look context.Context, end wait.Ending) error { return w.giveUp(watching, look, end) })
}

func (w *waiter) describe() string { return "the operator " + w.reconcile().String() }

// judge says where the wait stands. ctx ends at the deadline, and watching only with the wait.
func (w *waiter) judge(ctx, watching context.Context) wait.Verdict {
	if w.overdue {
		return w.judgeLastLook(watching)
	}
	if w.unjudged != nil {
		w.judgeFailure(ctx)
	}
	reconcile := w.reconcile()
	if reconcile.State != rook.Ready && !w.failed {
		if w.paused(reconcile) {
			return wait.Never(causeNotObserved, "the operator will not take up generation %d while %s is set on the CephCluster", reconcile.Generation, reconcile.PausedBy)
		}
		return wait.NotYet(causeBusy, "%s", w.describe())
	}
	if w.outdated {
		if !w.catchUp(ctx, watching) {
			return wait.Verdict{}
		}
		// Another pass may have begun meanwhile.
		return w.judge(ctx, watching)
	}
	if w.failed {
		return w.passFailed(watching)
	}
	verdict := w.passSucceeded(watching)
	if !verdict.Over() && w.stopInventory == nil {
		watching, w.stopInventory = context.WithCancel(watching)
		w.Have.Watch(watching, w.loop, w.client)
	}
	return verdict
}

func (w *waiter) paused(reconcile rook.Reconcile) bool {
	if reconcile.PausedBy == "" || reconcile.State == rook.Progressing {
		return false
	}
	return !strings.HasSuffix(reconcile.PausedBy, rook.FenceLabel) || w.passes.Quiet(time.Now()) >= fenceGrace
}

// catchUp reads what a pass has left. Watches of different resources keep no order, so it takes a list to be sure.
func (w *waiter) catchUp(ctx, watching context.Context) bool {
	if w.stopInventory != nil {
		w.stopInventory()
		w.stopInventory = nil
	}
	err := web.Retry(ctx, new(kube.Outage).Curable, func() error { return w.readOutcome(ctx) })
	if err != nil {
		if ctx.Err() == nil {
			w.loop.Broken = err
		}
		return false
	}
	w.loop.Drain(watching, drainQuiet, drainLimit, w.accountedFor)
	return w.loop.Broken == nil
}

func (w *waiter) readOutcome(ctx context.Context) (err error) {
	if err := w.Have.Read(ctx, w.client); err != nil {
		return err
	}
	// An OSD is let off only if its node is still out of use.
	if w.Have.HasLocalOSDDown() {
		if err := w.Have.ReadNodes(ctx, w.client, w.Cluster); err != nil {
			return err
		}
	}
	if err := w.Have.LearnNodeNames(ctx, w.client, storagespec.Of(w.Cluster)); err != nil {
		return err
	}
	if len(w.nodesWithoutOSD()) > 0 {
		w.preparePods, err = w.client.Pods(ctx, inventory.PreparePods)
	}
	w.outdated = err != nil
	return err
}

// accountedFor reports whether each new OSD and each failed prepare job has been seen in a finished status map.
func (w *waiter) accountedFor() bool {
	if w.reconcile().State == rook.Progressing || w.loop.Broken != nil || w.failed && provision.Stalled(w.failure) {
		return true
	}
	targets := map[string]bool{}
	for _, m := range w.maps.Current() {
		if !m.Gone {
			return false
		}
		targets[m.Target] = true
	}
	for _, osd := range w.Have.OSDs {
		if _, old := w.templates[osd.UID]; !old && !targets[osd.Claim] && !targets[osd.Host] {
			return false
		}
	}
	// A pass that was under way at the start may have handled its failures before the watch began.
	unseen := func(failure provision.Failure) bool {
		return failure.Stage == provision.StagePrepare && !targets[failure.Target]
	}
	return w.joinedMidPass || !slices.ContainsFunc(provision.ParseFailures(w.Cluster.Name(), w.failure), unseen)
}

func (w *waiter) updateCluster(update kube.Update) {
	w.takeCluster(watch.Current(update))
	if update.Kind == kube.Listed {
		w.passes.Missed()
		w.outdated = true
	}
}

// updateStatusMap keeps the reports of a failed pass from being overwritten by the operator's retry.
func (w *waiter) updateStatusMap(update kube.Update) {
	if !w.failed || !w.maps[update.Object.Name()].Gone {
		w.maps.Update(update)
	}
}

func (w *waiter) takeCluster(latest kube.Object) {
	if w.failed {
		// The outcome is that of the failed pass, although the operator retries at once.
		return
	}
	if err := w.client.Gone(latest); err != nil {
		w.loop.Broken, w.outdated = err, true
		return
	}
	previous := w.Cluster.Reconcile()
	if latest.Get("metadata.generation").Int() < previous.Generation {
		// After a lost reply the watch starts before our patch.
		return
	}
	if source := w.see(latest); source != pass.NoFailure {
		w.unjudged = &pass.Failure{Cluster: w.Cluster, Source: source}
	}
	now := w.Cluster.Reconcile()
	w.outdated = w.outdated || now != previous
	var id int
	if _, err := fmt.Sscanf(now.Message, "Processing OSD %d", &id); err == nil {
		w.processed[id] = true
	} else if now.State != rook.Failed {
		clear(w.processed)
	}
	switch {
	case w.Cluster.Terminating():
		w.loop.Broken = w.fail("cluster_deleted", "the CephCluster %s is being deleted", w.client.Ref)
	case now.Generation > previous.Generation && !w.MetBy(w.Cluster):
		w.loop.Broken = w.fail("spec_overwritten", "someone changed spec.storage during the wait, so that it no longer holds what this task asks for; "+
			"if Helm or a GitOps tool owns the CephCluster, make the change there")
	}
}
