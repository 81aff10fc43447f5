package why

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// Owner is how a kind owns pods. The zero Owner has none.
type Owner int

// The ways to own pods.
const (
	// Itself is a pod.
	Itself Owner = iota + 1
	// Directly is their controller.
	Directly
	// ThroughReplicaSets is the controller of their controllers.
	ThroughReplicaSets
)

// Family is the ReplicaSets and pods that an object's selector matches. Those of another owner never explain it.
type Family struct {
	uid     string
	owner   Owner
	query   kube.Query
	sets    map[string]replicaSet
	members map[string]*pod
	// unlisted is how many of Follow's queries have had no answer.
	unlisted int
}

type replicaSet struct {
	ReplicaSetFacts
	controller string
}

// FamilyOf knows of no pod until Follow or read has brought them.
func FamilyOf(object kube.Object, owner Owner) *Family {
	f := &Family{uid: object.UID(), owner: owner, sets: map[string]replicaSet{}, members: map[string]*pod{}}
	if owner != Directly && owner != ThroughReplicaSets {
		return f
	}
	written := object.Part("spec.selector")
	selector := kube.Decode[metav1.LabelSelector](written)
	if object.Text("kind") == "ReplicationController" {
		selector.MatchLabels = *kube.Decode[map[string]string](written)
	}
	f.query.Namespace = object.Text("metadata.namespace")
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		f.query.Labels = parsed.String()
	}
	return f
}

// IsOf reports whether this is the object's family.
func (f *Family) IsOf(object kube.Object) bool { return f != nil && f.uid == object.UID() }

// sources calls follow with each query that the family needs, and with what takes its news.
func (f *Family) sources(follow func(kube.Query, func(kube.Update))) {
	query := f.query
	if f.owner == ThroughReplicaSets {
		query.Resource = kube.Resource{API: "apis/apps/v1", Plural: "replicasets"}
		follow(query, func(update kube.Update) { apply(f.sets, update, replicaSetOf) })
	}
	if f.owner == ThroughReplicaSets || f.owner == Directly {
		query.Resource = kube.Pods
		follow(query, func(update kube.Update) { apply(f.members, update, podOf) })
	}
}

func apply[V any](known map[string]V, update kube.Update, reduce func(kube.Object) V) {
	if update.Kind == kube.Listed {
		clear(known)
	}
	for _, object := range watch.Objects(update) {
		if update.Kind == kube.Deleted {
			delete(known, object.UID())
		} else {
			known[object.UID()] = reduce(object)
		}
	}
}

// Follow keeps the family up to date until ctx ends, as far as the user may.
func (f *Family) Follow(ctx context.Context, loop *watch.Loop) {
	f.sources(func(query kube.Query, handle func(kube.Update)) {
		f.unlisted++
		listed := sync.OnceFunc(func() { f.unlisted-- })
		loop.WatchOptional(ctx, query, func(update kube.Update) {
			handle(update)
			listed()
		})
	})
}

func controllerOf(object kube.Object) string {
	return object.Text("metadata.ownerReferences.#(controller==true).uid")
}

func replicaSetOf(object kube.Object) replicaSet {
	return replicaSet{controller: controllerOf(object), ReplicaSetFacts: ReplicaSetFacts{
		Name: object.Name(), Revision: object.Annotation("deployment.kubernetes.io/revision").Int(),
		Replicas: object.Get("spec.replicas").Int(), Ready: object.Get("status.readyReplicas").Int(),
		Failure: judge.ConditionOf(object, "ReplicaFailure").Get("message").Str,
	}}
}

// ownSets lists the object's ReplicaSets, the newest first. It adopts any that has no controller.
func (f *Family) ownSets() (own []ReplicaSetFacts) {
	for set := range maps.Values(f.sets) {
		if f.claims(set) {
			own = append(own, set.ReplicaSetFacts)
		}
	}
	slices.SortFunc(own, func(a, b ReplicaSetFacts) int {
		return cmp.Or(cmp.Compare(b.Revision, a.Revision), cmp.Compare(b.Replicas, a.Replicas), cmp.Compare(a.Name, b.Name))
	})
	return own
}

func (f *Family) claims(set replicaSet) bool { return set.controller == f.uid || set.controller == "" }

// ownPods lists the object's pods, the one that explains it best first. If none is known to be its own, they are
// those that may be, as for a user who may not list ReplicaSets.
func (f *Family) ownPods(object kube.Object) (own []*pod) {
	if f.owner == Itself {
		itself := podOf(object)
		itself.Current = true
		return []*pod{itself}
	}
	sets := f.ownSets()
	var presumed []*pod
	for member := range maps.Values(f.members) {
		member.presumed = false
		switch set, inSet := f.sets[member.controller]; {
		case inSet && f.claims(set):
			member.Current = set.Name == sets[0].Name
		case member.controller == f.uid:
			member.Current = member.isOfRevision(object)
		case member.controller == "", f.owner == ThroughReplicaSets && !inSet && member.deployment == object.Name():
			member.Current, member.presumed = true, true
			presumed = append(presumed, member)
			continue
		default:
			continue
		}
		own = append(own, member)
	}
	if len(own) == 0 {
		own = presumed
	}
	slices.SortFunc(own, func(a, b *pod) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.created, a.created), cmp.Compare(a.Name, b.Name))
	})
	return own
}

// Trouble is what the pods and ReplicaSets show, without their events and logs. It is the zero Verdict if that is nothing,
// and Failed if waiting cannot help. stuck says that no pod is on its way, or that the kubelet backs off, for minutes at a time.
func (f *Family) Trouble(object kube.Object) (trouble wait.Verdict, stuck bool) {
	pods := f.ownPods(object)
	if len(pods) > 0 && pods[0].Current && pods[0].invalidImage != "" && !pods[0].leaving && !scalesDown(object) {
		// The template decides, since the watch of the pods may lag behind a repair.
		spec, image := object.Get("spec.template.spec"), pods[0].invalidImage
		if judge.HasImage(spec.Get("containers"), image) || judge.HasImage(spec.Get("initContainers"), image) {
			return wait.Never("invalid_image", "%s", f.about(pods[0]).Message), true
		}
	}
	trouble = f.trouble(pods, f.refusal(object))
	backsOff := (trouble.Cause == crashLoop || trouble.Cause == pullFailed) && pods[0].Current
	return trouble, f.unlisted == 0 && (backsOff || trouble.Cause == "" && len(pods) == 0)
}

// trouble puts the pods that the controller could not make before those that are only slow, or of an earlier revision.
func (f *Family) trouble(pods []*pod, refusal wait.Verdict) wait.Verdict {
	if len(pods) == 0 || refusal.Cause != "" && (!pods[0].Current || pods[0].presumed || pods[0].problem.Cause == judge.NotReady) {
		return refusal
	}
	return cmp.Or(f.about(pods[0]), refusal)
}

// about words a pod's problem for its owner's message.
func (f *Family) about(member *pod) wait.Verdict {
	problem := member.problem
	switch {
	case problem.Cause == "", f.owner == Itself:
	case member.Current:
		problem.Message = "in the pod " + member.Name + ", " + problem.Message
	default:
		problem.Message = "in the pod " + member.Name + " of an earlier revision, " + problem.Message
	}
	return problem
}

// refusal is why the controller cannot make pods, as far as a condition says.
func (f *Family) refusal(object kube.Object) wait.Verdict {
	if sets := f.ownSets(); len(sets) > 0 && sets[0].Failure != "" {
		return refused(sets[0].Failure)
	}
	return refused(judge.ConditionOf(object, "ReplicaFailure").Get("message").Str)
}

// scalesDown reports that the pod which cannot start may be one that is about to go.
func scalesDown(object kube.Object) bool {
	wanted := object.Get("spec.replicas")
	surplus := wanted.Exists() && (wanted.Int() == 0 || object.Get("status.updatedReplicas").Int() > wanted.Int())
	return surplus || wanted.Exists() && judge.Unobserved(object).Cause != ""
}
