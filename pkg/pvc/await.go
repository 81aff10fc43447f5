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
	// shortfall starts the message of a failure, and explain finds its cause at the deadline.
	shortfall string
	explain   func(kube.Object, evidence) *finding
	// anyNamesake follows the name, so the claim may come and go.
	anyNamesake bool

	news     chan func()
	seen     history
	sighting wait.Sighting
	// gone is set when the claim that we wait for no longer exists; replaced, when a namesake does.
	gone, replaced bool
	// broken is the fault that ended the watch.
	broken error

	probedClass string
	following   []followed
}

func (j *job) awaitReady(ctx context.Context, p plan) (Outcome, error) {
	w := &waiter{job: j, shortfall: "claim " + j.ref.String() + " did not become ready", explain: diagnose, seen: history{resizing: p.resizes}}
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
		w.probeWorkers(ctx)
		w.probeCloneRefusal(ctx)
		return judge(w.claim, w.seen, j.options.MaxImportRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := &waiter{job: j, shortfall: "claim " + j.ref.String() + " is not gone", explain: diagnose}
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
	w.sighting.Note(summarize(w.claim))
	for watching := false; ; watching = true {
		now := decide(ctx)
		if now.outcome != "" {
			return now.outcome, nil
		}
		if now.fatal != nil || w.broken != nil || ctx.Err() != nil {
			return w.giveUp(ctx, now.fatal, decide)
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
	switch objects := objectsOf(update); {
	case update.Kind == kube.Interrupted, update.Kind == kube.Resumed:
	case len(objects) == 0:
		w.see(kube.Object{})
	case update.Kind == kube.Deleted:
		w.see(objects[0])
		w.see(kube.Object{})
	default:
		w.see(objects[0])
	}
}

// see takes what has the claim's name now, or the zero Object.
func (w *waiter) see(sight kube.Object) {
	switch {
	case sight.UID() == w.claim.UID():
		w.keep(sight)
	case w.anyNamesake:
		w.keep(sight)
		w.seen = history{}
	default:
		w.gone, w.replaced = true, sight.Exists()
	}
	w.sighting.Note(summarize(sight))
}

// summarize is the claim's state in the log.
func summarize(claim kube.Object) string {
	if !claim.Exists() {
		return "absent"
	}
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
