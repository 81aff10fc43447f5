package claimstate

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
	"settle/pkg/pattern"
)

// The permissions whose lack changes what a diagnosis says.
const (
	readEventsPermission = "list events"
	listPodsPermission   = "list pods"
)

// gatherer reads what may explain a claim. Whatever cannot be read is left out.
type gatherer struct {
	client *kube.Client
	claim  pvc.Claim
	ref    kube.Ref
	facts  pvc.Evidence
}

// Gather reads the evidence about a claim. The events of owner, a DataVolume or the zero Object, are listed with the claim's own.
func Gather(ctx context.Context, client *kube.Client, claim pvc.Claim, owner kube.Object, workerMessage string) pvc.Evidence {
	g := &gatherer{client: client, claim: claim, ref: kube.Claims.In(claim.Namespace).Named(claim.Name), facts: pvc.EvidenceFrom(claim, workerMessage)}
	g.facts.Events = g.events(ctx, claim.JSON, owner)
	if !claim.Exists() {
		return g.facts
	}
	g.facts.ReadClass(ctx, client, claim.Class())
	if name := claim.Spec.VolumeName; name != "" && claim.Pending() {
		volume, read := g.facts.Get(ctx, client, kube.Volumes.In("").Named(name))
		g.facts.VolumeMissing = read && !volume.Exists()
	}
	var workers []kube.Ref
	if cdi.AwaitsFilling(claim) {
		workers = cdi.WorkerPods(claim)
		g.relatedClaims(ctx)
	}
	if cdi.WorkerIsOverQuota(claim) {
		g.podQuotas(ctx)
	}
	g.pods(ctx, workers)
	return g.facts
}

// podQuotas names the quotas that can refuse a pod, since CDI does not pass on which one did.
func (g *gatherer) podQuotas(ctx context.Context) {
	quotas := kube.Resource{API: "api/v1", Plural: "resourcequotas"}
	list, _, err := kube.List(ctx, g.client, kube.Query{Ref: quotas.In(g.ref.Namespace)}, kube.Whole)
	g.facts.Succeeded("list resourcequotas", err)
	for _, quota := range list {
		if slices.ContainsFunc(slices.Collect(maps.Keys(quota.Get("spec.hard").Map())), podResource().MatchString) {
			g.facts.Quotas = append(g.facts.Quotas, quota.Name())
		}
	}
}

var podResource = pattern.Lazy(`(^|[./])(pods|cpu|memory|ephemeral-storage)$`)

func (g *gatherer) events(ctx context.Context, about ...kube.Object) []kube.Event {
	var all []kube.Object
	for _, object := range about {
		if object.Exists() {
			events, _, err := kube.List(ctx, g.client, kube.EventsOf(object), kube.Whole)
			g.facts.Succeeded(readEventsPermission, err)
			all = append(all, events...)
		}
	}
	return kube.SummarizeEvents(all)
}

// relatedClaims reads a clone's source, and the claims and the snapshot that CDI makes for its own use.
func (g *gatherer) relatedClaims(ctx context.Context) {
	if g.claim.Has(cdi.CloneRequest) && cdi.CheckClone(g.claim) == nil {
		source, read := g.facts.Get(ctx, g.client, cdi.SourceOf(g.claim))
		g.facts.SourceMissing = read && !source.Exists()
	}
	if ref, awaited := cdi.TemporarySnapshot(g.claim); awaited {
		snapshot, _ := g.facts.Get(ctx, g.client, ref)
		g.facts.SnapshotError = snapshot.Text("status.error.message")
	}
	if cdi.UsesPopulator(g.claim) {
		g.helperClaim(ctx, "staging", cdi.WorkClaim(g.claim))
	}
	g.helperClaim(ctx, "scratch", cdi.WorkClaim(g.claim)+"-scratch")
}

func (g *gatherer) helperClaim(ctx context.Context, role, name string) {
	claim, read := g.facts.Get(ctx, g.client, g.ref.Named(name))
	if !read {
		return
	}
	helper := pvc.HelperFacts{Name: name, Role: role, Phase: pvc.ClaimOf(claim).Status.Phase}
	if helper.Phase == corev1.ClaimPending {
		helper.Events = pvc.Newest(g.events(ctx, claim))
	}
	g.facts.HelperClaims = append(g.facts.HelperClaims, helper)
}

// pods finds those that mount the claim, and CDI's workers, of which a clone's second may be in another namespace.
func (g *gatherer) pods(ctx context.Context, workers []kube.Ref) {
	queries := []kube.Query{{Ref: kube.Pods.In(g.ref.Namespace)}}
	for _, worker := range workers {
		if worker.Namespace != g.ref.Namespace {
			queries = append(queries, kube.Query{Ref: worker})
		}
	}
	roles := []string{cdi.TargetWorker, cdi.SourceWorker}
	for _, query := range queries {
		pods, _, err := kube.List(ctx, g.client, query, kube.Decode[pvc.Pod])
		for _, pod := range pods {
			if at := slices.Index(workers, query.Named(pod.Name)); at >= 0 {
				g.addPod(ctx, pod, roles[at])
			} else if pod.Mounts(g.ref.Name) {
				g.addPod(ctx, pod, "")
			}
		}
		g.facts.Succeeded(listPodsPermission, err)
	}
}

// addPod takes the role "" for a pod that is not CDI's.
func (g *gatherer) addPod(ctx context.Context, pod *pvc.Pod, role string) {
	refusal := lists.First(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
	facts := pvc.PodFacts{Name: pod.Name, Phase: pod.Status.Phase, Node: pod.Spec.NodeName, Unschedulable: refusal.Message, Role: role}
	if role != "" && facts.Phase == corev1.PodPending {
		facts.Events = pvc.Newest(g.events(ctx, kube.ObjectOf(pod)))
	}
	g.facts.Pods = append(g.facts.Pods, facts)
}

// BindsLate reports a claim that stays Pending until a pod uses it, as far as its class may be read.
func BindsLate(ctx context.Context, client *kube.Client, claim pvc.Claim) bool {
	if !claim.Exists() || !claim.Pending() || AboutToBind(claim) {
		return false
	}
	class, _ := pvc.ReadClass(ctx, client, claim.Class())
	return class.WaitsForConsumer()
}
