package claim

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/storage"
)

// The permissions whose lack changes what a diagnosis says.
const (
	readClassPermission  = "get storageclasses"
	readEventsPermission = "list events"
	listPodsPermission   = "list pods"
)

// gatherer reads what may explain a claim. Whatever cannot be read is left out.
type gatherer struct {
	*job
	facts storage.Evidence
}

func (j *job) gather(ctx context.Context, seen history) storage.Evidence {
	g := &gatherer{job: j, facts: storage.EvidenceFrom(j.claim, seen.cdi.WorkerMessage)}
	if !j.claim.Exists() {
		return g.facts
	}
	g.facts.Events = g.events(ctx, j.claim.JSON)
	class, err := j.readClass(ctx, j.claim.Class())
	if g.succeeded(readClassPermission, err) {
		g.facts.StorageClass = classFacts(j.claim.Class(), class)
	}
	if name := j.claim.Spec.VolumeName; name != "" && j.claim.Pending() {
		volume, err := j.client.Get(ctx, kube.Volumes.In("").Named(name))
		g.facts.VolumeMissing = g.succeeded("get persistentvolumes", err) && !volume.Exists()
	}
	var workers []kube.Ref
	if cdi.AwaitsFilling(j.claim) {
		workers = cdi.WorkerPods(j.claim)
		g.relatedClaims(ctx)
	}
	g.pods(ctx, workers)
	return g.facts
}

// succeeded also notes the permission, if a refusal is why a read failed.
func (g *gatherer) succeeded(permission string, err error) bool {
	if kube.IsForbidden(err) && !slices.Contains(g.facts.Forbidden, permission) {
		g.facts.Forbidden = append(g.facts.Forbidden, permission)
	}
	return err == nil
}

func (g *gatherer) events(ctx context.Context, about kube.Object) []kube.Event {
	events, err := g.client.List(ctx, kube.EventsOf(about))
	g.succeeded(readEventsPermission, err)
	return kube.SummarizeEvents(events.Items)
}

// relatedClaims reads a clone's source, and the claims that CDI makes for its own use.
func (g *gatherer) relatedClaims(ctx context.Context) {
	if g.claim.Has(cdi.CloneRequest) && cdi.CheckClone(g.claim) == nil {
		source, err := g.client.Get(ctx, cdi.SourceOf(g.claim))
		g.facts.SourceMissing = g.succeeded("get persistentvolumeclaims", err) && !source.Exists()
	}
	if cdi.UsesPopulator(g.claim) {
		g.helperClaim(ctx, "staging", cdi.WorkClaim(g.claim))
	}
	g.helperClaim(ctx, "scratch", cdi.WorkClaim(g.claim)+"-scratch")
}

func (g *gatherer) helperClaim(ctx context.Context, role, name string) {
	claim, err := g.client.Get(ctx, g.ref.Named(name))
	if !g.succeeded("get persistentvolumeclaims", err) {
		return
	}
	helper := storage.HelperFacts{Name: name, Role: role, Phase: storage.ClaimOf(claim).Status.Phase}
	if helper.Phase == corev1.ClaimPending {
		helper.Events = storage.Newest(g.events(ctx, claim))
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
		_, err := g.client.Each(ctx, query, func(object kube.Object) {
			pod := kube.Decode[corev1.Pod](object)
			if at := slices.Index(workers, query.Named(pod.Name)); at >= 0 {
				g.addWorker(ctx, object, podFacts(pod, roles[at]))
			} else if mounts(pod, g.ref.Name) {
				g.facts.Pods = append(g.facts.Pods, podFacts(pod, ""))
			}
		})
		g.succeeded(listPodsPermission, err)
	}
}

func (g *gatherer) addWorker(ctx context.Context, pod kube.Object, facts storage.PodFacts) {
	if facts.Phase == corev1.PodPending {
		facts.Events = storage.Newest(g.events(ctx, pod))
	}
	g.facts.Pods = append(g.facts.Pods, facts)
}

func classFacts(name string, class *storagev1.StorageClass) storage.ClassFacts {
	facts := storage.ClassFacts{Name: name, Exists: new(class != nil)}
	if class != nil {
		facts.Provisioner, facts.BindingMode = class.Provisioner, storage.ValueOf(class.VolumeBindingMode)
	}
	return facts
}

func podFacts(pod *corev1.Pod, role string) storage.PodFacts {
	facts := storage.PodFacts{Name: pod.Name, Phase: pod.Status.Phase, Node: pod.Spec.NodeName, Role: role}
	for _, condition := range pod.Status.Conditions {
		if condition.Reason == corev1.PodReasonUnschedulable {
			facts.Unschedulable = condition.Message
			break
		}
	}
	return facts
}

// mounts also knows an ephemeral volume's claim, which is named after the pod and the volume.
func mounts(pod *corev1.Pod, claim string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return storage.ValueOf(volume.PersistentVolumeClaim).ClaimName == claim || volume.Ephemeral != nil && pod.Name+"-"+volume.Name == claim
	})
}
