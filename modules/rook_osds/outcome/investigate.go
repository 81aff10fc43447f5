package outcome

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"settle/modules/rook_osds/inventory"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

// mostProbes bounds the questions that are asked claim by claim or OSD by OSD.
const mostProbes = 6

// investigate lists what is stuck, with the likeliest root first. A read that fails here only costs detail.
// Ceph gets a limit of its own, since each of its answers takes a command in a pod.
func (w *waiter) investigate(ctx, look context.Context) []awaited {
	pending := w.outstanding()
	w.explainClaims(look, pending)
	pods := w.stuckPods(look, pending)
	return rank(append(pending, pods...), w.refusals(ctx))
}

// rank puts Ceph's refusals first, and before them the OSDs that are down, since those are why Ceph refuses.
func rank(pending, refusals []awaited) []awaited {
	const refusal = ""
	order := []string{causeClaimPending, causePodPending, causeNoReport, causeNotReady, causeNoOSD}
	if len(refusals) > 0 {
		order = []string{causeNotReady, refusal, causeClaimPending, causePodPending, causeNoReport, causeNoOSD}
	}
	place := func(entry awaited) int {
		if !slices.Contains(order, entry.Cause) {
			return slices.Index(order, refusal)
		}
		return slices.Index(order, entry.Cause)
	}
	ranked := slices.Concat(pending, refusals)
	slices.SortStableFunc(ranked, func(a, b awaited) int { return cmp.Compare(place(a), place(b)) })
	return ranked
}

// explainClaims adds the last event to the first few claims that are Pending.
func (w *waiter) explainClaims(ctx context.Context, pending []awaited) {
	probes := 0
	for i, entry := range pending {
		if entry.Cause != causeClaimPending || probes == mostProbes {
			continue
		}
		probes++
		claim := lists.First(w.Have.Claims, func(claim rook.Claim) bool { return claim.Name == entry.Target })
		query := kube.Query{Ref: kube.Events.In(w.client.Ref.Namespace), Fields: map[string]string{"involvedObject.uid": claim.UID}}
		list, _, _ := kube.List(ctx, w.client.Kube, query, kube.Whole)
		if events := kube.SummarizeEvents(list); len(events) > 0 {
			pending[i].Message += ": " + events[len(events)-1].Message
		}
	}
}

// stuckPods lists the Pending pods of what is pending, and adds the trouble of other pods to their entries.
// An OSD that the operator is still at keeps its own entry, with its pod's reason.
func (w *waiter) stuckPods(ctx context.Context, pending []awaited) (stuck []awaited) {
	if len(pending) == 0 {
		return nil
	}
	pods, _ := w.client.Pods(ctx, inventory.OSDAndPreparePods)
	for _, pod := range pods {
		target, cause := ceph.Name(pod.OSD), causeNotReady
		if strings.HasPrefix(pod.Name, "rook-ceph-osd-prepare-") {
			target, cause = pod.Serves, causeNoReport
		}
		at := slices.IndexFunc(pending, func(entry awaited) bool { return entry.Target == target && entry.Cause == cause })
		switch trouble := "pod " + pod.Name + " " + pod.Trouble; {
		case at < 0 || !pod.Live || pod.Ready:
		case pod.Pending && (cause == causeNoReport || w.reconcile().State == rook.Ready):
			stuck = append(stuck, awaited{Target: pod.Name, Cause: causePodPending, Message: trouble})
		default:
			pending[at].Message += ": " + trouble
		}
	}
	return stuck
}

// refusals asks Ceph what the operator asks before it updates an OSD. The operator tells only its log of a no.
func (w *waiter) refusals(ctx context.Context) (refused []awaited) {
	queue := w.updateQueue()
	if len(queue) == 0 {
		return nil
	}
	ctx, cancel := clock.WithDeadline(ctx, cephLimit)
	defer cancel()
	cephClient, err := w.reach()
	if err != nil {
		return nil
	}
	osdMap, err := cephClient.ReadMap(ctx)
	if err != nil {
		return nil
	}
	note := func(target string, blocker *rook.Blocker, err error) {
		if ceph.ManagerSilent(err) {
			blocker = &rook.Blocker{Cause: "mgr_unavailable", Message: err.Error()}
		}
		if blocker != nil {
			refused = append(refused, awaited{target, blocker.Cause, "the operator holds back an update, since " + blocker.Message, blocker.Pools})
		}
	}
	if w.Cluster.Get("spec.upgradeOSDRequiresHealthyPGs").Bool() {
		blocker, err := cephClient.PGBlocker(ctx, w.Cluster, osdMap)
		note(w.Cluster.Name(), blocker, err)
	}
	if len(w.Have.OSDs) < 3 || w.Cluster.Get("spec.continueUpgradeAfterChecksEvenIfNotHealthy").Bool() {
		return refused
	}
	for _, id := range queue[:min(len(queue), mostProbes)] {
		blocker, err := cephClient.StopBlocker(ctx, osdMap, []int{id})
		note(ceph.Name(id), blocker, err)
		if err != nil {
			break
		}
	}
	return refused
}

// updateQueue lists the OSDs that the operator may still have to get past, those with an older image first.
func (w *waiter) updateQueue() []int {
	if !w.atOSDs() || w.Cluster.Get("spec.skipUpgradeChecks").Bool() {
		return nil
	}
	var older, others []int
	image := w.Cluster.Text("spec.cephVersion.image")
	for _, osd := range w.Have.OSDs {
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
