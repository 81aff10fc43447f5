package cdi

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
	"settle/pkg/pattern"
)

// The roles of CDI's pods, in the order of WorkerPods.
const (
	TargetWorker = "worker"
	SourceWorker = "clone_source"
)

func workerPhaseOf(claim pvc.Claim) corev1.PodPhase {
	return corev1.PodPhase(claim.Annotations[workerPhase])
}

const overQuota = "ErrExceededQuota"

// workerStatus is what a reason in targetCondition or sourceCondition means.
type workerStatus int

const (
	// workerFine is a worker that is starting, running or done, or that nothing is said of.
	workerFine workerStatus = iota
	// workerRefused is a pod that CDI could not make. It tries again, and healthy runs show this for a moment.
	workerRefused
	workerLacksImage
	// workerMisconfigured is a container that the kubelet cannot set up, as when its Secret is missing.
	workerMisconfigured
	workerCrashed
)

// workerReport is CDI's word on one pod.
type workerReport struct {
	status          workerStatus
	reason, message string
	atSource        bool
}

// ownImageMessage is how CDI words a pod's own image. An importer that cannot pull its source gets the same reason.
var ownImageMessage = pattern.Lazy(`^(failed to pull image: \S+)?$`)

// workerReports reads the conditions' reasons, and not their true or false, which misleads:
// when a clone's source pod stops, CDI clears the target's.
func workerReports(claim pvc.Claim) []workerReport {
	return lists.Map([]string{targetCondition, sourceCondition}, func(condition string) workerReport {
		report := workerReport{
			reason: claim.Annotations[condition+".reason"], message: claim.Annotations[condition+".message"],
			atSource: condition == sourceCondition,
		}
		report.status = statusOf(report.reason, report.message, WorkOf(claim))
		if report.reason == "" && claim.Annotations[condition] == "false" {
			report.status = workerCrashed
		}
		return report
	})
}

func statusOf(reason, message string, work Work) workerStatus {
	switch strings.ToLower(reason) {
	case "", "pod is running", "populator is running", "pending", "unschedulable", "containercreating", "podinitializing", "completed", "scratch space required":
		return workerFine
	case "errstartingpod", "errexceededquota":
		return workerRefused
	case "createcontainerconfigerror", "createcontainererror":
		return workerMisconfigured
	case "errimagepull", "imagepullbackoff", "invalidimagename":
		return workerLacksImage
	case "imagepullfailed":
		if work != Import || ownImageMessage().MatchString(message) {
			return workerLacksImage
		}
	}
	return workerCrashed
}

// WorkerIsOverQuota reports whether a quota was the last thing to refuse one of CDI's pods.
func WorkerIsOverQuota(claim pvc.Claim) bool {
	return workerThatIs(claim, workerRefused).reason == overQuota
}

// workerThatIs finds the first worker with that status, or gives the zero report, whose status is workerFine.
func workerThatIs(claim pvc.Claim, status workerStatus) workerReport {
	return lists.First(workerReports(claim), func(report workerReport) bool { return report.status == status })
}

// WorkerStarted reports whether CDI has got as far as a pod, or has tried to.
func WorkerStarted(claim pvc.Claim) bool {
	return claim.Has(workerPhase) || !slices.Contains([]string{"", "Pending", "Error"}, claim.Annotations[clonePhase])
}

// WorkClaim names the claim that the worker writes to. A populator fills a second one, and then moves its volume.
func WorkClaim(claim pvc.Claim) string {
	switch populatorWork(claim) {
	case NoWork:
		return claim.Name
	case Clone:
		return "tmp-pvc-" + string(claim.UID)
	}
	return cmp.Or(claim.Annotations[stagingClaim], "prime-"+string(claim.UID))
}

// WorkerPods addresses the pod that writes the claim, and after it a clone's source pod once CDI has named that.
func WorkerPods(claim pvc.Claim) []kube.Ref {
	name := cmp.Or(claim.Annotations[uploadPodName], "cdi-upload-"+WorkClaim(claim))
	if WorkOf(claim) == Import {
		name = cmp.Or(claim.Annotations[importPodName], "importer-"+WorkClaim(claim))
	}
	pods := []kube.Ref{kube.Pods.In(claim.Namespace).Named(name)}
	if source := claim.Annotations[sourcePodName]; source != "" {
		pods = append(pods, kube.Pods.In(SourceOf(claim).Namespace).Named(source))
	}
	return pods
}

// Fills reports whether a pod is the claim's own worker, which goes with it. One that copies it for a clone is not.
func Fills(pod *pvc.Pod, claim pvc.Claim) bool {
	return claim.Exists() && (metav1.IsControlledBy(pod, &claim.ObjectMeta) || WorkerPods(claim)[0].Name == pod.Name)
}
