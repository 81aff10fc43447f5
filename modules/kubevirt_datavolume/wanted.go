package kubevirtdatavolume

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// tree is an object, or a part of one, in the form in which it is edited and written.
type tree = jsontree.Tree

// treeOf copies options, or a tree, into the types that a decoded object has.
func treeOf(value any) tree { return kube.ObjectOf(value).Tree() }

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
	volume := disk.VolumeFrom(tree{"apiVersion": cdi.APIVersion, "kind": "DataVolume", "metadata": metadata, "spec": spec})
	return volume, errors.Join(err, disk.CheckSource(volume), disk.CheckCheckpoints(volume))
}

// checkShape names the values of a raw spec that do not fit a DataVolume's types. The server checks the rest.
func checkShape(spec kube.Object) error {
	if spec.Get("spec").Exists() || spec.Get("apiVersion").Exists() {
		return errors.New("spec holds a whole manifest; give only what is under its spec")
	}
	problems := []error{pvc.CheckKind("spec", spec, "dictionary", "source", "sourceRef", "storage", "pvc",
		"storage.resources", "pvc.resources", "storage.resources.requests", "pvc.resources.requests")}
	for kind, settings := range spec.Get("source").Map() {
		if settings.Type != gjson.Null && !settings.IsObject() {
			problems = append(problems, fmt.Errorf("spec.source.%s must be a dictionary", kind))
		}
	}
	problems = append(problems, pvc.CheckKind("spec", spec, "list", "checkpoints", "storage.accessModes", "pvc.accessModes"))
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
		spec["source"] = jsontree.Merge(raw, given)
		delete(spec, "sourceRef")
	case o.SourceRef != nil:
		spec["sourceRef"] = jsontree.Merge(jsontree.Branch(spec, "sourceRef"), treeOf(o.SourceRef))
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
	pvc.Wish{Size: o.Size, Class: o.StorageClassName, AccessModes: o.AccessModes, VolumeMode: o.VolumeMode}.LayOver(claim)
	return pvc.NormalizeSizes("spec."+form, claim)
}
