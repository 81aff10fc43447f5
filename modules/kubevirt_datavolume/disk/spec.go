package disk

import (
	"errors"
	"fmt"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/pvc"
)

type tree = jsontree.Tree

// VolumeFrom reads a DataVolume that is wanted or planned.
func VolumeFrom(planned tree) cdi.DataVolume { return cdi.DataVolume{Object: kube.ObjectOf(planned)} }

// CheckSource refuses a source that CDI would refuse, or try for ever.
func CheckSource(volume cdi.DataVolume) error {
	kind, settings := datavolume.SourceOf(volume)
	isArchive, isClone := volume.Text("spec.contentType") == "archive", volume.Work() == cdi.Clone
	original := datavolume.ReferenceIn(settings, volume)
	switch {
	case len(datavolume.SourcesOf(volume)) > 1:
		return fmt.Errorf("give one source, not %s", strings.Join(datavolume.SourcesOf(volume), " and "))
	case isArchive && (kind == "blank" || kind == "registry"):
		return fmt.Errorf("a %s source cannot have content_type archive", kind)
	case isArchive && volume.Storage().Text("volumeMode") == "Block":
		return errors.New("content_type archive needs volume_mode Filesystem")
	case kind == "pvc" && original == datavolume.ReferenceIn(volume.Part("metadata"), volume):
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
	kind, settings := datavolume.SourceOf(volume)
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
	size := datavolume.SizeOf(volume)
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
	kind, _ := datavolume.SourceOf(wanted)
	return kind == "" && CheckComplete(wanted) != nil
}
