package pvc

import "settle/pkg/kube"

// work is what CDI has been asked to do with a claim.
type work string

const (
	noWork     work = ""
	importWork work = "import"
	uploadWork work = "upload"
	cloneWork  work = "clone"
)

const (
	clonePhase        = "cdi.kubevirt.io/clonePhase"
	currentCheckpoint = cdiPrefix + "checkpoint.current"
)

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
	return claim.Annotation(workerPhase).String() == "Succeeded" && !awaitsCheckpoint(claim)
}

func awaitsFilling(claim kube.Object) bool { return workOf(claim) != noWork && !filled(claim) }

// awaitsCheckpoint reports a warm import that has more to copy. Its worker succeeds after each checkpoint.
func awaitsCheckpoint(claim kube.Object) bool {
	current := claim.Annotation(currentCheckpoint).String()
	finalIsCopied := claim.Annotation(cdiPrefix+"checkpoint.final").Bool() && claim.Annotation(cdiPrefix+"checkpoint.copied."+current).Exists()
	return current != "" && !finalIsCopied && !claim.Annotation(cdiPrefix+"checkpoint.done").Exists()
}

// cdiFailure finds what waiting cannot cure. The phase Failed is no such thing: CDI sets it on any error
// in making its pod, and tries again.
func cdiFailure(claim kube.Object, seen history, maxRestarts int64) *finding {
	if !awaitsFilling(claim) {
		return nil
	}
	work, restarts := workOf(claim), seen.crashes.restartsWhileDown()
	switch err := checkClone(claim); {
	case err != nil:
		return found("clone_impossible", "%v", err)
	case claim.Annotation(cdiPrefix + "import.fatalError").Bool():
		return found(string(work)+"_failed", "CDI's %s failed", work)
	case claim.Annotation(workerPhase).String() == "Succeeded":
		return nil
	case seen.cloneRefusal != "":
		return found("clone_impossible", "CDI refuses the clone: %s", seen.cloneRefusal)
	case restarts >= max(maxRestarts, 1):
		return found(string(work)+"_failed", "CDI's %s keeps failing (%d restarts)", work, restarts)
	}
	return nil
}

// dataVolumeOf names the DataVolume that controls the claim, if one does.
func dataVolumeOf(claim kube.Object) string {
	owner := kube.Object{Result: claim.Get("metadata.ownerReferences.#(controller==true)")}
	if owner.Text("kind") != "DataVolume" {
		return ""
	}
	return owner.Text("name")
}
