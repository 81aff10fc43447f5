package pvc

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// gatherer reads what may explain a claim. Whatever cannot be read is left out.
type gatherer struct {
	*job
	facts evidence
}

func (j *job) gather(ctx context.Context, seen history) evidence {
	g := &gatherer{job: j, facts: evidenceFrom(j.claim, seen)}
	if !j.claim.Exists() {
		return g.facts
	}
	g.facts.Events = g.events(ctx, j.claim)
	if class, err := j.readClass(ctx, classOf(j.claim)); g.succeeded(readClassPermission, err) {
		g.facts.StorageClass = classFacts{classOf(j.claim), new(class.Exists()), class.Text("provisioner"), class.Text("volumeBindingMode")}
	}
	if name := j.claim.Text("spec.volumeName"); name != "" && phaseOf(j.claim) == "Pending" {
		volume, err := j.client.Get(ctx, kube.Volumes.In("").Named(name))
		g.facts.volumeMissing = g.succeeded("get persistentvolumes", err) && !volume.Exists()
	}
	var workers []kube.Ref
	if awaitsFilling(j.claim) {
		workers = workerPods(j.claim)
		g.relatedClaims(ctx)
	}
	g.pods(ctx, workers)
	return g.facts
}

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
	if g.claim.Annotation(cloneRequest).Exists() && checkClone(g.claim) == nil {
		source, err := g.client.Get(ctx, sourceOf(g.claim))
		g.facts.sourceMissing = g.succeeded("get persistentvolumeclaims", err) && !source.Exists()
	}
	if populatorWork(g.claim) != noWork {
		g.helperClaim(ctx, "staging", workClaim(g.claim))
	}
	g.helperClaim(ctx, "scratch", workClaim(g.claim)+"-scratch")
}

func (g *gatherer) helperClaim(ctx context.Context, role, name string) {
	claim, err := g.client.Get(ctx, g.ref.Named(name))
	if !g.succeeded("get persistentvolumeclaims", err) {
		return
	}
	helper := helperFacts{Name: name, Role: role, Phase: claim.Text("status.phase")}
	if helper.Phase == "Pending" {
		helper.Events = newest(g.events(ctx, claim))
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
	roles := []string{targetWorker, sourceWorker}
	for _, query := range queries {
		_, err := g.client.Each(ctx, query, func(pod kube.Object) {
			if at := slices.Index(workers, query.Named(pod.Name())); at >= 0 {
				g.addPod(ctx, pod, roles[at])
			} else if mounts(pod, g.ref.Name) {
				g.addPod(ctx, pod, "")
			}
		})
		g.succeeded("list pods", err)
	}
}

func (g *gatherer) addPod(ctx context.Context, pod kube.Object, role string) {
	facts := podFacts{
		Name: pod.Name(), Phase: pod.Text("status.phase"), Node: pod.Text("spec.nodeName"), Role: role,
		Unschedulable: pod.Text(`status.conditions.#(reason=="Unschedulable").message`),
	}
	if role != "" && facts.Phase == "Pending" {
		facts.Events = newest(g.events(ctx, pod))
	}
	g.facts.Pods = append(g.facts.Pods, facts)
}

// mounts also knows an ephemeral volume's claim, which is named after the pod and the volume.
func mounts(pod kube.Object, claim string) bool {
	return slices.ContainsFunc(pod.Get("spec.volumes").Array(), func(volume gjson.Result) bool {
		return volume.Get("persistentVolumeClaim.claimName").String() == claim ||
			volume.Get("ephemeral").Exists() && pod.Name()+"-"+volume.Get("name").String() == claim
	})
}
