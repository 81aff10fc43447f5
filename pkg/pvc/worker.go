package pvc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// The annotations in which CDI reports its pod. A clone has a second pod, at its source.
const (
	workerPhase     = cdiPrefix + "pod.phase"
	workerReady     = cdiPrefix + "pod.ready"
	workerRestarts  = cdiPrefix + "pod.restarts"
	targetCondition = cdiPrefix + "condition.running"
	sourceCondition = cdiPrefix + "condition.source.running"
)

// workerStatus is what a reason in one of those conditions means.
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
var ownImageMessage = regexp.MustCompile(`^(failed to pull image: \S+)?$`)

// workerReports goes by the reasons. The flags beside them mislead: when a clone's source pod stops, CDI clears the target's.
func workerReports(claim kube.Object) []workerReport {
	var reports []workerReport
	for _, condition := range []string{targetCondition, sourceCondition} {
		report := workerReport{
			reason: claim.Annotation(condition + ".reason").String(), message: claim.Annotation(condition + ".message").String(),
			atSource: condition == sourceCondition,
		}
		switch strings.ToLower(report.reason) {
		case "":
			if claim.Annotation(condition).String() == "false" {
				report.status = workerCrashed
			}
		case "pod is running", "populator is running", "pending", "containercreating", "podinitializing", "completed", "scratch space required":
			report.status = workerFine
		case "errstartingpod", "errexceededquota":
			report.status = workerRefused
		case "createcontainerconfigerror", "createcontainererror":
			report.status = workerMisconfigured
		case "errimagepull", "imagepullbackoff", "invalidimagename":
			report.status = workerLacksImage
		case "imagepullfailed":
			report.status = workerLacksImage
			if workOf(claim) == importWork && !ownImageMessage.MatchString(report.message) {
				report.status = workerCrashed
			}
		default:
			report.status = workerCrashed
		}
		reports = append(reports, report)
	}
	return reports
}

// workerThatIs finds the first worker with that status.
func workerThatIs(claim kube.Object, status workerStatus) (workerReport, bool) {
	for _, report := range workerReports(claim) {
		if report.status == status {
			return report, true
		}
	}
	return workerReport{}, false
}

// workerStarted reports whether CDI has got as far as a pod, or has tried to.
func workerStarted(claim kube.Object) bool {
	return claim.Annotation(workerPhase).Exists() || !slices.Contains([]string{"", "Pending", "Error"}, claim.Annotation(clonePhase).String())
}

// workClaim names the claim that the worker writes to. A populator fills a second one, and then moves its volume.
func workClaim(claim kube.Object) string {
	switch populatorWork(claim) {
	case noWork:
		return claim.Name()
	case cloneWork:
		return "tmp-pvc-" + claim.UID()
	}
	return cmp.Or(claim.Annotation(cdiPrefix+"populator.pvcPrime").String(), "prime-"+claim.UID())
}

// workerPods addresses the pod that writes the claim, and after it a clone's source pod once CDI has named that.
func workerPods(claim kube.Object) []kube.Ref {
	name := cmp.Or(claim.Annotation(cdiPrefix+"uploadPodName").String(), "cdi-upload-"+workClaim(claim))
	if workOf(claim) == importWork {
		name = cmp.Or(claim.Annotation(cdiPrefix+"import.importPodName").String(), "importer-"+workClaim(claim))
	}
	pods := []kube.Ref{kube.Pods.In(claim.Text("metadata.namespace")).Named(name)}
	if source := claim.Annotation(cdiPrefix + "sourceClonePodName").String(); source != "" {
		pods = append(pods, kube.Pods.In(sourceOf(claim).Namespace).Named(source))
	}
	return pods
}
