package pvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
)

// NormalizeLabels checks labels as a task gives them, and makes their values strings. A null stays.
func NormalizeLabels(option string, labels jsontree.Tree) error {
	return stringify(option, labels, content.IsLabelValue)
}

// NormalizeMetadata is NormalizeLabels for an object's labels and annotations.
func NormalizeMetadata(metadata jsontree.Tree) error {
	return errors.Join(NormalizeLabels("labels", jsontree.Branch(metadata, "labels")), stringify("annotations", jsontree.Branch(metadata, "annotations"), nil))
}

// stringify gives YAML's whole numbers and booleans the spelling that they were typed in.
// A fraction is refused, since 1.10 has become 1.1 by now.
func stringify(option string, values jsontree.Tree, checkValue func(string) []string) error {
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

// Wish is what a task's options say of a claim's spec. An empty one says nothing, except for Class.
type Wish struct {
	Size        Size     `json:"-"`
	Class       *string  `json:"storageClassName,omitempty"`
	AccessModes []string `json:"accessModes,omitempty"`
	VolumeMode  string   `json:"volumeMode,omitempty"`
	VolumeName  string   `json:"volumeName,omitempty"`
}

// LayOver writes it into a spec.
func (w Wish) LayOver(spec jsontree.Tree) {
	maps.Copy(spec, kube.ObjectOf(w).Tree())
	if w.Size != "" {
		jsontree.Branch(spec, "resources", "requests")["storage"] = string(w.Size)
	}
}

// CheckKind names each value of an option that is given, and is not a dictionary or a list as kind says.
func CheckKind(option string, given kube.Object, kind string, paths ...string) (err error) {
	for _, path := range paths {
		value := given.Get(path)
		if fits := kind == "dictionary" && value.IsObject() || kind == "list" && value.IsArray(); !fits && value.Type != gjson.Null {
			err = errors.Join(err, fmt.Errorf("%s.%s must be a %s", option, path, kind))
		}
	}
	return err
}
