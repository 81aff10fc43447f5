package k8sdrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

var daemonSets = kube.Resource{API: "apis/apps/v1", Plural: "daemonsets"}

// pod is what a drain needs to know of one.
type pod struct {
	metav1.ObjectMeta
	finished, hasEmptyDir bool
	// orphaned says that it names a DaemonSet that is gone.
	orphaned bool
}

func podOf(object kube.Object) pod {
	read := kube.Decode[struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}](object)
	read.Metadata.ManagedFields = nil
	phase := corev1.PodPhase(object.Text("status.phase"))
	return pod{
		ObjectMeta:  read.Metadata,
		finished:    phase == corev1.PodSucceeded || phase == corev1.PodFailed,
		hasEmptyDir: object.Get("spec.volumes.#(emptyDir)").Exists(),
	}
}

func (p pod) ref() kube.Ref { return kube.Pods.In(p.Namespace).Named(p.Name) }

func (p pod) String() string { return p.ref().String() }

func byName(a, b pod) int { return cmp.Compare(a.String(), b.String()) }

func namesOf(pods []pod) []string { return lists.Map(pods, pod.String) }

func (p pod) isMirror() bool {
	return metav1.HasAnnotation(p.ObjectMeta, corev1.MirrorPodAnnotationKey)
}

func (p pod) terminating() bool { return p.DeletionTimestamp != nil }

// daemonSet is the owner of that kind, or the zero value.
func (p pod) daemonSet() metav1.OwnerReference {
	return lists.First(p.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" })
}

// hasMoreToDo is false for a pod whose work and data are lost whatever the drain does.
func (p pod) hasMoreToDo() bool { return !p.finished && !p.terminating() }

func (p pod) needsForce() bool {
	return p.hasMoreToDo() && (p.orphaned || metav1.GetControllerOfNoCopy(&p) == nil)
}

func (p pod) losesData() bool { return p.hasMoreToDo() && p.hasEmptyDir }

// needsRequest reports whether an eviction would change the pod. One that is terminating can only be hurried.
func (o deleteOptions) needsRequest(p pod) bool {
	given, left := o.GracePeriod, p.DeletionGracePeriodSeconds
	return !p.terminating() || given != nil && left != nil && *given < *left
}

// survey is the node's selected pods, by what becomes of them.
type survey struct {
	leaving, mirrors, daemons []pod
	// version is the list's resourceVersion.
	version string
}

// podsOnNode has no label selector, since a watch would take a pod that loses its label for one that is gone.
func (j *job) podsOnNode() kube.Query {
	return kube.Query{Ref: kube.Pods.In(""), Fields: map[string]string{"spec.nodeName": j.want.Name}}
}

func (o *options) selects(p pod) bool { return o.selector.Matches(labels.Set(p.Labels)) }

// survey fails with lackingOptions if a pod forbids the drain.
func (j *job) survey(ctx context.Context) (survey, error) {
	pods, version, err := kube.List(ctx, j.Client, j.podsOnNode(), podOf)
	if err != nil {
		return survey{}, fmt.Errorf("cannot list the pods of the node %s: %w", j.want.Name, err)
	}
	pods = lists.Keep(pods, j.want.selects)
	slices.SortFunc(pods, byName)
	// With only ignore_daemonsets, an orphan stays like any other pod of a DaemonSet.
	if j.want.Delete.Force || !j.want.Delete.IgnoreDaemonSets {
		for i := range pods {
			if pods[i].orphaned, err = j.isOrphaned(ctx, pods[i]); err != nil {
				return survey{}, err
			}
		}
	}
	found, lacking := j.want.Delete.sort(pods)
	found.version = version
	if len(lacking) > 0 {
		return found, ansible.Fail(ansible.OpValidate, fmt.Errorf("cannot drain the node %s: %w", j.want.Name, lacking))
	}
	return found, nil
}

// isOrphaned is false for a user who may not read the DaemonSet.
func (j *job) isOrphaned(ctx context.Context, p pod) (bool, error) {
	owner := p.daemonSet()
	uid := string(owner.UID)
	if orphaned, known := j.orphaned[uid]; known || owner.APIVersion != "apps/v1" {
		return orphaned, nil
	}
	ref := daemonSets.In(p.Namespace).Named(owner.Name)
	found, err := j.Get(ctx, ref)
	if err != nil && !kube.IsForbidden(err) {
		return false, fmt.Errorf("cannot read the DaemonSet %s: %w", ref, err)
	}
	j.orphaned[uid] = err == nil && found.UID() != uid
	return j.orphaned[uid], nil
}

// lackingOptions says for each option that a drain lacks which pods need it.
type lackingOptions []string

func (l lackingOptions) Error() string { return strings.Join(l, "; ") }

// sort applies every rule to every pod, so that one option never stands in for another.
func (o deleteOptions) sort(pods []pod) (found survey, lacking lackingOptions) {
	for _, p := range pods {
		switch {
		case p.isMirror():
			found.mirrors = append(found.mirrors, p)
		case p.daemonSet().Name != "" && !p.finished && !p.orphaned:
			found.daemons = append(found.daemons, p)
		default:
			found.leaving = append(found.leaving, p)
		}
	}
	require := func(given bool, option, purpose string, pods []pod) {
		if !given && len(pods) > 0 {
			lacking = append(lacking, fmt.Sprintf("set delete_options.%s to %s (%s)", option, purpose, phrase.List(namesOf(pods))))
		}
	}
	require(o.IgnoreDaemonSets, "ignore_daemonsets", "leave the pods of DaemonSets there", found.daemons)
	require(o.Force, "force", "remove the pods that no controller makes again", lists.Keep(found.leaving, pod.needsForce))
	require(o.DeleteEmptyDir, "delete_emptydir_data", "remove the pods whose emptyDir data would be lost",
		lists.Keep(found.leaving, pod.losesData))
	return found, lacking
}

func (s survey) warnOfIgnored(run *ansible.Run) {
	warnOf(run, "Mirror pods stay, since only the kubelet's own files can stop them", s.mirrors)
	warnOf(run, "The pods of DaemonSets stay", s.daemons)
}

func warnOf(run *ansible.Run, what string, pods []pod) {
	if len(pods) > 0 {
		run.Warn("%s: %s.", what, phrase.List(namesOf(pods)))
	}
}
