package shown

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/ansible/mask"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/pattern"
)

// copyingAnnotation matches the keys under which tools keep a copy of an object or a token, often compressed.
var copyingAnnotation = pattern.Lazy(`(?i)applied(-config\w*)?$|/original(-diff)?$|token-secret\.value$`)

// valueFields are those in which a Secret holds its values.
func valueFields() []string { return []string{"data", "stringData"} }

// IsSecret reports whether an object or a definition is a Secret, by any name of the kind.
func IsSecret(tree jsontree.Tree) bool {
	kind, _ := tree["kind"].(string)
	return strings.EqualFold(kind, "secret") || strings.EqualFold(kind, "secrets")
}

// Screen gives a Secret with stars for its values, also where an annotation repeats them. It gives any other object
// as it is, and never changes tree.
func Screen(tree jsontree.Tree) jsontree.Tree {
	if !IsSecret(tree) {
		return tree
	}
	return screen(tree, nil, "")
}

// screen adds mark to each value that other has too, and has differently, so that a diff still shows the key.
func screen(secret, other jsontree.Tree, mark string) jsontree.Tree {
	stars := func(value, counterpart any) any {
		switch {
		case value == nil:
			return nil
		case counterpart == nil || reflect.DeepEqual(value, counterpart):
			return mask.Stars
		}
		return mask.Stars + mark
	}
	screened := maps.Clone(secret)
	for field := range secret {
		// A value under a mistyped field is a secret all the same.
		if slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, field) {
			continue
		}
		if values, keyed := secret[field].(jsontree.Tree); keyed {
			others, _ := other[field].(jsontree.Tree)
			values = maps.Clone(values)
			for key, value := range values {
				values[key] = stars(value, others[key])
			}
			screened[field] = values
		} else if secret[field] != nil {
			screened[field] = stars(secret[field], other[field])
		}
	}
	annotations, others := maps.Clone(annotationsOf(secret)), annotationsOf(other)
	if len(annotations) == 0 {
		return screened
	}
	var values mask.Secrets
	both := []jsontree.Tree{secret, other}
	values.AddUnlessNamed(tellingForms(both), namesOf(both))
	for key, value := range annotations {
		text, _ := value.(string)
		if copied := embedded(value); copied != nil {
			encoded, _ := json.Marshal(screen(copied, embedded(others[key]), mark))
			annotations[key] = string(encoded)
		} else if copyingAnnotation().MatchString(key) || values.Data(text) != text {
			annotations[key] = stars(value, others[key])
		}
	}
	metadata := maps.Clone(secret["metadata"].(jsontree.Tree))
	metadata["annotations"], screened["metadata"] = annotations, metadata
	return screened
}

func annotationsOf(tree jsontree.Tree) jsontree.Tree {
	metadata, _ := tree["metadata"].(jsontree.Tree)
	annotations, _ := metadata["annotations"].(jsontree.Tree)
	return annotations
}

// embedded gives the Secret that an annotation holds as JSON, or nil.
func embedded(annotation any) jsontree.Tree {
	text, _ := annotation.(string)
	tree := kube.Parse(text).Tree()
	if IsSecret(tree) || slices.ContainsFunc(valueFields(), func(field string) bool { return tree[field] != nil }) {
		return tree
	}
	return nil
}
