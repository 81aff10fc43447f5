package claimstate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
	"settle/pkg/wait"
)

// Diagnose says why a claim is still not ready. It is pure, and always finds something to say.
func Diagnose(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	switch {
	case claim.Terminating():
		return WhyNotGone(facts)
	case !claim.Bound():
		return whyPending(claim, facts)
	case cdi.AwaitsFilling(claim):
		return cdi.WhyUnfilled(claim, facts)
	}
	return whyNotResized(claim, facts)
}

// WhyNotGone says what holds a claim that is being deleted.
func WhyNotGone(facts pvc.Evidence) wait.Verdict {
	const protection = "kubernetes.io/pvc-protection"
	var users []string
	for _, pod := range facts.Pods {
		// A pod that has no node yet does not hold the claim, and a finished one still does.
		if pod.Node != "" {
			users = append(users, pod.Name+" ("+string(pod.Phase)+")")
		}
	}
	switch {
	case len(users) > 0:
		return wait.NotYet("pods_block_delete", "these pods use it: %s. It goes when they are deleted", strings.Join(users, ", "))
	case slices.Contains(facts.Finalizers, protection) && slices.Contains(facts.Forbidden, listPodsPermission):
		return wait.NotYet("pods_block_delete", "a pod still uses it. To name the pod, the permission to list pods is needed")
	}
	return wait.NotYet("finalizer_blocks_delete", "it is held by the finalizers %v", facts.Finalizers)
}

func whyPending(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	cause := cmp.Or(namedVolumeProblem(claim, facts), classProblem(claim, facts), cdi.HelperClaimProblem(claim, facts),
		cdi.SchedulingProblem(claim, facts), provisioningProblem(claim, facts))
	mayReadNeither := slices.Contains(facts.Forbidden, pvc.ReadClassPermission) && slices.Contains(facts.Forbidden, readEventsPermission)
	if !mayReadNeither {
		return cmp.Or(cause, wait.NotYet("pending", "it is still Pending, and nothing says why. Check that kube-controller-manager runs"))
	}
	cause = cmp.Or(cause, wait.NotYet("permission_missing", "it is still Pending, perhaps only for want of a consumer"))
	return wait.NotYet(cause.Cause, "%s. To learn more, this user needs the permission to get storageclasses, or to list and watch events", cause.Message)
}

func namedVolumeProblem(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	name := claim.Spec.VolumeName
	event := facts.Latest("VolumeMismatch", "FailedBinding")
	switch {
	case name == "":
		return wait.Verdict{}
	case facts.VolumeMissing:
		return wait.NotYet("volume_missing", "its volume %q does not exist", name)
	case event.Reason == "VolumeMismatch":
		return wait.NotYet("volume_mismatch", "its volume does not fit: %s", event.Message)
	case event.Type == corev1.EventTypeWarning:
		return wait.NotYet("volume_taken", "its volume %q is bound to another claim", name)
	}
	return wait.NotYet("volume_unavailable", "it has not been bound to its volume %q, which may not exist", name)
}

func classProblem(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	class, failure := facts.StorageClass, facts.Latest("ProvisioningFailed").Message
	missing := strings.HasPrefix(failure, "storageclass") && strings.HasSuffix(failure, "not found")
	if class.Exists != nil {
		missing = !*class.Exists
	}
	needs := claim.Request().Text + " and " + strings.Join(lists.Map(claim.Spec.AccessModes, strconv.Quote), ",")
	switch {
	case class.Name == "":
		return wait.NotYet("no_volume_fits", "it has no StorageClass, and no free volume without one fits %s. Name a class, or make a volume", needs)
	case missing:
		return wait.NotYet("class_missing", "its StorageClass %q does not exist", class.Name)
	case class.WaitsForConsumer() && !claim.HasSelectedNode():
		return wait.Verdict{}
	case class.Provisioner == "kubernetes.io/no-provisioner", strings.Contains(failure, "no volume plugin matched"):
		return wait.NotYet("no_volume_fits", "its StorageClass %q makes no volumes, and no free volume of that class fits %s", class.Name, needs)
	}
	return wait.Verdict{}
}

func provisioningProblem(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	failure := facts.Latest("ProvisioningFailed").Message
	switch {
	case cdi.UsesPopulator(claim):
		return cdi.WhyUnfilled(claim, facts)
	case failure != "" && !strings.HasPrefix(failure, "storageclass"):
		return wait.NotYet("provisioning_failed", "its provisioner failed: %s", failure)
	case claim.Provisioner() != "":
		return wait.NotYet("provisioner_silent", "its provisioner %s has not made a volume. Check that it is installed and running", claim.Provisioner())
	case cdi.WorkOf(claim) != cdi.NoWork && AboutToBind(claim):
		return cdi.WhyUnfilled(claim, facts)
	}
	return wait.Verdict{}
}

func whyNotResized(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	sizes := "it holds " + claim.Capacity().Text + " of " + claim.Request().Text
	if failure := cmp.Or(resizeError(claim), facts.Latest("VolumeResizeFailed").Message); failure != "" {
		return wait.NotYet("resize_failed", "%s, and the resize failed: %s", sizes, failure)
	}
	if len(facts.Conditions) > 0 || resizeStatus(claim) != "" {
		return wait.NotYet("resize_unfinished", "%s, and the resize is still under way", sizes)
	}
	return wait.NotYet("resizer_silent", "%s, and no resizer has taken up the request. Check that the CSI driver's resizer runs", sizes)
}

// WhySourceIsEmpty is Diagnose for the source of a clone that has not been made.
func WhySourceIsEmpty(source pvc.Claim, facts pvc.Evidence) wait.Verdict {
	waitsForConsumer := facts.StorageClass.WaitsForConsumer() || facts.Latest("WaitForFirstConsumer").Reason != ""
	switch {
	case source.JSON.Absence() != "":
		return wait.NotYet("clone_source_missing", "it %s", source.JSON.Absence())
	case source.Pending() && waitsForConsumer && !AboutToBind(source):
		return wait.NotYet("clone_source_unfilled", "it stays empty until a pod uses it. To have CDI fill it now, give immediate_binding: true in its own task")
	case cdi.ReadyForUpload(source):
		return wait.NotYet("clone_source_unfilled", "it waits for its upload")
	}
	return wait.NotYet("clone_source_unfilled", "%s", Diagnose(source, facts).Message)
}

// SourceAwaitsConsumer is why such a claim cannot be cloned.
func SourceAwaitsConsumer(source kube.Ref) error {
	return fmt.Errorf("the source %s itself awaits a consumer, and a clone is none, so both would stay empty. "+
		"To have CDI fill the source now, give immediate_binding: true in its own task", source)
}
