package claim

import (
	"context"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/internal/watch"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// waiter is one wait. Only its loop's goroutine touches its fields and the job's.
type waiter struct {
	*job
	// failurePrefix starts the message of a failure, and explain finds its cause at the deadline.
	failurePrefix string
	explain       func(storage.Claim, storage.Evidence) wait.Verdict
	// followsName says that the wait is for whichever claim has the name, so one may come and go.
	followsName bool

	loop *watch.Loop
	seen history
	// gone is set when the claim that we wait for no longer exists, and replaced when another has its name.
	gone, replaced bool

	probedClass string
	watching    []relatedWatch
}

// judgeFunc says where a wait stands. It may start reads that post their answers to the loop.
type judgeFunc = func(context.Context) wait.Verdict

func (j *job) awaitReady(ctx context.Context, p plan) (Outcome, error) {
	w := &waiter{job: j, failurePrefix: "claim " + j.ref.String() + " did not become ready", explain: diagnose, seen: history{resizing: p.resizes}}
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.change.Empty() {
		since = j.claim.ResourceVersion
	}
	return w.until(ctx, since, func(ctx context.Context) wait.Verdict {
		switch {
		case w.replaced:
			return wait.Never("claim_replaced", "someone deleted it and made another of that name during the wait")
		case w.gone:
			return wait.Never("claim_deleted", "someone deleted it during the wait")
		}
		w.seen.note(w.claim)
		w.probeBinding(ctx)
		w.watchWorkers(ctx)
		w.watchCloneEvents(ctx)
		return judge(w.claim, w.seen, j.options.MaxImportRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := &waiter{job: j, failurePrefix: "claim " + j.ref.String() + " is not gone", explain: diagnose}
	_, err := w.until(ctx, "", func(context.Context) wait.Verdict {
		if w.gone {
			return wait.Done
		}
		return wait.Verdict{}
	})
	return err
}

// until watches the claim from the version since, for what is left of wait_timeout.
// If the first verdict ends the wait well, no request is made.
func (w *waiter) until(ctx context.Context, since string, judge judgeFunc) (outcome Outcome, err error) {
	w.run.Step(ansible.OpWait)
	started := time.Now()
	judgeAndRecord := func(ctx context.Context) wait.Verdict {
		verdict := judge(ctx)
		switch verdict.Status {
		case wait.Ready:
			outcome = Outcome(verdict.Cause)
		case wait.Pending:
			verdict.Message = summarize(w.claim)
		}
		return verdict
	}
	w.loop = watch.New(w.client, w.run.Go, func() string { return summarize(w.claim) })
	err = w.loop.Until(ctx, watch.Condition{
		Timeout: wait.Seconds(w.options.WaitTimeout) - w.waited,
		Judge:   judgeAndRecord,
		Start:   func(ctx context.Context) { w.loop.Follow(ctx, kube.Query{Ref: w.ref}, since, w.update) },
		GiveUp:  func(ctx context.Context, last wait.Verdict) error { return w.giveUp(ctx, last, judgeAndRecord) },
	})
	w.waited += time.Since(started)
	return outcome, err
}

func (w *waiter) update(update kube.Update) {
	if update.Kind == kube.Deleted {
		// The result shows the claim's last state.
		w.see(update.Object)
	}
	w.see(watch.Current(update))
}

// see takes what has the claim's name now, or the zero Object.
func (w *waiter) see(object kube.Object) {
	claim := storage.ClaimOf(object)
	switch {
	case claim.UID == w.claim.UID:
		w.keep(claim)
	case w.followsName:
		w.keep(claim)
		w.seen = history{}
	default:
		w.gone, w.replaced = true, claim.Exists()
	}
}
