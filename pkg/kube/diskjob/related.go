package diskjob

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/web"
)

// WatchWorkers follows CDI's pods when the claim had restarts before this wait, since only a pod knows whether they are its own.
// If pods may not be read, the crashes that this wait sees still count.
func (w *Wait) WatchWorkers(ctx context.Context, claim pvc.Claim) {
	if !cdi.AwaitsFilling(claim) || !w.History.CDI.HasEarlierRestarts() {
		return
	}
	for _, pod := range cdi.WorkerPods(claim) {
		w.WatchOnce(ctx, claim, kube.Query{Ref: pod}, func(update kube.Update) { w.History.CDI.NotePod(pod, watch.Current(update)) })
	}
}

// WatchCloneEvents follows the events of an unfinished clone, in which CDI may refuse it.
func (w *Wait) WatchCloneEvents(ctx context.Context, claim pvc.Claim) {
	if cdi.WorkOf(claim) != cdi.Clone || !cdi.AwaitsFilling(claim) {
		return
	}
	w.WatchOnce(ctx, claim, kube.EventsOf(claim.JSON), func(update kube.Update) {
		// An earlier refusal is over once a worker has started, and growing the claim may have answered it.
		outdated := update.Kind == kube.Listed && (cdi.WorkerStarted(claim) || w.History.Resizing)
		if outdated || update.Kind == kube.Deleted {
			return
		}
		for _, event := range watch.Objects(update) {
			w.History.CDI.NoteEvent(kube.Decode[corev1.Event](event))
		}
	})
}

// relatedWatch is something that is watched on behalf of the claim with that UID.
type relatedWatch struct {
	ref      kube.Ref
	claimUID types.UID
}

// WatchOnce starts a watch on behalf of a claim, unless this wait has it already.
// A refusal ends only this watch: the diagnosis names the permissions that are missing.
func (w *Wait) WatchOnce(ctx context.Context, claim pvc.Claim, query kube.Query, handle func(kube.Update)) (started bool) {
	key := relatedWatch{query.Ref, claim.UID}
	if slices.Contains(w.watching, key) {
		return false
	}
	w.watching = append(w.watching, key)
	w.Loop.WatchOptional(ctx, query, handle)
	return true
}

// binderGrace is how long the binder gets to use a reserved volume when we may not look for one. It takes about 0.1 s.
const binderGrace = time.Second

// ProbeBinding finds out, once for each class that the claim has, whether it stays Pending until a pod uses it.
// A claim with no class can be given the default one during the wait.
func (w *Wait) ProbeBinding(ctx context.Context, claim pvc.Claim) {
	if !claim.Pending() || claimstate.AboutToBind(claim) || claim.Class() == w.probedClass {
		return
	}
	w.probedClass = claim.Class()
	w.Job.Run.Go(func() {
		if w.waitsForConsumer(ctx, claim) {
			w.Loop.Post(ctx, func() { w.History.WaitsForConsumer = true })
		}
	})
}

// waitsForConsumer asks the class and the volumes, and where they may not be read, the binder's events.
func (w *Wait) waitsForConsumer(ctx context.Context, claim pvc.Claim) bool {
	var class pvc.ClassFacts
	_ = web.Retry(ctx, web.Transient, func() (err error) {
		class, err = pvc.ReadClass(ctx, w.Job.Client, claim.Class())
		return err
	})
	if !class.Found() {
		// The events also tell of a class that is made during the wait.
		return w.binderDefers(ctx, claim)
	}
	if !class.WaitsForConsumer() {
		return false
	}
	var reserved []bool
	err := web.Retry(ctx, web.Transient, func() (err error) {
		reserved, _, err = kube.List(ctx, w.Job.Client, kube.Query{Ref: kube.Volumes.In("")}, func(volume kube.Object) bool {
			// A cluster may have thousands, so only those that mention the claim are decoded.
			return strings.Contains(volume.Raw, `"`+claim.Name+`"`) && reservedFor(claim, volume)
		})
		return err
	})
	if err == nil {
		return !slices.Contains(reserved, true)
	}
	// Volumes may not be listed. If the binder has not used a reserved one after a moment, there is none.
	brief, cancel := context.WithTimeout(ctx, binderGrace)
	defer cancel()
	if !w.binderDefers(brief, claim) {
		<-brief.Done()
	}
	return ctx.Err() == nil
}

// binderDefers watches for the binder's word that it waits for a pod, which it gives only when no volume is reserved.
// One read straight after the create would often be too early.
func (w *Wait) binderDefers(ctx context.Context, claim pvc.Claim) (defers bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defersBinding := func(event kube.Object) bool {
		reason := kube.Decode[corev1.Event](event).Reason
		return reason == "WaitForFirstConsumer" || reason == "WaitForPodScheduled"
	}
	// If events may not be read either, the time-out's diagnosis finds that out again and reports it.
	_ = w.Job.follower().Follow(ctx, kube.EventsOf(claim.JSON), "", func(update kube.Update) {
		if slices.ContainsFunc(watch.Objects(update), defersBinding) {
			defers = true
			cancel()
		}
	})
	return defers
}

// reservedFor reports whether the binder will give this volume to the claim.
func reservedFor(claim pvc.Claim, object kube.Object) bool {
	volume := kube.Decode[struct {
		Holder   corev1.ObjectReference      `json:"claimRef"`
		Capacity pvc.Resources               `json:"capacity"`
		Mode     corev1.PersistentVolumeMode `json:"volumeMode"`
	}](object.Part("spec"))
	holder := volume.Holder
	namesClaim := holder.Name == claim.Name && holder.Namespace == claim.Namespace && (holder.UID == "" || holder.UID == claim.UID)
	fits := volume.Capacity.Storage.Bytes >= claim.Request().Bytes && volume.Mode == claim.Spec.VolumeMode
	return namesClaim && fits && !object.Terminating()
}
