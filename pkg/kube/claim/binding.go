package claim

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"settle/pkg/internal/jsontree"
	"settle/pkg/internal/watch"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/readiness"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// binderGrace is how long the binder gets to use a reserved volume when we may not look for one. It takes about 0.1 s.
const binderGrace = time.Second

// mustAskToBind reports whether a task that gives a source, and waits, could otherwise end with an empty disk.
// KubeVirt would start a VM on that, since no DataVolume owns the claim.
func (j *job) mustAskToBind(ctx context.Context, wanted tree, observed storage.Claim) bool {
	_, chosen := jsontree.Branch(wanted, "metadata", "annotations")[cdi.ImmediateBinding]
	switch {
	case chosen || !j.options.Wait || cdi.WorkOf(claimFrom(jsontree.WithoutNulls(wanted))) == cdi.NoWork:
		return false
	case !observed.Exists():
		return true
	case !observed.Pending() || !cdi.AwaitsFilling(observed) || readiness.AboutToBind(observed):
		return false
	}
	// An existing claim is spared the write if its class is known to bind at once.
	class, _ := storage.ReadClass(ctx, j.client, observed.Class())
	return class == nil || storage.ValueOf(class.VolumeBindingMode) == storagev1.VolumeBindingWaitForFirstConsumer
}

// probeBinding finds out, once for each class that the claim has, whether it stays Pending until a pod uses it.
// A claim with no class can be given the default one during the wait.
func (w *waiter) probeBinding(ctx context.Context) {
	claim := w.claim
	if !claim.Pending() || readiness.AboutToBind(claim) || claim.Class() == w.probedClass {
		return
	}
	w.probedClass = claim.Class()
	w.run.Go(func() {
		if w.waitsForConsumer(ctx, claim) {
			w.Loop.Post(ctx, func() { w.seen.WaitsForConsumer = true })
		}
	})
}

// waitsForConsumer asks the class and the volumes, and where they may not be read, the binder's events.
func (j *job) waitsForConsumer(ctx context.Context, claim storage.Claim) bool {
	var class *storagev1.StorageClass
	_ = wait.Retry(ctx, wait.Transient, func() (err error) {
		class, err = storage.ReadClass(ctx, j.client, claim.Class())
		return err
	})
	if class == nil {
		// The events also tell of a class that is made during the wait.
		return j.binderDefers(ctx, claim)
	}
	if storage.ValueOf(class.VolumeBindingMode) != storagev1.VolumeBindingWaitForFirstConsumer {
		return false
	}
	reserved := false
	err := wait.Retry(ctx, wait.Transient, func() error {
		_, err := j.client.Each(ctx, kube.Query{Ref: kube.Volumes.In("")}, func(volume kube.Object) {
			// A cluster may have thousands, so only those that mention the claim are decoded.
			if strings.Contains(volume.Raw, `"`+claim.Name+`"`) && reservedFor(claim, kube.Decode[corev1.PersistentVolume](volume)) {
				reserved = true
			}
		})
		return err
	})
	if err == nil {
		return !reserved
	}
	// Volumes may not be listed. If the binder has not used a reserved one after a moment, there is none.
	brief, cancel := context.WithTimeout(ctx, binderGrace)
	defer cancel()
	if !j.binderDefers(brief, claim) {
		<-brief.Done()
	}
	return ctx.Err() == nil
}

// binderDefers watches for the binder's word that it waits for a pod, which it gives only when no volume is reserved.
// One read straight after the create would often be too early.
func (j *job) binderDefers(ctx context.Context, claim storage.Claim) (defers bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defersBinding := func(event kube.Object) bool {
		reason := kube.Decode[corev1.Event](event).Reason
		return reason == "WaitForFirstConsumer" || reason == "WaitForPodScheduled"
	}
	// If events may not be read either, the time-out's diagnosis finds that out again and reports it.
	_ = j.client.Follow(ctx, kube.EventsOf(claim.JSON), "", func(update kube.Update) {
		if slices.ContainsFunc(watch.Objects(update), defersBinding) {
			defers = true
			cancel()
		}
	})
	return defers
}

// reservedFor reports whether the binder will give this volume to the claim.
func reservedFor(claim storage.Claim, volume *corev1.PersistentVolume) bool {
	holder := storage.ValueOf(volume.Spec.ClaimRef)
	namesClaim := holder.Name == claim.Name && holder.Namespace == claim.Namespace && (holder.UID == "" || holder.UID == claim.UID)
	fits := storage.AmountIn(volume.Spec.Capacity).Bytes >= claim.Request().Bytes &&
		storage.ValueOf(volume.Spec.VolumeMode) == storage.ValueOf(claim.Spec.VolumeMode)
	return namesClaim && fits && volume.DeletionTimestamp == nil
}
