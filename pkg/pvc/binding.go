package pvc

import (
	"context"
	"slices"
	"time"

	"settle/pkg/kube"
	"settle/pkg/wait"
)

// binderGrace is how long the binder gets to use a reserved volume when we may not look for one. It takes about 0.1 s.
const binderGrace = time.Second

// probeBinding finds out, once for each class that the claim has, whether it stays Pending until a pod uses it.
// A claim with no class can be given the default one during the wait.
func (w *waiter) probeBinding(ctx context.Context) {
	claim := w.claim
	if phaseOf(claim) != "Pending" || aboutToBind(claim) || classOf(claim) == w.probedClass {
		return
	}
	w.probedClass = classOf(claim)
	w.run.Go(func() {
		if w.waitsForConsumer(ctx, claim) {
			w.post(ctx, func() { w.seen.waitsForConsumer = true })
		}
	})
}

// waitsForConsumer asks the class and the volumes, and where they may not be read, the binder's events.
func (j *job) waitsForConsumer(ctx context.Context, claim kube.Object) bool {
	var class kube.Object
	_ = wait.Retry(ctx, wait.Transient, func() (err error) {
		class, err = j.readClass(ctx, classOf(claim))
		return err
	})
	if !class.Exists() {
		// The events also tell of a class that is made during the wait.
		return j.binderDefers(ctx, claim)
	}
	if class.Text("volumeBindingMode") != "WaitForFirstConsumer" {
		return false
	}
	reserved := false
	err := wait.Retry(ctx, wait.Transient, func() error {
		_, err := j.client.Each(ctx, kube.Query{Ref: kube.Volumes.In("")}, func(volume kube.Object) {
			reserved = reserved || reservedFor(claim, volume)
		})
		return err
	})
	if err == nil {
		return !reserved
	}
	brief, cancel := context.WithTimeout(ctx, binderGrace)
	defer cancel()
	if !j.binderDefers(brief, claim) {
		<-brief.Done()
	}
	return ctx.Err() == nil
}

// binderDefers watches for the binder's word that it waits for a pod, which it gives only when no volume is reserved.
// One read straight after the create would often be too early.
func (j *job) binderDefers(ctx context.Context, claim kube.Object) (defers bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	says := func(event kube.Object) bool {
		return event.Text("reason") == "WaitForFirstConsumer" || event.Text("reason") == "WaitForPodScheduled"
	}
	// If events may not be read either, the time-out's diagnosis finds that out again and reports it.
	_ = j.client.Follow(ctx, kube.EventsOf(claim), "", func(update kube.Update) {
		if slices.ContainsFunc(objectsOf(update), says) {
			defers = true
			cancel()
		}
	})
	return defers
}
