package pvc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/jsontree"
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
