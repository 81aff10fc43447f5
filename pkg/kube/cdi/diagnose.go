package cdi

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// Each function here returns the zero Verdict if the trouble that it looks for is not there.

// WhyUnfilled says why CDI's work is not done. Events outlive their cause, so each counts only while the claim agrees with it.
func WhyUnfilled(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	work := WorkOf(claim)
	obstacle := cmp.Or(HelperClaimProblem(claim, facts), refusedWorker(claim, facts), claimInUse(claim, facts),
		SchedulingProblem(claim, facts), stuckWorker(claim, facts))
	switch {
	case awaitsCheckpoint(claim) && workerPhaseOf(claim) == corev1.PodSucceeded:
		return wait.NotYet("import_unfinished", "CDI's import is paused after the checkpoint %s, until its DataVolume is given the next or the final one",
			claim.Annotations[currentCheckpoint])
	case facts.SourceMissing:
		return wait.NotYet("clone_source_missing", "its source %s does not exist", SourceOf(claim))
	case obstacle.Cause != "":
		return obstacle
	case !WorkerStarted(claim) && !claim.Has(clonePhase):
		return wait.NotYet("cdi_silent", "CDI has not started the %s. Check that CDI is installed and running", work)
	}
	facts.WorkerMessage = cmp.Or(claim.Annotations[cloneError], facts.WorkerMessage)
	return WithWorkerMessage(wait.NotYet(string(work)+"_unfinished", "CDI's %s is %s", work, describeWork(claim, facts)), facts)
}

func blocked(work Work, obstacle string) wait.Verdict {
	return wait.NotYet("cdi_blocked", "CDI cannot start the %s: %s", work, obstacle)
}

// HelperClaimProblem looks at the claims that CDI makes for its own use.
func HelperClaimProblem(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	// What keeps the claim itself from being provisioned holds up its scratch claim too, and is the better thing to name.
	if !UsesPopulator(claim) && claim.Pending() && claim.Provisioner() != "" {
		return wait.Verdict{}
	}
	for _, helper := range facts.HelperClaims {
		if problem := cmp.Or(whyHelperIsPending(helper, facts), whyHelperIsMissing(helper, facts)); problem != "" {
			return blocked(WorkOf(claim), "its "+helper.Role+" claim "+helper.Name+" "+problem)
		}
	}
	return wait.Verdict{}
}

// whyHelperIsPending says nothing of a claim that only waits for a pod which lacks something else.
func whyHelperIsPending(helper pvc.HelperFacts, facts pvc.Evidence) string {
	event := pvc.Latest(helper.Events, "ProvisioningFailed", "FailedBinding", "ExternalProvisioning")
	holdsUpPod := facts.SchedulerSays("unbound immediate") || facts.SchedulerSays("persistent volumes to bind")
	if helper.Phase != corev1.ClaimPending || event.Reason == "" && !holdsUpPod {
		return ""
	}
	event = cmp.Or(event, pvc.Latest(helper.Events, "WaitForFirstConsumer", "WaitForPodScheduled"))
	if event.Reason == "" {
		return "cannot bind"
	}
	return "cannot bind " + cite(event.Reason, event.Message)
}

func whyHelperIsMissing(helper pvc.HelperFacts, facts pvc.Evidence) string {
	if helper.Phase != "" {
		return ""
	}
	for _, event := range slices.Backward(facts.Events) {
		stagingRefused := helper.Role == "staging" && event.Reason == "ErrCreatingPVCPrime" && strings.Contains(event.Message, "is forbidden")
		if stagingRefused || strings.Contains(event.Message, `"`+helper.Name+`" is forbidden`) {
			return "was refused " + cite(event.Reason, event.Message)
		}
	}
	if facts.SchedulerSays(`"` + helper.Name + `" not found`) {
		return "does not exist"
	}
	return ""
}

func cite(reason, message string) string { return "(" + reason + ": " + message + ")" }

func refusedWorker(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	phase := workerPhaseOf(claim)
	for _, report := range workerReports(claim) {
		// The reason stays until a container has a status, so a pod may exist by now.
		hasPod := facts.HasPod(SourceWorker)
		if !report.atSource {
			hasPod = phase != corev1.PodFailed && phase != ""
		}
		if report.status == workerRefused && !hasPod {
			return refusal(WorkOf(claim), report.reason, report.message, facts)
		}
	}
	event := facts.Latest("ErrStartingPod", "ErrExceededQuota")
	if event.Reason != "" && facts.WorkerMessage == "" && (phase == corev1.PodFailed || !WorkerStarted(claim)) {
		return refusal(WorkOf(claim), event.Reason, event.Message, facts)
	}
	return wait.Verdict{}
}

func refusal(work Work, reason, message string, facts pvc.Evidence) wait.Verdict {
	switch {
	case reason != overQuota:
		return blocked(work, "its pod was refused "+cite(reason, message))
	case len(facts.Quotas) > 0:
		return blocked(work, "it would exceed a quota, "+strings.Join(facts.Quotas, " or ")+" "+cite(reason, message))
	}
	return blocked(work, "it would exceed a quota "+cite(reason, message))
}

// SchedulingProblem finds a pod that has no node, if that is what holds the claim up.
func SchedulingProblem(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	for _, pod := range facts.Pods {
		// The scheduler also turns a pod away for an unbound claim, and a running worker does not need anyone else's pod.
		isCause := !strings.Contains(pod.Unschedulable, "unbound immediate") && (pod.Role != "" || workerPhaseOf(claim) != corev1.PodRunning)
		if pod.Unschedulable != "" && isCause {
			return wait.NotYet("pod_unschedulable", "the pod %s that uses it cannot be scheduled: %s", pod.Name, pod.Unschedulable)
		}
	}
	if claim.Pending() && claim.HasSelectedNode() {
		return wait.Verdict{}
	}
	if event := facts.Latest("WaitForPodScheduled"); event.Reason != "" && claim.Pending() {
		return wait.NotYet("pod_unschedulable", "it is %s", event.Message)
	}
	awaitsProvisioner := claim.Pending() && claim.Provisioner() != ""
	if claim.Annotations[workerSchedulable] == "false" && !awaitsProvisioner {
		return wait.NotYet("pod_unschedulable", "CDI's worker pod cannot be scheduled")
	}
	return wait.Verdict{}
}

func claimInUse(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	if event := facts.Latest("ImportTargetInUse", "UploadTargetInUse"); event.Reason != "" && !WorkerStarted(claim) {
		return blocked(WorkOf(claim), event.Message)
	}
	// A clone's target pod starts before CDI looks at the source.
	copying := claim.Has(sourceCondition+".reason") || facts.HasPod(SourceWorker) || percentDone(claim) != ""
	if copying {
		return wait.Verdict{}
	}
	return SourceInUse(facts)
}

// SourceInUse names the pod that keeps a clone from starting. Each way of cloning has its own event for that.
func SourceInUse(facts pvc.Evidence) wait.Verdict {
	event := facts.Latest("CloneSourceInUse", "SmartCloneSourceInUse", "CSICloneSourceInUse", "HostAssistedCloneSourceInUse")
	if event.Reason == "" {
		return wait.Verdict{}
	}
	return blocked(Clone, "its source is in use: "+event.Message)
}

// stuckWorker explains a pod that has a node, and whose container cannot start.
func stuckWorker(claim pvc.Claim, facts pvc.Evidence) wait.Verdict {
	if report := workerThatIs(claim, workerLacksImage); report.status != workerFine {
		return cannotPull(report)
	}
	if report := workerThatIs(claim, workerMisconfigured); report.status != workerFine {
		return blocked(WorkOf(claim), "its pod cannot run "+cite(report.reason, report.message))
	}
	for _, pod := range facts.Pods {
		if event := pvc.Latest(pod.Events, "FailedMount", "FailedMapVolume", "FailedAttachVolume", "FailedCreatePodSandBox"); event.Reason != "" {
			return blocked(WorkOf(claim), "its pod "+pod.Name+" is Pending "+cite(event.Reason, event.Message))
		}
	}
	return wait.Verdict{}
}

func cannotPull(report workerReport) wait.Verdict {
	return wait.NotYet("image_pull_failed", "CDI's worker cannot pull its image (%s)", cmp.Or(report.message, report.reason))
}

// WithWorkerMessage adds the worker's own words, from its event if the annotation was blank whenever we looked.
func WithWorkerMessage(cause wait.Verdict, facts pvc.Evidence) wait.Verdict {
	said := cmp.Or(facts.WorkerMessage, facts.Latest("ErrImportFailed").Message)
	if said == "" || strings.HasPrefix(cause.Cause, "claim_") {
		return cause
	}
	cause.Message += ". The worker said: " + said
	return cause
}
