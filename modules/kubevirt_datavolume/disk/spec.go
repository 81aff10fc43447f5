package disk

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

type tree = jsontree.Tree

// VolumeFrom reads a DataVolume that is wanted or planned.
func VolumeFrom(planned tree) cdi.DataVolume { return cdi.DataVolume{Object: kube.ObjectOf(planned)} }

// sourcesOf lists the kinds of source that a DataVolume names, with source_ref as one of them.
func sourcesOf(volume cdi.DataVolume) []string {
	kinds := slices.Sorted(maps.Keys(volume.Get("spec.source").Map()))
	if volume.Get("spec.sourceRef").Exists() {
		kinds = append(kinds, "source_ref")
	}
	return kinds
}

// SourceOf is a DataVolume's one source. Its kind is "" if there is none.
func SourceOf(volume cdi.DataVolume) (kind string, settings kube.Object) {
	kinds := sourcesOf(volume)
	switch {
	case len(kinds) == 0:
		return "", kube.Object{}
	case kinds[0] == "source_ref":
		return kinds[0], volume.Part("spec.sourceRef")
	}
	return kinds[0], kube.Object{Result: volume.Get("spec.source").Map()[kinds[0]]}
}

// CheckSource refuses a source that CDI would refuse, or try for ever.
func CheckSource(volume cdi.DataVolume) error {
	kind, settings := SourceOf(volume)
	isArchive, isClone := volume.Text("spec.contentType") == "archive", volume.Work() == cdi.Clone
	original := ReferenceIn(settings, volume)
	switch {
	case len(sourcesOf(volume)) > 1:
		return fmt.Errorf("give one source, not %s", strings.Join(sourcesOf(volume), " and "))
	case isArchive && (kind == "blank" || kind == "registry"):
		return fmt.Errorf("a %s source cannot have content_type archive", kind)
	case isArchive && volume.Storage().Text("volumeMode") == "Block":
		return errors.New("content_type archive needs volume_mode Filesystem")
	case kind == "pvc" && original == ReferenceIn(volume.Part("metadata"), volume):
		return errors.New("a disk cannot be a clone of itself")
	case isClone && original.Name == "":
		return fmt.Errorf("the %s source needs name", kind)
	case isClone && pvc.CheckNames(original.Namespace, original.Name) != nil:
		return fmt.Errorf("in the %s source, %w", kind, pvc.CheckNames(original.Namespace, original.Name))
	case settings.Get("url").Exists() && settings.Get("imageStream").Exists():
		return errors.New("the registry source takes url or imageStream, not both")
	case settings.Get("url").Exists():
		return cdi.CheckURL(kind, settings.Text("url"))
	}
	return nil
}

// CheckComplete refuses what is enough to compare an existing disk with, but not to make one.
func CheckComplete(volume cdi.DataVolume) error {
	var missing []string
	kind, settings := SourceOf(volume)
	claim, olderForm := volume.Storage(), volume.Get("spec.pvc").Exists()
	if kind == "" && !claim.Get("dataSourceRef").Exists() && !claim.Get("dataSource").Exists() {
		missing = append(missing, "source or source_ref")
	}
	needs := map[string][]string{
		"http": {"url"}, "s3": {"url"}, "gcs": {"url"}, "registry": {"url"},
		"vddk": {"url", "uuid", "backingFile", "secretRef"}, "imageio": {"url", "diskId"},
	}
	for _, field := range needs[kind] {
		if settings.Text(field) == "" && settings.Text("imageStream") == "" {
			missing = append(missing, "source."+kind+"."+field)
		}
	}
	size := SizeOf(volume)
	if !size.Given() && (volume.Work() != cdi.Clone || olderForm) {
		missing = append(missing, "size")
	}
	if olderForm && !claim.Get("accessModes.0").Exists() {
		missing = append(missing, "access_modes, since spec has pvc and not storage")
	}
	switch {
	case len(missing) > 0:
		return fmt.Errorf("the disk does not exist, and a new one needs %s", strings.Join(missing, ", and "))
	case size.Given() && size.Bytes < pvc.Mebibyte:
		return fmt.Errorf("CDI makes no disk under 1Mi, and the size is %s; a number with no unit counts bytes", size)
	}
	return nil
}

// IsExpected reports a task that has no source, and so is meant for a disk that exists.
func IsExpected(wanted cdi.DataVolume) bool {
	kind, _ := SourceOf(wanted)
	return kind == "" && CheckComplete(wanted) != nil
}

// ClaimOf is the claim that a DataVolume describes, before CDI has filled in anything.
func ClaimOf(volume cdi.DataVolume) pvc.Claim {
	return pvc.ClaimOf(kube.ObjectOf(tree{"spec": volume.Storage().Tree()}))
}

// SizeOf is the size that a DataVolume asks for.
func SizeOf(volume cdi.DataVolume) kube.Amount { return ClaimOf(volume).Request() }

// ReferenceIn reads a name and a namespace, which defaults to that of the DataVolume.
func ReferenceIn(settings kube.Object, volume cdi.DataVolume) kube.Ref {
	return kube.Ref{Namespace: cmp.Or(settings.Text("namespace"), volume.Text("metadata.namespace")), Name: settings.Text("name")}
}
