package pvc

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// whyUnfilled says why CDI's work is not done. Events outlive their cause, so each counts only while the claim agrees with it.
func whyUnfilled(claim kube.Object, facts evidence) *finding {
	work := workOf(claim)
	cause := cmp.Or(pausedImport(claim), missingSource(claim, facts), helperClaimProblem(claim, facts),
		refusedWorker(claim, facts), claimInUse(claim, facts), unschedulable(claim, facts), stuckWorker(claim, facts))
	if cause != nil {
		return cause
	}
	if !workerStarted(claim) && !claim.Annotation(clonePhase).Exists() {
		return found("cdi_silent", "CDI has not started the %s. Check that CDI is installed and running", work)
	}
	facts.Worker = cmp.Or(claim.Annotation("cdi.kubevirt.io/cloneError").String(), facts.Worker)
	return withWorkerMessage(found(string(work)+"_unfinished", "CDI's %s is %s", work, workerState(claim)), facts)
}

func blocked(claim kube.Object, obstacle string) *finding {
	return found("cdi_blocked", "CDI cannot start the %s: %s", workOf(claim), obstacle)
}

func pausedImport(claim kube.Object) *finding {
	if !awaitsCheckpoint(claim) || claim.Annotation(workerPhase).String() != "Succeeded" {
		return nil
	}
	return found("import_unfinished", "CDI's import is paused after the checkpoint %s, until its DataVolume is given the next or the final one",
		claim.Annotation(currentCheckpoint))
}

func missingSource(claim kube.Object, facts evidence) *finding {
	if !facts.sourceMissing {
		return nil
	}
	return found("clone_source_missing", "its source %s does not exist", sourceOf(claim))
}

// helperClaimProblem looks at the claims that CDI makes for its own use.
func helperClaimProblem(claim kube.Object, facts evidence) *finding {
	// What keeps the claim itself from being provisioned holds up its scratch claim too, and is the better thing to name.
	if populatorWork(claim) == noWork && phaseOf(claim) == "Pending" && provisionerOf(claim) != "" {
		return nil
	}
	for _, helper := range facts.HelperClaims {
		if problem := cmp.Or(whyHelperIsPending(helper, facts), whyHelperIsMissing(helper, facts)); problem != "" {
			return blocked(claim, "its "+helper.Role+" claim "+helper.Name+" "+problem)
		}
	}
	return nil
}

// whyHelperIsPending says nothing of a claim that only waits for a pod which lacks something else.
func whyHelperIsPending(helper helperFacts, facts evidence) string {
	event := latest(helper.Events, "ProvisioningFailed", "FailedBinding", "ExternalProvisioning")
	holdsUpPod := facts.schedulerSays("unbound immediate") || facts.schedulerSays("persistent volumes to bind")
	if helper.Phase != "Pending" || event.Reason == "" && !holdsUpPod {
		return ""
	}
	if event = cmp.Or(event, latest(helper.Events, "WaitForFirstConsumer", "WaitForPodScheduled")); event.Reason == "" {
		return "cannot bind"
	}
	return "cannot bind " + cite(event.Reason, event.Message)
}

func whyHelperIsMissing(helper helperFacts, facts evidence) string {
	if helper.Phase != "" {
		return ""
	}
	for _, event := range slices.Backward(facts.Events) {
		if strings.Contains(event.Message, `"`+helper.Name+`" is forbidden`) {
			return "was refused " + cite(event.Reason, event.Message)
		}
	}
	if facts.schedulerSays(`"` + helper.Name + `" not found`) {
		return "does not exist"
	}
	return ""
}

func cite(reason, message string) string { return "(" + reason + ": " + message + ")" }

func refusedWorker(claim kube.Object, facts evidence) *finding {
	phase := claim.Annotation(workerPhase).String()
	for _, report := range workerReports(claim) {
		// The reason stays until a container has a status, so a pod may exist by now.
		hasPod := facts.hasPod(sourceWorker)
		if !report.atSource {
			hasPod = phase != "Failed" && phase != ""
		}
		if report.status == workerRefused && !hasPod {
			return refusal(claim, report.reason, report.message)
		}
	}
	if event := facts.latest("ErrStartingPod", "ErrExceededQuota"); event.Reason != "" && facts.Worker == "" && (phase == "Failed" || !workerStarted(claim)) {
		return refusal(claim, event.Reason, event.Message)
	}
	return nil
}

func refusal(claim kube.Object, reason, message string) *finding {
	if reason == "ErrExceededQuota" {
		return blocked(claim, "it would exceed a quota "+cite(reason, message))
	}
	return blocked(claim, "its pod was refused "+cite(reason, message))
}

func claimInUse(claim kube.Object, facts evidence) *finding {
	if event := facts.latest("ImportTargetInUse", "UploadTargetInUse"); event.Reason != "" && !workerStarted(claim) {
		return blocked(claim, event.Message)
	}
	// A clone's target pod starts before CDI looks at the source.
	copying := claim.Annotation(sourceCondition+".reason").Exists() || facts.hasPod(sourceWorker) || progressOf(claim) != ""
	if event := facts.latest("CloneSourceInUse"); event.Reason != "" && !copying {
		return blocked(claim, "its source is in use: "+event.Message)
	}
	return nil
}

// stuckWorker explains a pod that has a node, and whose container cannot start.
func stuckWorker(claim kube.Object, facts evidence) *finding {
	if report, lacksImage := workerThatIs(claim, workerLacksImage); lacksImage {
		return found("image_pull_failed", "CDI's worker cannot pull its image (%s)", cmp.Or(report.message, report.reason))
	}
	if report, misconfigured := workerThatIs(claim, workerMisconfigured); misconfigured {
		return blocked(claim, "its pod cannot run "+cite(report.reason, report.message))
	}
	for _, pod := range facts.Pods {
		if event := latest(pod.Events, "FailedMount", "FailedMapVolume", "FailedAttachVolume", "FailedCreatePodSandBox"); event.Reason != "" {
			return blocked(claim, "its pod "+pod.Name+" is Pending "+cite(event.Reason, event.Message))
		}
	}
	return nil
}

func workerState(claim kube.Object) string {
	state := cmp.Or(claim.Annotation(clonePhase).String(), claim.Annotation(workerPhase).String(), "not started")
	if progress := progressOf(claim); progress != "" {
		state += " at " + progress
	}
	return state
}

func progressOf(claim kube.Object) string {
	if progress := claim.Annotation(cdiPrefix + "populator.progress").String(); strings.HasSuffix(progress, "%") {
		return progress
	}
	return ""
}

// withWorkerMessage adds the worker's own words, from its event if the annotation was blank whenever we looked.
func withWorkerMessage(cause *finding, facts evidence) *finding {
	said := cmp.Or(facts.Worker, facts.latest("ErrImportFailed").Message)
	if said == "" || strings.HasPrefix(cause.cause, "claim_") {
		return cause
	}
	return found(cause.cause, "%s. The worker said: %s", cause.text, said)
}
