package pvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// Validate checks all that can be checked without the server.
func (o *Options) Validate() error {
	claim, err := o.wanted()
	err = errors.Join(err, checkNames(o.Namespace, o.Name))
	// The task that made a claim with a bad source can still delete it.
	if o.State != "absent" {
		err = errors.Join(err, checkImport(kube.ObjectOf(claim)))
	}
	if len(o.MergeType) == 0 {
		err = errors.Join(err, errors.New("merge_type must not be empty"))
	}
	return err
}

func checkNames(namespace, name string) (err error) {
	if len(content.IsDNS1123Subdomain(name)) > 0 {
		err = fmt.Errorf("name %q is not a Kubernetes name: use lower-case letters, digits, - and ., at most 253", name)
	}
	if len(content.IsDNS1123Label(namespace)) > 0 {
		err = errors.Join(err, fmt.Errorf("namespace %q is not a Kubernetes name: use lower-case letters, digits and -, at most 63", namespace))
	}
	return err
}

// wanted is the part of the claim that the task speaks of. A null label or annotation is one to remove.
func (o *Options) wanted() (tree, error) {
	if err := checkDefinition(kube.ObjectOf(o.ResourceDefinition)); err != nil {
		return nil, err
	}
	claim := merged(o.ResourceDefinition, o.asClaim())
	// A definition may be pasted from the server, with fields that only the server sets.
	delete(claim, "status")
	metadata, spec := branch(claim, "metadata"), pruned(branch(claim, "spec"))
	claim["spec"] = spec
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields", "selfLink",
		"deletionTimestamp", "deletionGracePeriodSeconds"} {
		delete(metadata, key)
	}
	return claim, errors.Join(
		stringify("labels", branch(metadata, "labels"), content.IsLabelValue),
		stringify("annotations", branch(metadata, "annotations"), nil),
		normalizeSizes(spec), normalizeSelector(spec), checkVolumeMode(spec["volumeMode"]),
	)
}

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

// asClaim is what the options say. As with the peer, an empty one says nothing, except for storage_class_name.
func (o *Options) asClaim() tree {
	spec := tree{}
	if o.Size != "" {
		branch(spec, "resources", "requests")["storage"] = string(o.Size)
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
		"metadata": tree{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": merged(o.Annotations, o.cdiAnnotations())},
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
