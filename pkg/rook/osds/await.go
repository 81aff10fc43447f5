package osds

import (
	"context"
	"fmt"
	"slices"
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

// waiter is one wait. Its watches run aside and post news. Only its loop touches its fields and the job's.
type waiter struct {
	*job
	news chan func()
	// outage is the fault that a watch is riding out, and broken the one that ended the wait.
	outage, broken error

	// inherited is the Progressing condition from before the wait, and stirred says that the operator has written another.
	inherited string
	stirred   bool
	// processed holds the OSDs that the operator has got past in this pass.
	processed map[int]bool
	// outdated says that the operator has worked since the inventory was read.
	outdated bool
	// stopInventory ends the watches of Deployments and claims. They run only once the operator has finished.
	stopInventory context.CancelFunc
}

func (j *job) await(parent context.Context) error {
	j.run.Step(ansible.OpWait)
	w := &waiter{
		job: j, news: make(chan func()), processed: map[int]bool{},
		inherited: j.cluster.Condition().Raw, outdated: j.cluster.Reconcile().State != rook.Ready,
	}
	// The watches outlive the deadline, so that the last status maps can still be read.
	watching, stop := context.WithCancel(parent)
	defer stop()
	ctx, cancel := wait.WithDeadline(watching, wait.Seconds(j.options.WaitTimeout))
	defer cancel()
	for started := false; ; started = true {
		if over, err := w.decide(ctx, watching); over {
			return err
		}
		if w.broken != nil || ctx.Err() != nil {
			return w.giveUp(parent, wait.Expired(ctx))
		}
		if !started {
			w.follow(watching, kube.Query{Ref: j.site.Ref}, j.clusterVersion, w.updateCluster)
			w.follow(watching, j.statusMapQuery(), j.mapsVersion, j.maps.update)
		}
		select {
		case apply := <-w.news:
			apply()
		case <-ctx.Done():
		}
	}
}

// decide says whether the wait is over, and how.
func (w *waiter) decide(ctx, watching context.Context) (bool, error) {
	reconcile := w.cluster.Reconcile()
	failed := reconcile.State == rook.Failed && w.stirred
	if reconcile.State != rook.Ready && !failed {
		runlog.State(ctx, "the operator "+reconcile.String())
		if reconcile.PausedBy != "" && reconcile.State != rook.Progressing {
			return true, w.fail(causeNotObserved, "the operator will not take up generation %d while %s is set on the CephCluster", reconcile.Generation, reconcile.PausedBy)
		}
		return false, nil
	}
	if w.outdated {
		if !w.catchUp(ctx, watching) {
			return false, nil
		}
		if !failed {
			// Another pass may have begun meanwhile.
			return w.decide(ctx, watching)
		}
	}
	if failed {
		return true, w.passFailed()
	}
	pending := w.have.outstanding(storageOf(w.cluster))
	if err := w.shortfall(pending); err != nil || len(pending) == 0 {
		return true, err
	}
	runlog.State(ctx, fmt.Sprintf("the operator has finished; %d pending, first: %s", len(pending), pending[0].Message))
	w.followInventory(watching)
	return false, nil
}

// catchUp reads what a pass has left. Watches of different resources keep no order, so it takes a list to be sure.
func (w *waiter) catchUp(ctx, watching context.Context) bool {
	w.unfollowInventory()
	err := wait.Retry(ctx, new(rook.Outages).Curable, func() error {
		if err := w.have.read(ctx, w.site); err != nil {
			return err
		}
		return w.have.learnNodeNames(ctx, w.site, storageOf(w.cluster))
	})
	if err != nil {
		if w.outage = err; ctx.Err() == nil {
			w.broken = err
		}
		return false
	}
	w.outdated = false
	// The outcome is that of this pass, even if the operator's retry begins during the drain.
	ended, failure := w.cluster, w.failure
	w.drain(watching)
	if ended.Reconcile().State == rook.Failed {
		w.cluster, w.failure = ended, failure
	}
	return w.broken == nil
}

func (w *waiter) drain(ctx context.Context) {
	failed := parseFailures(w.cluster.Name(), w.failure)
	for limit := time.After(drainLimit); ; {
		select {
		case apply := <-w.news:
			apply()
		case <-time.After(drainQuiet):
			if w.accountedFor(failed) {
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
func (w *waiter) accountedFor(failed []Failure) bool {
	if w.cluster.Reconcile().State == rook.Progressing || w.broken != nil {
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
	return w.inherited != "" || !slices.ContainsFunc(failed, func(f Failure) bool { return f.Stage == stagePrepare && !targets[f.Target] })
}
