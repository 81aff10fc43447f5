package pvc

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// diagnose says why a claim is still not ready. It is pure, and always finds something to say.
func diagnose(claim kube.Object, facts evidence) *finding {
	switch {
	case claim.Terminating():
		return whyNotGone(facts)
	case phaseOf(claim) != "Bound":
		return whyPending(claim, facts)
	case awaitsFilling(claim):
		return whyUnfilled(claim, facts)
	}
	return whyNotResized(claim, facts)
}

func whyNotGone(facts evidence) *finding {
	const protection = "kubernetes.io/pvc-protection"
	var users []string
	for _, pod := range facts.Pods {
		// A pod that has no node yet does not hold the claim, and a finished one still does.
		if pod.Node != "" {
			users = append(users, pod.Name+" ("+pod.Phase+")")
		}
	}
	switch {
	case len(users) > 0:
		return found("pods_block_delete", "these pods use it: %s. It goes when they are deleted", strings.Join(users, ", "))
	case slices.Contains(facts.Finalizers, any(protection)) && slices.Contains(facts.Forbidden, "list pods"):
		return found("pods_block_delete", "a pod still uses it. To name the pod, the permission to list pods is needed")
	}
	return found("finalizer_blocks_delete", "it is held by the finalizers %v", facts.Finalizers)
}

func whyPending(claim kube.Object, facts evidence) *finding {
	cause := cmp.Or(namedVolumeProblem(claim, facts), classProblem(claim, facts), helperClaimProblem(claim, facts),
		unschedulable(claim, facts), provisioningProblem(claim, facts))
	blind := slices.Contains(facts.Forbidden, readClassPermission) && slices.Contains(facts.Forbidden, readEventsPermission)
	if !blind {
		return cmp.Or(cause, found("pending", "it is still Pending, and nothing says why. Check that kube-controller-manager runs"))
	}
	cause = cmp.Or(cause, found("permission_missing", "it is still Pending, perhaps only for want of a consumer"))
	return found(cause.cause, "%s. To learn more, this user needs the permission to get storageclasses, or to list and watch events", cause.text)
}

func namedVolumeProblem(claim kube.Object, facts evidence) *finding {
	name := claim.Text("spec.volumeName")
	switch event := facts.latest("VolumeMismatch", "FailedBinding"); {
	case name == "":
		return nil
	case facts.volumeMissing:
		return found("volume_missing", "its volume %q does not exist", name)
	case event.Reason == "VolumeMismatch":
		return found("volume_mismatch", "its volume does not fit: %s", event.Message)
	case event.Type == "Warning":
		return found("volume_taken", "its volume %q is bound to another claim", name)
	}
	return found("volume_unavailable", "it has not been bound to its volume %q, which may not exist", name)
}

func classProblem(claim kube.Object, facts evidence) *finding {
	class, failure := facts.StorageClass, facts.latest("ProvisioningFailed").Message
	missing := strings.HasPrefix(failure, "storageclass") && strings.HasSuffix(failure, "not found")
	if class.Exists != nil {
		missing = !*class.Exists
	}
	needs := claim.Text(requestPath) + " and " + strings.Trim(claim.Get("spec.accessModes").Raw, `[]`)
	switch {
	case class.Name == "":
		return found("no_volume_fits", "it has no StorageClass, and no free volume without one fits %s. Give storage_class_name, or make a volume", needs)
	case missing:
		return found("class_missing", "its StorageClass %q does not exist", class.Name)
	case class.BindingMode == "WaitForFirstConsumer" && !claim.Annotation(selectedNode).Exists():
		return nil
	case class.Provisioner == "kubernetes.io/no-provisioner", strings.Contains(failure, "no volume plugin matched"):
		return found("no_volume_fits", "its StorageClass %q makes no volumes, and no free volume of that class fits %s", class.Name, needs)
	}
	return nil
}

func unschedulable(claim kube.Object, facts evidence) *finding {
	for _, pod := range facts.Pods {
		// The scheduler also turns a pod away for an unbound claim, and a running worker does not need anyone else's pod.
		isCause := !strings.Contains(pod.Unschedulable, "unbound immediate") && (pod.Role != "" || claim.Annotation(workerPhase).String() != "Running")
		if pod.Unschedulable != "" && isCause {
			return found("pod_unschedulable", "the pod %s that uses it cannot be scheduled: %s", pod.Name, pod.Unschedulable)
		}
	}
	if phaseOf(claim) == "Pending" && claim.Annotation(selectedNode).Exists() {
		return nil
	}
	if event := facts.latest("WaitForPodScheduled"); event.Reason != "" && phaseOf(claim) == "Pending" {
		return found("pod_unschedulable", "it is %s", event.Message)
	}
	awaitsProvisioner := phaseOf(claim) == "Pending" && provisionerOf(claim) != ""
	if claim.Annotation(cdiPrefix+"pod.schedulable").String() == "false" && !awaitsProvisioner {
		return found("pod_unschedulable", "CDI's worker pod cannot be scheduled")
	}
	return nil
}

func provisionerOf(claim kube.Object) string {
	return claim.Annotation("volume.kubernetes.io/storage-provisioner").String()
}

func provisioningProblem(claim kube.Object, facts evidence) *finding {
	switch failure := facts.latest("ProvisioningFailed").Message; {
	case populatorWork(claim) != noWork:
		return whyUnfilled(claim, facts)
	case failure != "" && !strings.HasPrefix(failure, "storageclass"):
		return found("provisioning_failed", "its provisioner failed: %s", failure)
	case provisionerOf(claim) != "":
		return found("provisioner_silent", "its provisioner %s has not made a volume. Check that it is installed and running", provisionerOf(claim))
	case workOf(claim) != noWork && aboutToBind(claim):
		return whyUnfilled(claim, facts)
	}
	return nil
}

func whyNotResized(claim kube.Object, facts evidence) *finding {
	sizes := "it holds " + claim.Text(capacityPath) + " of " + claim.Text(requestPath)
	if failure := cmp.Or(resizeError(claim), facts.latest("VolumeResizeFailed").Message); failure != "" {
		return found("resize_failed", "%s, and the resize failed: %s", sizes, failure)
	}
	if len(facts.Conditions) > 0 || claim.Get("status.allocatedResourceStatuses.storage").Exists() {
		return found("resize_unfinished", "%s, and the resize is still under way", sizes)
	}
	return found("resizer_silent", "%s, and no resizer has taken up the request. Check that the CSI driver's resizer runs", sizes)
}
