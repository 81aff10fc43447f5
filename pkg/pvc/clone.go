package pvc

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"settle/pkg/kube"
)

const (
	mebibyte = 1 << 20
	// fileSystemOverhead is what CDI, unless it is set up otherwise, adds to an image's size for the file system around it.
	fileSystemOverhead = 0.06
)

// sourceOf is the claim that a clone request names.
func sourceOf(clone kube.Object) kube.Ref {
	namespace, name, _ := strings.Cut(clone.Annotation(cloneRequest).String(), "/")
	return kube.Claims.In(namespace).Named(name)
}

// checkClone refuses a clone that CDI would leave unfinished for ever, without even an event.
func checkClone(claim kube.Object) error {
	source := sourceOf(claim)
	own := source.Namespace == claim.Text("metadata.namespace")
	hasToken := claim.Annotation(cdiPrefix+"clone.token").Exists() || claim.Annotation(cdiPrefix+"extended.clone.token").Exists()
	switch {
	case !claim.Annotation(cloneRequest).Exists():
		return nil
	case claim.Annotation(uploadTarget).Exists():
		return errors.New("a claim cannot be both a clone and an upload target")
	case checkNames(source.Namespace, source.Name) != nil:
		return fmt.Errorf("the clone's source %q is not NAMESPACE/NAME, in lower-case letters, digits and -", claim.Annotation(cloneRequest))
	case own && source.Name == claim.Name():
		return errors.New("a claim cannot be a clone of itself")
	case !own && !hasToken:
		return fmt.Errorf("a clone of %s can never finish: across namespaces CDI needs a clone token, which it issues only to a DataVolume. "+
			"Use a DataVolume, or clone within one namespace", source)
	}
	return nil
}

// checkCloneFits refuses what CDI would refuse only after the claim is made. A source that does not exist fits.
func checkCloneFits(clone, source kube.Object) error {
	name, size, sourceSize := sourceOf(clone), clone.Text(requestPath), source.Text(requestPath)
	sameMode := volumeModeOf(clone) == volumeModeOf(source)
	switch needed := bytesForClone(source, volumeModeOf(clone)); {
	case !source.Exists():
		return nil
	case contentTypeOf(clone) != contentTypeOf(source):
		return fmt.Errorf("the clone has the content type %s, and its source %s has %s. Give content_type: %[3]s", contentTypeOf(clone), name, contentTypeOf(source))
	case !sameMode && contentTypeOf(source) == "archive":
		return fmt.Errorf("the clone of an archive needs the volume_mode of its source %s, which is %s", name, volumeModeOf(source))
	case bytesOf(size) >= needed || clone.Annotation("cdi.kubevirt.io/permissiveClone").Exists():
		return nil
	case !sameMode && volumeModeOf(source) == "Block":
		return fmt.Errorf("a file system of %s has no room for its Block source %s of %s. Give a size of at least %dMi, or volume_mode: Block",
			size, name, sourceSize, (needed-1)/mebibyte+1)
	}
	return fmt.Errorf("the clone's size %s is smaller than its source %s, which asks for %s", size, name, sourceSize)
}

// bytesForClone is the smallest request that holds the source's image in that volume mode.
func bytesForClone(source kube.Object, volumeMode string) int64 {
	size := bytesOf(source.Text(requestPath))
	switch volumeMode {
	case volumeModeOf(source):
		return size
	case "Block":
		return int64(float64(size)/(1+fileSystemOverhead)) / mebibyte * mebibyte
	}
	return int64(min(math.Ceil(float64(size)*(1+fileSystemOverhead)), math.MaxInt64/2))
}

func volumeModeOf(claim kube.Object) string {
	return cmp.Or(claim.Text("spec.volumeMode"), "Filesystem")
}

func contentTypeOf(claim kube.Object) string {
	return cmp.Or(claim.Annotation(contentType).String(), "kubevirt")
}

// startsClone reports whether writing target lets CDI begin to copy.
func startsClone(observed, target kube.Object) bool {
	bindsNow := target.Annotation(immediateBinding).Exists() && !observed.Annotation(immediateBinding).Exists()
	return target.Annotation(cloneRequest).Exists() && !filled(target) && (!observed.Exists() || bindsNow && !workerStarted(observed))
}

// holdsData reports whether a claim is worth copying. CDI itself asks that only of a claim that a DataVolume owns.
func holdsData(source kube.Object) bool {
	return phaseOf(source) == "Bound" && !source.Terminating() && !awaitsFilling(source)
}

// whySourceIsEmpty is diagnose for the source of a clone that has not been made.
func whySourceIsEmpty(source kube.Object, facts evidence) *finding {
	waitsForConsumer := facts.StorageClass.BindingMode == "WaitForFirstConsumer" || facts.latest("WaitForFirstConsumer").Reason != ""
	switch {
	case !source.Exists():
		return found("clone_source_missing", "it does not exist")
	case source.Terminating():
		return found("clone_source_missing", "it is being deleted")
	case phaseOf(source) == "Pending" && waitsForConsumer && !aboutToBind(source):
		return found("clone_source_unfilled", "it stays empty until a pod uses it. To have CDI fill it now, give immediate_binding: true in its own task")
	case workOf(source) == uploadWork && source.Annotation(workerReady).Bool():
		return found("clone_source_unfilled", "it waits for its upload")
	}
	return found("clone_source_unfilled", "%s", diagnose(source, facts).text)
}
