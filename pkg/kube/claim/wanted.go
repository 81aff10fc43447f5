package claim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/ansible"
	"settle/pkg/internal/jsontree"
	"settle/pkg/kube"
)

// tree is a claim, or a part of one, in the form in which it is edited and written.
type tree = jsontree.Tree

// overlay lays one wish over another. A null is kept, as a wish to remove.
func overlay(base, top tree) tree { return jsontree.Rules{KeepNulls: true}.Merge(base, top) }

// wanted is the part of the claim that the task speaks of. A null label or annotation is one to remove.
func (o *Options) wanted() (tree, error) {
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
		stringify("labels", jsontree.Branch(metadata, "labels"), content.IsLabelValue),
		stringify("annotations", jsontree.Branch(metadata, "annotations"), nil),
		normalizeSizes(spec), normalizeSelector(spec), checkVolumeMode(spec["volumeMode"]),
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
	for _, path := range []string{"metadata", "metadata.labels", "metadata.annotations", "spec", "spec.selector", "spec.resources", "spec.resources.requests", "spec.resources.limits"} {
		if value := definition.Get(path); value.Type != gjson.Null && !value.IsObject() {
			problems = append(problems, fmt.Errorf("resource_definition.%s must be a dictionary", path))
		}
	}
	for _, path := range []string{"metadata.finalizers", "metadata.ownerReferences", "spec.accessModes"} {
		if value := definition.Get(path); value.Type != gjson.Null && !value.IsArray() {
			problems = append(problems, fmt.Errorf("resource_definition.%s must be a list", path))
		}
	}
	return errors.Join(problems...)
}

// asClaim is what the options say. As in community.kubevirt, an empty one says nothing, except for storage_class_name.
func (o *Options) asClaim() tree {
	spec := tree{}
	if o.Size != "" {
		jsontree.Branch(spec, "resources", "requests")["storage"] = string(o.Size)
	}
	if len(o.AccessModes) > 0 {
		modes := make([]any, len(o.AccessModes))
		for i, mode := range o.AccessModes {
			modes[i] = mode
		}
		spec["accessModes"] = modes
	}
	if o.StorageClassName != nil {
		spec["storageClassName"] = *o.StorageClassName
	}
	if o.VolumeMode != "" {
		spec["volumeMode"] = o.VolumeMode
	}
	if o.VolumeName != "" {
		spec["volumeName"] = o.VolumeName
	}
	if len(o.Selector) > 0 {
		spec["selector"] = o.Selector
	}
	return tree{
		"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec,
		"metadata": tree{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": overlay(o.Annotations, o.cdiAnnotations())},
	}
}

// stringify gives YAML's whole numbers and booleans the spelling that they were typed in.
// A fraction is refused, since 1.10 has become 1.1 by now.
func stringify(option string, values tree, checkValue func(string) []string) error {
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch value := values[key].(type) {
		case nil:
			continue
		case string, bool, int64:
			values[key] = fmt.Sprint(value)
		default:
			problems = append(problems, fmt.Errorf("%s.%s must be a string; put it in quotes", option, key))
			continue
		}
		if checkValue == nil {
			// An annotation's key may have capitals anywhere.
			key = strings.ToLower(key)
		} else if len(checkValue(values[key].(string))) > 0 {
			problems = append(problems, fmt.Errorf("%s.%s must be at most 63 letters, digits, -, _ and ., with a letter or digit at each end", option, key))
		}
		if len(content.IsLabelKey(key)) > 0 {
			problems = append(problems, fmt.Errorf("%s has the key %q, which is not a name with an optional DOMAIN/ before it", option, key))
		}
	}
	return errors.Join(problems...)
}

// normalizeSizes checks every quantity, since one such as 1e999999999 would hang the API server too.
func normalizeSizes(spec tree) error {
	resources, _ := spec["resources"].(tree)
	for _, kind := range []string{"requests", "limits"} {
		sizes, _ := resources[kind].(tree)
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			var size Size
			typed := ansible.Text(sizes[name])
			if err := size.UnmarshalText([]byte(typed)); err != nil {
				return fmt.Errorf("the size %q in resource_definition.spec.resources.%s.%s %w", typed, kind, name, err)
			}
			sizes[name] = string(size)
		}
	}
	return nil
}

func normalizeSelector(spec tree) error {
	selector, _ := spec["selector"].(tree)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if key != "matchLabels" && key != "matchExpressions" {
			return fmt.Errorf("selector takes matchLabels and matchExpressions, not %s", key)
		}
	}
	labels, _ := selector["matchLabels"].(tree)
	return stringify("selector.matchLabels", labels, content.IsLabelValue)
}

func checkVolumeMode(mode any) error {
	if mode != nil && mode != "Filesystem" && mode != "Block" {
		return fmt.Errorf("volume_mode must be Filesystem or Block (got %v)", mode)
	}
	return nil
}
