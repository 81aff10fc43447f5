package kubevirtpvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

// tree is a claim, or a part of one, in the form in which it is edited and written.
type tree = jsontree.Tree

// overlay lays one wish over another. A null is kept, as a wish to remove.
func overlay(base, top tree) tree { return jsontree.Rules{KeepNulls: true}.Merge(base, top) }

// wanted is the part of the claim that the task speaks of. A null label or annotation is one to remove.
func (o *options) wanted() (tree, error) {
	if err := checkDefinition(kube.ObjectOf(o.ResourceDefinition)); err != nil {
		return nil, err
	}
	claim := overlay(o.ResourceDefinition, o.asClaim())
	// A definition may be pasted from the server, with fields that only the server sets.
	delete(claim, "status")
	metadata, spec := jsontree.Branch(claim, "metadata"), jsontree.WithoutNulls(jsontree.Branch(claim, "spec"))
	claim["spec"] = spec
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields", "selfLink",
		"deletionTimestamp", "deletionGracePeriodSeconds"} {
		delete(metadata, key)
	}
	return claim, errors.Join(
		pvc.NormalizeMetadata(metadata), pvc.NormalizeSizes("resource_definition.spec", spec),
		normalizeSelector(spec), checkVolumeMode(spec["volumeMode"]),
	)
}

// checkDefinition reads the JSON, since its job is to name the values that do not fit a claim's types.
func checkDefinition(definition kube.Object) error {
	var problems []error
	if kind := definition.Text("kind"); kind != "" && kind != "PersistentVolumeClaim" {
		problems = append(problems, fmt.Errorf("resource_definition is a %s, not a PersistentVolumeClaim", kind))
	}
	for key := range definition.Map() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key) {
			problems = append(problems, fmt.Errorf("resource_definition has %s at its top, where a claim has metadata and spec", key))
		}
	}
	return errors.Join(errors.Join(problems...),
		pvc.CheckKind("resource_definition", definition, "dictionary", "metadata", "metadata.labels", "metadata.annotations",
			"spec", "spec.selector", "spec.resources", "spec.resources.requests", "spec.resources.limits"),
		pvc.CheckKind("resource_definition", definition, "list", "metadata.finalizers", "metadata.ownerReferences", "spec.accessModes"))
}

// asClaim is what the options say. As in community.kubevirt, an empty one says nothing, except for storage_class_name.
func (o *options) asClaim() tree {
	spec := tree{}
	pvc.Wish{
		Size: o.Size, Class: o.StorageClassName, AccessModes: o.AccessModes, VolumeMode: o.VolumeMode, VolumeName: o.VolumeName,
	}.LayOver(spec)
	if len(o.Selector) > 0 {
		spec["selector"] = o.Selector
	}
	return tree{
		"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec,
		"metadata": tree{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": overlay(o.Annotations, o.cdiAnnotations())},
	}
}

func normalizeSelector(spec tree) error {
	selector, _ := spec["selector"].(tree)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if key != "matchLabels" && key != "matchExpressions" {
			return fmt.Errorf("selector takes matchLabels and matchExpressions, not %s", key)
		}
	}
	labels, _ := selector["matchLabels"].(tree)
	return pvc.NormalizeLabels("selector.matchLabels", labels)
}

func checkVolumeMode(mode any) error {
	if mode != nil && mode != "Filesystem" && mode != "Block" {
		return fmt.Errorf("volume_mode must be Filesystem or Block (got %v)", mode)
	}
	return nil
}
