package outcome

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/modules/rook_osds/provision"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
	"settle/pkg/wait"
)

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
