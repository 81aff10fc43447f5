package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/wait"
)

// Unobserved is the zero Verdict once the controller of a workload has seen its spec. Each of them says so.
func Unobserved(object kube.Object) wait.Verdict {
	if !object.Get("status.observedGeneration").Exists() {
		return wait.NotYet(Stale, "its controller has not seen it yet")
	}
	return staleStatus(object)
}

// replicas are a workload's counts. The server leaves out each that is 0.
type replicas struct{ wanted, present, updated, ready int64 }

func replicasOf(object kube.Object, readyField string) replicas {
	count := func(field string) int64 { return object.Get("status." + field).Int() }
	return replicas{object.Get("spec.replicas").Int(), count("replicas"), count("updatedReplicas"), count(readyField)}
}

func (r replicas) pending() wait.Verdict {
	switch {
	case r.updated < r.present:
		return wait.NotYet(NotReady, "its rollout is not complete (pods: %d wanted, %d updated, %d outdated, %d ready)",
			r.wanted, r.updated, r.present-r.updated, r.ready)
	case r.present > r.wanted:
		return wait.NotYet(NotReady, "it is still scaling down from %d to %d", r.present, r.wanted)
	}
	return wait.NotYet(NotReady, "%d of %d pods are ready", r.ready, r.wanted)
}

func (r replicas) doneIf(done bool) wait.Verdict {
	if done {
		return wait.Done
	}
	return r.pending()
}

// Deployment is ready when its rollout is complete.
func Deployment(seen Seen) wait.Verdict {
	if unobserved := Unobserved(seen.Object); unobserved.Cause != "" {
		return unobserved
	}
	pods := replicasOf(seen.Object, "availableReplicas")
	switch {
	case pods == replicas{pods.wanted, pods.wanted, pods.wanted, pods.wanted}:
		// kstatus would also wait for the conditions, which a paused Deployment does not get.
		return wait.Done
	case seen.Get("spec.paused").Bool():
		return pausedDeployment(pods)
	case pods.wanted > 0 && compute(seen.Object).Status == status.FailedStatus:
		return overdue(seen, pods)
	}
	return pods.pending()
}

func pausedDeployment(pods replicas) wait.Verdict {
	halfway := 0 < pods.updated && pods.updated < pods.present
	switch {
	case pods.ready >= pods.wanted && (pods.present == pods.wanted || halfway && pods.wanted > 0):
		return doneBut("it is paused, so %d of its pods still run an earlier template", pods.present-pods.updated)
	case pods.present == 0:
		return wait.NotYet("paused", "it is paused, and has made no pods. Set spec.paused to false")
	}
	return pods.pending()
}

// retryTime covers the kubelet's next try at a pod whose Secret or ConfigMap an earlier task has just made.
const retryTime = 20 * time.Second

// overdue judges a Deployment that has passed its progress deadline. The controller keeps that condition through a change
// of spec, and while a pod mends, until it sees progress.
func overdue(seen Seen, pods replicas) wait.Verdict {
	allowed := seen.Get("spec.progressDeadlineSeconds").Int()
	verdict := wait.Never(Overdue, "it has made no progress for its progressDeadlineSeconds of %d, and %s", allowed, pods.pending().Message)
	now, earlier := ConditionOf(seen.Object, "Progressing"), ConditionOf(seen.First, "Progressing")
	switch {
	case earlier.Get("reason").Str != now.Get("reason").Str || earlier.Get("lastUpdateTime").Str != now.Get("lastUpdateTime").Str:
	case behind(seen.Object, seen.First.Get("status.observedGeneration")):
		return pods.pending()
	case seen.Waited < min(clock.Seconds(allowed), retryTime):
		verdict.Status = wait.Pending
	}
	return verdict
}

// StatefulSet is ready when the pods from its partition up are updated, and all are ready.
func StatefulSet(seen Seen) wait.Verdict {
	if unobserved := Unobserved(seen.Object); unobserved.Cause != "" {
		return unobserved
	}
	pods := replicasOf(seen.Object, "readyReplicas")
	switch {
	case !updatesOnDelete(seen.Object):
		return pods.doneIf(compute(seen.Object).Status == status.CurrentStatus)
	case pods.present == pods.wanted && min(pods.ready, pods.updated) < pods.wanted:
		// Such pods often become ready only through a later task, as Vault's do when they are unsealed.
		return doneBut("its update strategy is OnDelete, so the wait only counted its pods: %s", pods.pending().Message)
	}
	return pods.doneIf(pods.present == pods.wanted)
}

func updatesOnDelete(object kube.Object) bool {
	return object.Text("spec.updateStrategy.type") == "OnDelete"
}

// DaemonSet is ready when each of its nodes has an available pod, which is up to date unless its strategy is OnDelete.
func DaemonSet(seen Seen) wait.Verdict {
	if unobserved := Unobserved(seen.Object); unobserved.Cause != "" {
		return unobserved
	}
	count := func(field string) int64 { return seen.Get("status." + field).Int() }
	pods := replicas{count("desiredNumberScheduled"), count("currentNumberScheduled"), count("updatedNumberScheduled"), count("numberAvailable")}
	if updatesOnDelete(seen.Object) && pods.ready >= pods.wanted && pods.updated < pods.wanted {
		return doneBut("its update strategy is OnDelete, so %d of its pods still run an earlier template", pods.wanted-pods.updated)
	}
	return pods.doneIf(compute(seen.Object).Status == status.CurrentStatus)
}

// ReplicaSet is also the rule of a ReplicationController. kstatus would wait for ever for the labels of an adopted pod.
func ReplicaSet(seen Seen) wait.Verdict {
	pods := replicasOf(seen.Object, "availableReplicas")
	pods.updated = pods.present
	return cmp.Or(Unobserved(seen.Object), pods.doneIf(pods.present == pods.wanted && pods.ready >= pods.wanted))
}

// Job is ready when it is complete.
func Job(seen Seen) wait.Verdict {
	switch failed := ConditionOf(seen.Object, "Failed"); {
	case holds(ConditionOf(seen.Object, "Complete")):
		return wait.Verdict{Status: wait.Ready, Cause: Finished}
	case holds(failed):
		return wait.Never("job_failed", "it has failed (%s)", wordsOf(failed))
	case seen.Get("spec.suspend").Bool():
		return doneBut("it is suspended, so the wait did not go on until it is complete")
	case seen.Text("spec.parallelism") == "0":
		return doneBut("its parallelism is 0, so the wait did not go on until it is complete")
	}
	count := func(field string) int64 { return seen.Get("status." + field).Int() }
	return wait.NotYet(NotReady, "it is not complete: of its pods %d are active, %d have succeeded and %d have failed",
		count("active"), count("succeeded"), count("failed"))
}

// Pod is ready when its containers are and its readiness gates are open, or when it has succeeded.
func Pod(seen Seen) wait.Verdict {
	phase := cmp.Or(seen.Text("status.phase"), "Pending")
	switch phase {
	case "Succeeded":
		return wait.Verdict{Status: wait.Ready, Cause: Finished}
	case "Failed":
		return wait.Never("pod_failed", "it has failed")
	}
	if stale := staleStatus(seen.Object); stale.Cause != "" {
		return stale
	}
	if image := InvalidImage(seen.Object); image != "" {
		return wait.Never("invalid_image", "it cannot start")
	}
	// The condition also turns false when the node is lost, and the containers' states are then out of date.
	ready, containers := ConditionOf(seen.Object, "Ready"), seen.Get("status.containerStatuses").Array()
	unready := func(container gjson.Result) bool { return !container.Get("ready").Bool() }
	up := holds(ready) || !ready.Exists() && len(containers) > 0
	if up && !slices.ContainsFunc(containers, unready) && ClosedGate(seen.Object) == "" {
		return wait.Done
	}
	return wait.NotYet(NotReady, "it is %s and not ready", phase)
}

// ClosedGate names a readiness gate of a pod that is not open, or is "".
func ClosedGate(pod kube.Object) string {
	for _, gate := range pod.Get("spec.readinessGates.#.conditionType").Array() {
		if !holds(ConditionOf(pod, gate.Str)) {
			return gate.Str
		}
	}
	return ""
}

// InvalidImage is an image in a pod's spec whose name the kubelet cannot read, or "".
func InvalidImage(pod kube.Object) string {
	for specs, states := range map[string]string{"initContainers": "initContainerStatuses", "containers": "containerStatuses"} {
		for _, state := range pod.Get("status." + states + `.#(state.waiting.reason=="InvalidImageName")#`).Array() {
			// After a repair the status names the old image for a moment.
			if image := state.Get("image").Str; HasImage(pod.Get("spec."+specs), image) {
				return image
			}
		}
	}
	return ""
}

// HasImage reports whether one of the containers has the image.
func HasImage(containers gjson.Result, image string) bool {
	return slices.ContainsFunc(containers.Array(), func(container gjson.Result) bool { return container.Get("image").Str == image })
}
