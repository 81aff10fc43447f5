package kubevirtdatavolume

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// tree is an object, or a part of one, in the form in which it is edited and written.
type tree = jsontree.Tree

func overlay(base, top tree) tree { return jsontree.Rules{}.Merge(base, top) }

// treeOf copies options, or a tree, into the types that a decoded object has.
func treeOf(value any) tree { return kube.ObjectOf(value).Tree() }

func volumeFrom(planned tree) cdi.DataVolume { return cdi.DataVolume{Object: kube.ObjectOf(planned)} }

// wanted is the part of the DataVolume that the task speaks of. A null label or annotation is one to remove.
func (o *options) wanted() (cdi.DataVolume, error) {
	if err := checkShape(kube.ObjectOf(o.Spec)); err != nil {
		return cdi.DataVolume{}, err
	}
	metadata := treeOf(tree{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": o.Annotations})
	if o.ImmediateBinding != nil {
		jsontree.Branch(metadata, "annotations")[cdi.ImmediateBinding] = cdi.ImmediateBindingValue(*o.ImmediateBinding)
	}
	spec := treeOf(o.Spec)
	keepBareSources(spec)
	spec = jsontree.WithoutNulls(spec)
	o.addWork(spec)
	err := errors.Join(pvc.NormalizeMetadata(metadata), o.addSource(spec), o.addStorage(spec))
	volume := volumeFrom(tree{"apiVersion": cdi.APIVersion, "kind": "DataVolume", "metadata": metadata, "spec": spec})
	return volume, errors.Join(err, checkSource(volume), checkCheckpoints(volume))
}

// checkShape names the values of a raw spec that do not fit a DataVolume's types. The server checks the rest.
func checkShape(spec kube.Object) error {
	if spec.Get("spec").Exists() || spec.Get("apiVersion").Exists() {
		return errors.New("spec holds a whole manifest; give only what is under its spec")
	}
	var problems []error
	for _, path := range []string{"source", "sourceRef", "storage", "pvc", "storage.resources", "pvc.resources", "storage.resources.requests", "pvc.resources.requests"} {
		if value := spec.Get(path); value.Type != gjson.Null && !value.IsObject() {
			problems = append(problems, fmt.Errorf("spec.%s must be a dictionary", path))
		}
	}
	for kind, settings := range spec.Get("source").Map() {
		if settings.Type != gjson.Null && !settings.IsObject() {
			problems = append(problems, fmt.Errorf("spec.source.%s must be a dictionary", kind))
		}
	}
	for _, path := range []string{"checkpoints", "storage.accessModes", "pvc.accessModes"} {
		if value := spec.Get(path); value.Type != gjson.Null && !value.IsArray() {
			problems = append(problems, fmt.Errorf("spec.%s must be a list", path))
		}
	}
	if spec.Get("storage").IsObject() && spec.Get("pvc").IsObject() {
		problems = append(problems, errors.New("spec has both storage and pvc; give one"))
	}
	return errors.Join(problems...)
}

// keepBareSources reads "blank:" with no value as "blank: {}", as the option source does.
func keepBareSources(spec tree) {
	sources, _ := spec["source"].(tree)
	for _, kind := range []string{"blank", "upload"} {
		if settings, given := sources[kind]; given && settings == nil {
			sources[kind] = tree{}
		}
	}
}

func (o *options) addWork(spec tree) {
	maps.Copy(spec, treeOf(struct {
		ContentType     string       `json:"contentType,omitempty"`
		Preallocation   *bool        `json:"preallocation,omitempty"`
		Checkpoints     []checkpoint `json:"checkpoints,omitempty"`
		FinalCheckpoint *bool        `json:"finalCheckpoint,omitempty"`
	}{o.ContentType, o.Preallocation, o.Checkpoints, o.FinalCheckpoint}))
}

// addSource merges the option into a raw source of the same kind, and replaces one of another kind.
func (o *options) addSource(spec tree) error {
	given, err := o.Source.tree()
	raw, _ := spec["source"].(tree)
	switch {
	case len(given) > 0:
		maps.DeleteFunc(raw, func(kind string, _ any) bool { return given[kind] == nil })
		spec["source"] = overlay(raw, given)
		delete(spec, "sourceRef")
	case o.SourceRef != nil:
		spec["sourceRef"] = overlay(jsontree.Branch(spec, "sourceRef"), treeOf(o.SourceRef))
		delete(spec, "source")
	case len(raw) == 0:
		delete(spec, "source")
	}
	sources, _ := spec["source"].(tree)
	for kind := range sources {
		settings := jsontree.Branch(sources, kind)
		if address, isText := settings["url"].(string); isText {
			settings["url"] = strings.TrimSpace(address)
		}
		if (kind == "pvc" || kind == "snapshot") && settings["namespace"] == nil {
			settings["namespace"] = o.Namespace
		}
	}
	if reference, given := spec["sourceRef"].(tree); given && reference["kind"] == nil {
		reference["kind"] = "DataSource"
	}
	return err
}

func (s *source) tree() (tree, error) {
	if s == nil {
		return nil, nil
	}
	sources := treeOf(s)
	for kind, value := range map[string]any{"upload": s.Upload, "blank": s.Blank} {
		requested, err := cdi.IsRequested("source."+kind, value)
		if err != nil {
			return nil, err
		}
		if requested {
			sources[kind] = tree{}
		}
	}
	return sources, nil
}

// addStorage writes under storage, unless the raw spec has the older form pvc.
func (o *options) addStorage(spec tree) error {
	form := "storage"
	if spec["pvc"] != nil {
		form = "pvc"
	}
	claim := jsontree.Branch(spec, form)
	maps.Copy(claim, treeOf(struct {
		Class       *string  `json:"storageClassName,omitempty"`
		AccessModes []string `json:"accessModes,omitempty"`
		VolumeMode  string   `json:"volumeMode,omitempty"`
	}{o.StorageClassName, o.AccessModes, o.VolumeMode}))
	if o.Size != "" {
		jsontree.Branch(claim, "resources", "requests")["storage"] = string(o.Size)
	}
	return pvc.NormalizeSizes("spec."+form, claim)
}

// sourcesOf lists the kinds of source that a DataVolume names, with source_ref as one of them.
func sourcesOf(volume cdi.DataVolume) []string {
	kinds := slices.Sorted(maps.Keys(volume.Get("spec.source").Map()))
	if volume.Get("spec.sourceRef").Exists() {
		kinds = append(kinds, "source_ref")
	}
	return kinds
}

// sourceOf is a DataVolume's one source. Its kind is "" if there is none.
func sourceOf(volume cdi.DataVolume) (kind string, settings kube.Object) {
	kinds := sourcesOf(volume)
	switch {
	case len(kinds) == 0:
		return "", kube.Object{}
	case kinds[0] == "source_ref":
		return kinds[0], kube.Object{Result: volume.Get("spec.sourceRef")}
	}
	return kinds[0], kube.Object{Result: volume.Get("spec.source").Map()[kinds[0]]}
}

// checkSource refuses a source that CDI would refuse, or try for ever.
func checkSource(volume cdi.DataVolume) error {
	kind, settings := sourceOf(volume)
	isArchive, isClone := volume.Text("spec.contentType") == "archive", volume.Work() == cdi.Clone
	original := referenceIn(settings, volume)
	switch {
	case len(sourcesOf(volume)) > 1:
		return fmt.Errorf("give one source, not %s", strings.Join(sourcesOf(volume), " and "))
	case isArchive && (kind == "blank" || kind == "registry"):
		return fmt.Errorf("a %s source cannot have content_type archive", kind)
	case isArchive && volume.Storage().Text("volumeMode") == "Block":
		return errors.New("content_type archive needs volume_mode Filesystem")
	case kind == "pvc" && original == referenceIn(kube.Object{Result: volume.Get("metadata")}, volume):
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

// checkComplete refuses what is enough to compare an existing disk with, but not to make one.
func checkComplete(volume cdi.DataVolume) error {
	var missing []string
	kind, settings := sourceOf(volume)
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
	size := sizeOf(volume)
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

// expectsDisk reports a task that has no source, and so is meant for a disk that exists.
func expectsDisk(wanted cdi.DataVolume) bool {
	kind, _ := sourceOf(wanted)
	return kind == "" && checkComplete(wanted) != nil
}

// claimOf is the claim that a DataVolume describes, before CDI has filled in anything.
func claimOf(volume cdi.DataVolume) pvc.Claim {
	return pvc.ClaimOf(kube.ObjectOf(tree{"spec": volume.Storage().Tree()}))
}

func sizeOf(volume cdi.DataVolume) pvc.Amount { return claimOf(volume).Request() }

// referenceIn reads a name and a namespace, which defaults to that of the DataVolume.
func referenceIn(settings kube.Object, volume cdi.DataVolume) kube.Ref {
	namespace := settings.Text("namespace")
	if namespace == "" {
		namespace = volume.Text("metadata.namespace")
	}
	return kube.Ref{Namespace: namespace, Name: settings.Text("name")}
}
