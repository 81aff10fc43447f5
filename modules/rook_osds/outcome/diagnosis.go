package outcome

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/provision"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
	"settle/pkg/wait"
)

// The causes of a failed wait, and of what is pending. Ceph's refusals bring their own.
const (
	causeNotObserved  = "not_observed"
	causeFailed       = "reconcile_failed"
	causeBusy         = "operator_busy"
	causeClaimPending = "claim_pending"
	causePodPending   = "pod_pending"
	causeNoReport     = "prepare_not_reported"
	causeNotReady     = "osd_not_ready"
	causeNoOSD        = "index_without_osd"
	causeNodeSkipped  = "node_skipped"
	causeNoOSDs       = "no_osds"
	causeEmptyNode    = "node_without_osd"
	causeMigration    = "migration_pending"
)

type evidence struct {
	Reconcile rook.Reconcile `json:"reconcile"`
	Pending   []awaited      `json:"pending,omitempty"`
	Pools     []string       `json:"pools,omitempty"`
	Failure   string         `json:"operator_failure,omitempty"`
	wait.Sighting
}

func (w *waiter) fail(cause, format string, args ...any) error {
	found := evidence{Reconcile: w.reconcile(), Pending: w.stuck, Failure: provision.Summarize(w.failures())}
	for _, entry := range w.stuck {
		found.Pools = append(found.Pools, entry.pools...)
	}
	slices.Sort(found.Pools)
	found.Pools = slices.Compact(found.Pools)
	return ansible.Diagnose(fmt.Errorf(format, args...), cause, found)
}

// passFailed also investigates a failure that only says that the operator stopped waiting.
func (w *waiter) passFailed(ctx context.Context) wait.Verdict {
	cause, explanation := causeFailed, provision.Summarize(w.failures())
	atUpdate := func(failure provision.Failure) bool { return failure.Stage == provision.StageUpdate }
	if provision.Stalled(w.failure) || slices.ContainsFunc(w.failures(), atUpdate) {
		look, cancel := wait.LastLook(ctx)
		defer cancel()
		w.stuck = w.investigate(ctx, look)
	}
	if len(w.stuck) > 0 {
		explanation += ". What holds it up: " + describeStuck(w.stuck)
		if provision.Stalled(w.failure) {
			cause = w.stuck[0].Cause
		}
	}
	return wait.Never(cause, "the operator's pass failed: %s. It retries by itself; run the task again to wait for that", explanation)
}

// visited reports whether the operator has run a prepare job on a node of the spec.
func (f *Follower) visited(name string) bool {
	return f.Have.HasOSDOn(name) || slices.ContainsFunc(f.maps.Current(), func(m provision.StatusMap) bool { return f.Have.IsHost(name, m.Target) })
}

// passedOver lists the nodes that the task added and for which the operator started no prepare job.
// A job's pod shows that when the status map was missed, or names the node otherwise than the spec does.
func (w *waiter) passedOver() []string {
	return lists.Keep(w.AddedNodes, func(name string) bool { return w.preparePod(w.preparePods, name).Name == "" && !w.visited(name) })
}

// nodesWithoutOSD are among those that the task added.
func (w *waiter) nodesWithoutOSD() []string {
	return slices.DeleteFunc(slices.Clone(w.AddedNodes), w.Have.HasOSDOn)
}

// shortageHint says where to look for OSDs that are lacking. withoutDevice lists the prepare jobs that made none.
func (w *waiter) shortageHint(withoutDevice []string) string {
	hint := "check the device filters, that the nodes can be scheduled, and the `skipping device` lines in the prepare pods' logs"
	if len(withoutDevice) > 0 {
		hint = "no usable device was found on " + phrase.List(withoutDevice) + "; " + hint
	}
	if destroyed := w.awaitingDisk(); len(destroyed) > 0 {
		hint = "Rook has destroyed " + ceph.Listed(destroyed) + " and awaits a new disk; " + hint
	}
	return hint
}

// passSucceeded judges what the operator has left. With too few OSDs, waiting is pointless.
func (w *waiter) passSucceeded(ctx context.Context) wait.Verdict {
	pending := lacking(w.Have, storagespec.Of(w.Cluster))
	madeNone := lists.Keep(w.maps.Current(), func(m provision.StatusMap) bool { return m.Status == "completed" && len(m.OSDs) == 0 })
	withoutDevice := lists.Map(madeNone, func(m provision.StatusMap) string { return m.Target })
	hint := w.shortageHint(withoutDevice)
	unfilled := func(entry awaited) bool { return entry.Cause != causeNotReady }
	count, expected := w.osdCount(), w.ExpectOSDs
	switch passedOver := w.passedOver(); {
	case len(passedOver) > 0:
		return wait.Never(causeNodeSkipped, "the operator finished and passed over node %s. It does so without an error when a node does not exist, "+
			"is cordoned, is not ready, has a taint or labels that spec.placement does not allow, or has both the label %s and a deviceClass",
			phrase.List(passedOver), inventory.ClassLabel)
	case expected > 0 && len(w.nodesWithoutOSD()) > 0:
		w.stuck = w.emptyNodes(ctx)
		if hint = describeStuck(w.stuck); count > 0 {
			return wait.Never(causeEmptyNode, "the operator finished, and %s", hint)
		}
		fallthrough
	case count == 0 && expected > 0:
		return wait.Never(causeNoOSDs, "the operator finished with no OSDs: %s. If none are wanted, give expect_osds: 0", hint)
	case slices.ContainsFunc(pending, func(entry awaited) bool { return unfilled(entry) && slices.Contains(withoutDevice, entry.Target) }):
		return wait.Never(causeNoOSD, "the operator finished and left a claim without an OSD: %s", hint)
	// Deleting a Deployment starts another pass, so an index that lacks one may yet get it.
	case count < expected && !slices.ContainsFunc(pending, unfilled):
		return wait.Never("too_few_osds", "the operator finished with %d OSDs, and expect_osds is %d: %s", count, expected, hint)
	case len(pending) > 0:
		return wait.NotYet(pending[0].Cause, "the operator has finished; %d pending, first: %s", len(pending), pending[0].Message)
	}
	return wait.Done
}

// judgeLastLook takes the state as it is, since there is no time left to catch up.
func (w *waiter) judgeLastLook(ctx context.Context) wait.Verdict {
	switch {
	case w.unreachable || w.loop.Broken != nil:
	case w.failed:
		return w.passFailed(ctx)
	case w.reconcile().State == rook.Ready:
		return w.passSucceeded(ctx)
	}
	return wait.Verdict{}
}

// giveUp ends a wait that failed, broke, timed out or was cancelled.
func (w *waiter) giveUp(ctx, look context.Context, end wait.Ending) error {
	prefix := fmt.Sprintf("timed out after %d s", w.WaitTimeout)
	switch {
	case end.Verdict.Over():
		return w.fail(end.Verdict.Cause, "%s", end.Verdict.Message)
	case w.unreachable && end.TimedOut:
		lost := fmt.Errorf("%s: %w", prefix, w.loop.Sighting.Lost(end.Err))
		return ansible.Diagnose(lost, "api_unreachable", evidence{Reconcile: w.reconcile(), Sighting: w.loop.Sighting})
	case !end.TimedOut && w.outdated:
		// A read that fails here only costs detail in the result. After a signal, look is too short for a large cluster.
		reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait.LastLookTime)
		defer cancel()
		_ = w.Have.Read(reading, w.client)
	}
	switch {
	case w.loop.Broken != nil:
		return w.loop.Broken
	case !end.TimedOut:
		return w.fail("cancelled", "the operator %s", w.reconcile())
	}
	w.stuck = w.investigate(ctx, look)
	cause, explanation := w.explain()
	if failures := w.failures(); len(failures) > 0 {
		explanation += ". The last failure was: " + provision.Summarize(failures)
	}
	return w.fail(cause, "%s: %s", prefix, explanation)
}

// lookAgain reads what the watches should have brought, since one on a frozen server is silent too.
func (w *waiter) lookAgain(look context.Context) error {
	latest, err := w.client.First(look, kube.Query{Ref: w.client.Ref})
	if err != nil {
		return err
	}
	w.takeCluster(latest)
	w.loop.NoteSighting()
	w.checkLostReady(look)
	if event, found := w.unreportedFailure(look); found {
		w.passes.NoteUnreported(event.Message)
		w.failed = !slices.Contains(w.earlierEvents, event)
	}
	return w.readOutcome(look)
}

func (w *waiter) explain() (cause, explanation string) {
	reconcile := w.reconcile()
	switch {
	// A condition that has not changed since the patch belongs to an older generation.
	case reconcile.State == rook.NotObserved, w.patched && !w.passes.OperatorWrote() && reconcile.State != rook.Ready:
		if reconcile.PausedBy != "" {
			return causeNotObserved, fmt.Sprintf("the operator has not taken up generation %d, and %s is set on the CephCluster", reconcile.Generation, reconcile.PausedBy)
		}
		return causeNotObserved, fmt.Sprintf("the operator has not taken up generation %d; check that it runs, and read its log", reconcile.Generation)
	case reconcile.State == rook.Failed && w.passes.OperatorWrote():
		return causeFailed, "the operator has failed, and has not tried again"
	case reconcile.State == rook.Failed:
		return causeFailed, "the operator had failed before this run, and has not tried again"
	case w.Cluster.PendingMigrations() > 0 && !w.Cluster.Condition().Exists():
		return causeMigration, w.Cluster.DescribeMigration() + ". The operator has not begun the next pass; read its log"
	case len(w.stuck) == 0:
		return causeBusy, "the operator " + reconcile.String() + "; its log says more" + pass.LostStatusHint(w.Cluster)
	}
	return w.stuck[0].Cause, describeStuck(w.stuck)
}

// describeStuck words the first few entries in one line.
func describeStuck(stuck []awaited) string {
	messages := lists.Map(stuck, func(entry awaited) string { return strings.TrimSuffix(entry.Message, ".") })
	return phrase.Abridge(messages, "; ", 5)
}
