package osds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// mostProbes bounds the questions that are asked claim by claim or OSD by OSD.
const mostProbes = 6

// giveUp ends a wait that broke, timed out or was cancelled. A read that fails here only costs detail.
func (w *waiter) giveUp(ctx context.Context, timedOut bool) error {
	look, cancel := wait.Cleanup(ctx)
	defer cancel()
	look, stop := wait.WithDeadline(look, lastLookLimit)
	defer stop()
	if w.outdated {
		w.outage = w.have.read(look, w.site)
	}
	if w.broken != nil {
		return w.broken
	}
	if !timedOut {
		return w.fail("cancelled", "the operator %s", w.cluster.Reconcile())
	}
	prefix := fmt.Sprintf("timed out after %d s", w.options.WaitTimeout)
	if w.outage != nil {
		return w.fail("api_unreachable", "%s, and the API server cannot be read: %v", prefix, w.outage)
	}
	w.stuck = w.investigate(look)
	cause, story := w.explain()
	if failures := w.failures(); len(failures) > 0 {
		story += ". The last failure was: " + summarize(failures)
	}
	return w.fail(cause, "%s: %s", prefix, story)
}

func (w *waiter) explain() (cause, story string) {
	reconcile := w.cluster.Reconcile()
	switch {
	// A condition that has not changed since the patch belongs to an older generation.
	case reconcile.State == rook.NotObserved, w.patched && !w.stirred && reconcile.State != rook.Ready:
		return causeNotObserved, fmt.Sprintf("the operator has not taken up generation %d; check that it runs, and read its log", reconcile.Generation)
	case reconcile.State == rook.Failed:
		return causeFailed, "the operator had failed before this run, and has not tried again"
	case len(w.stuck) == 0:
		return causeBusy, "the operator " + reconcile.String() + "; its log says more"
	}
	messages := make([]string, len(w.stuck))
	for i, entry := range w.stuck {
		messages[i] = strings.TrimSuffix(entry.Message, ".")
	}
	return w.stuck[0].Cause, phrase.Abridge(messages, "; ", 5)
}

// investigate lists what is stuck, with the likeliest root first.
func (w *waiter) investigate(ctx context.Context) []Pending {
	pending := w.outstanding()
	w.explainClaims(ctx, pending)
	pending = slices.Concat(pending, w.stuckPods(ctx, pending), w.refusals(ctx))
	// Ceph's refusals are not in this list, so they come first.
	order := []string{causeClaimPending, causePodPending, causeNoReport, causeNotReady, causeNoOSD}
	slices.SortStableFunc(pending, func(a, b Pending) int { return cmp.Compare(slices.Index(order, a.Cause), slices.Index(order, b.Cause)) })
	return pending
}

// explainClaims adds the last event to the first few claims that are Pending.
func (w *waiter) explainClaims(ctx context.Context, pending []Pending) {
	probes := 0
	for i, entry := range pending {
		if entry.Cause != causeClaimPending || probes == mostProbes {
			continue
		}
		probes++
		claim := w.have.claims[slices.IndexFunc(w.have.claims, func(claim rook.Claim) bool { return claim.Name == entry.Target })]
		list, _ := w.site.Kube.List(ctx, kube.Query{Ref: kube.Events.In(w.site.Ref.Namespace), Fields: map[string]string{"involvedObject.uid": claim.UID}})
		if events := kube.SummarizeEvents(list.Items); len(events) > 0 {
			pending[i].Message += ": " + events[len(events)-1].Message
		}
	}
}

// stuckPods lists the Pending pods of what is pending, and adds the trouble of other pods to their entries.
func (w *waiter) stuckPods(ctx context.Context, pending []Pending) (stuck []Pending) {
	if len(pending) == 0 {
		return nil
	}
	pods, _ := w.site.Pods(ctx, "app in (rook-ceph-osd,rook-ceph-osd-prepare)")
	for _, pod := range pods {
		target, cause := ceph.Name(pod.OSD), causeNotReady
		if strings.HasPrefix(pod.Name, "rook-ceph-osd-prepare-") {
			target, cause = pod.Serves, causeNoReport
		}
		at := slices.IndexFunc(pending, func(entry Pending) bool { return entry.Target == target && entry.Cause == cause })
		switch trouble := "pod " + pod.Name + " " + pod.Trouble; {
		case at < 0 || !pod.Live || pod.Ready:
		case pod.Pending:
			stuck = append(stuck, Pending{Target: pod.Name, Cause: causePodPending, Message: trouble})
		default:
			pending[at].Message += ": " + trouble
		}
	}
	return stuck
}

// refusals asks Ceph what the operator asks before it updates an OSD. The operator tells only its log of a no.
func (w *waiter) refusals(ctx context.Context) (refused []Pending) {
	queue := w.updateQueue()
	if len(queue) == 0 {
		return nil
	}
	link, err := w.reach()
	if err != nil {
		return nil
	}
	osdMap, err := link.ReadMap(ctx)
	if err != nil {
		return nil
	}
	note := func(target string, blocker *rook.Blocker, err error) {
		if ceph.ManagerSilent(err) {
			blocker, _ = new(rook.Outages).Ride(err)
		}
		if blocker != nil {
			refused = append(refused, Pending{target, blocker.Cause, "the operator holds back an update, since " + blocker.Message, blocker.Pools})
		}
	}
	if w.cluster.Get("spec.upgradeOSDRequiresHealthyPGs").Bool() {
		blocker, err := link.PGBlocker(ctx, w.cluster, osdMap)
		note(w.cluster.Name(), blocker, err)
	}
	if len(w.have.osds) < 3 || w.cluster.Get("spec.continueUpgradeAfterChecksEvenIfNotHealthy").Bool() {
		return refused
	}
	for _, id := range queue[:min(len(queue), mostProbes)] {
		blocker, err := link.StopBlocker(ctx, osdMap, []int{id})
		if note(ceph.Name(id), blocker, err); err != nil {
			break
		}
	}
	return refused
}

// updateQueue lists the OSDs that the operator may still have to get past, those with an older image first.
func (w *waiter) updateQueue() []int {
	reconcile := w.cluster.Reconcile()
	if reconcile.State != rook.Progressing || !strings.Contains(reconcile.Message, "OSD") || w.cluster.Get("spec.skipUpgradeChecks").Bool() {
		return nil
	}
	var older, others []int
	image := w.cluster.Text("spec.cephVersion.image")
	for _, osd := range w.have.osds {
		switch template, old := w.templates[osd.UID]; {
		case !old || template != osd.Template || w.processed[osd.ID]:
		case osd.Image != image:
			older = append(older, osd.ID)
		default:
			others = append(others, osd.ID)
		}
	}
	return append(older, others...)
}
