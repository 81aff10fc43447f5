package pvc

import (
	"cmp"
	"strings"

	"settle/pkg/kube"
)

// work is what CDI has been asked to do with a claim.
type work string

const (
	noWork     work = ""
	importWork work = "import"
	uploadWork work = "upload"
	cloneWork  work = "clone"
)

const workerPhase = cdiPrefix + "pod.phase"

// populatorWork is the work that a dataSourceRef asks of CDI's populators.
func populatorWork(claim kube.Object) work {
	if claim.Text("spec.dataSourceRef.apiGroup") != "cdi.kubevirt.io" {
		return noWork
	}
	kinds := map[string]work{"VolumeImportSource": importWork, "VolumeUploadSource": uploadWork, "VolumeCloneSource": cloneWork}
	return kinds[claim.Text("spec.dataSourceRef.kind")]
}

func workOf(claim kube.Object) work {
	switch {
	case populatorWork(claim) != noWork:
		return populatorWork(claim)
	case claim.Annotation(cloneRequest).Exists():
		return cloneWork
	case claim.Annotation(uploadTarget).Exists():
		return uploadWork
	case claim.Annotation(importSource).Exists(), claim.Annotation(importEndpoint).Exists():
		return importWork
	}
	return noWork
}

// filled reports whether CDI's work is done.
func filled(claim kube.Object) bool {
	switch {
	case claim.Annotation(cdiPrefix + "populatedFor").Exists():
		return true
	case populatorWork(claim) != noWork:
		// A populator fills a second claim, and binds this one last.
		return phaseOf(claim) == "Bound"
	case workOf(claim) == cloneWork:
		// The worker succeeds before the source's pod has ended.
		return claim.Annotation("k8s.io/CloneOf").Bool()
	}
	return claim.Annotation(workerPhase).String() == "Succeeded"
}

// workerFailure is the last thing that a stopped worker said. CDI blanks it each time the worker runs again.
type workerFailure struct {
	reason  string
	message string
}

// A clone has a worker at each end.
var runningConditions = [...]string{cdiPrefix + "condition.running", cdiPrefix + "condition.source.running"}

func (w *workerFailure) note(claim kube.Object) {
	for _, condition := range runningConditions {
		reason, message := claim.Annotation(condition+".reason").String(), claim.Annotation(condition+".message").String()
		// The kubelet's words about backing off would hide the worker's own.
		if claim.Annotation(condition).Bool() || reason == "CrashLoopBackOff" || message == "" && !harmless(reason) {
			continue
		}
		w.reason, w.message = reason, cmp.Or(message, reason)
	}
}

// harmless reasons are those that CDI answers by starting another worker.
func harmless(reason string) bool {
	return reason == "OOMKilled" || strings.EqualFold(reason, "Scratch space required")
}

// workersRun is false during a crash loop's pauses, and true once an old trouble has been cured.
func workersRun(claim kube.Object) bool {
	source := claim.Annotation(runningConditions[1])
	return claim.Annotation(runningConditions[0]).Bool() && (!source.Exists() || source.Bool())
}

func cdiFailure(claim kube.Object, worker workerFailure, maxRestarts int64) *finding {
	work := workOf(claim)
	if work == noWork || filled(claim) {
		return nil
	}
	phase, restarts := claim.Annotation(workerPhase).String(), claim.Annotation(cdiPrefix+"pod.restarts").Int()
	switch err := checkClone(claim); {
	case err != nil:
		return found("clone_impossible", "%v", err)
	case phase == "Succeeded" || harmless(worker.reason):
		return nil
	case phase == "Failed" || claim.Annotation(cdiPrefix+"import.fatalError").Bool():
		return found(string(work)+"_failed", "CDI's %s failed", work)
	case restarts >= max(maxRestarts, 1) && !workersRun(claim):
		return found(string(work)+"_failed", "CDI's %s keeps failing (%d restarts)", work, restarts)
	}
	return nil
}
