package claimstate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/web"
)

// binderGrace is how long the binder gets to use a reserved volume when we may not look for one. It takes about 0.1 s.
const binderGrace = time.Second

// BindsLate reports a claim that stays Pending until a pod uses it, as far as its class may be read.
func BindsLate(ctx context.Context, client *kube.Client, claim pvc.Claim) bool {
	if !claim.Exists() || !claim.Pending() || AboutToBind(claim) {
		return false
	}
	class, _ := pvc.ReadClass(ctx, client, claim.Class())
	return pvc.WaitsForConsumer(class)
}

// SourceAwaitsConsumer is why such a claim cannot be cloned.
func SourceAwaitsConsumer(source kube.Ref) error {
	return fmt.Errorf("the source %s itself awaits a consumer, and a clone is none, so both would stay empty. "+
		"To have CDI fill the source now, give immediate_binding: true in its own task", source)
}

// ProbeBinding finds out, once for each class that the claim has, whether it stays Pending until a pod uses it.
// A claim with no class can be given the default one during the wait.
func (w *Wait) ProbeBinding(ctx context.Context, claim pvc.Claim, seen *History) {
	if !claim.Pending() || AboutToBind(claim) || claim.Class() == w.probedClass {
		return
	}
	w.probedClass = claim.Class()
	w.Run.Go(func() {
		if w.waitsForConsumer(ctx, claim) {
			w.Loop.Post(ctx, func() { seen.WaitsForConsumer = true })
		}
	})
}

// waitsForConsumer asks the class and the volumes, and where they may not be read, the binder's events.
func (w *Wait) waitsForConsumer(ctx context.Context, claim pvc.Claim) bool {
	var class *storagev1.StorageClass
	_ = web.Retry(ctx, web.Transient, func() (err error) {
		class, err = pvc.ReadClass(ctx, w.Client, claim.Class())
		return err
	})
	if class == nil {
		// The events also tell of a class that is made during the wait.
		return w.binderDefers(ctx, claim)
	}
	if !pvc.WaitsForConsumer(class) {
		return false
	}
	var reserved []bool
	err := web.Retry(ctx, web.Transient, func() (err error) {
		reserved, _, err = kube.List(ctx, w.Client, kube.Query{Ref: kube.Volumes.In("")}, func(volume kube.Object) bool {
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
	_ = w.Client.Follow(ctx, kube.EventsOf(claim.JSON), "", func(update kube.Update) {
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
