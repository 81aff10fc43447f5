package pvc

import (
	"context"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// waiter is one wait. Its readers run aside and post news, so that no slow read delays the return.
// Only the loop in until touches its fields and the job's.
type waiter struct {
	*job
	news chan func()

	seen history
	// gone is set when the claim that we wait for no longer exists; replaced, when a namesake does.
	gone, replaced bool
	// outage is the fault that the watch is riding out, and broken the one that ended it.
	outage, broken error

	probedClass string
}

func (j *job) awaitReady(ctx context.Context, p plan) (Outcome, error) {
	w := &waiter{job: j, seen: history{resizing: p.resizes}}
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.change.empty() {
		since = j.claim.ResourceVersion()
	}
	return w.until(ctx, since, func(ctx context.Context) verdict {
		switch {
		case w.replaced:
			return verdict{fatal: found("claim_replaced", "someone deleted it and made another of that name during the wait")}
		case w.gone:
			return verdict{fatal: found("claim_deleted", "someone deleted it during the wait")}
		}
		w.seen.note(w.claim)
		w.probeBinding(ctx)
		return judge(w.claim, w.seen, j.options.MaxImportRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := &waiter{job: j}
	_, err := w.until(ctx, "", func(context.Context) verdict {
		if w.gone {
			return verdict{outcome: deleted}
		}
		return verdict{}
	})
	return err
}

// until asks decide after every piece of news. If the first answer settles it, no request is made.
func (w *waiter) until(ctx context.Context, since string, decide func(context.Context) verdict) (Outcome, error) {
	w.run.Step(ansible.OpWait)
	started := time.Now()
	ctx, cancel := wait.WithDeadline(ctx, wait.Seconds(w.options.WaitTimeout)-w.waited)
	defer cancel()
	defer func() { w.waited += time.Since(started) }()
	w.news = make(chan func())
	for watching := false; ; watching = true {
		now := decide(ctx)
		if now.outcome != "" {
			return now.outcome, nil
		}
		if now.fatal != nil || w.broken != nil || ctx.Err() != nil {
			return "", w.fail(ctx, now.fatal)
		}
		runlog.State(ctx, summarize(w.claim))
		if !watching {
			w.run.Go(func() { w.followClaim(ctx, since) })
		}
		select {
		case apply := <-w.news:
			apply()
		case <-ctx.Done():
		}
	}
}

func (w *waiter) post(ctx context.Context, apply func()) {
	select {
	case w.news <- apply:
	case <-ctx.Done():
	}
}

func (w *waiter) followClaim(ctx context.Context, since string) {
	err := w.client.Follow(ctx, kube.Query{Ref: w.ref}, since, func(update kube.Update) {
		w.post(ctx, func() { w.update(update) })
	})
	if ctx.Err() == nil {
		w.post(ctx, func() { w.broken = err })
	}
}

func (w *waiter) update(update kube.Update) {
	w.outage = update.Err
	sight := update.Object
	switch {
	case update.Kind == kube.Interrupted, update.Kind == kube.Resumed:
		return
	case update.Kind == kube.Listed && len(update.Items) > 0:
		sight = update.Items[0]
	}
	if sight.UID() == w.claim.UID() {
		w.claim, w.gone = sight, update.Kind == kube.Deleted
	} else {
		w.gone, w.replaced = true, sight.Exists()
	}
}

// summarize is the claim's state in the log.
func summarize(claim kube.Object) string {
	state := phaseOf(claim)
	if claim.Terminating() {
		return state + ", terminating"
	}
	if resizePending(claim) {
		state += ", resizing from " + claim.Text(capacityPath)
	}
	if work := workOf(claim); work != noWork {
		state += ", " + string(work) + " " + workerState(claim)
	}
	return state
}
