package manifest

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/mask"
	"settle/pkg/jsontree"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
)

// secretKey is what the API server takes. Any other key may be a value that lacks the space after its colon.
var secretKey = pattern.Lazy(`^[-._a-zA-Z0-9]+$`)

// commentedSecret finds one that is commented out, whose values are as secret as before.
var commentedSecret = pattern.Lazy(`(?i)#.*(kind["']?\s*:\s*["']?secret|stringData)`)

// Screen takes the Secrets' values out of the invocation, whatever becomes of the task.
func (s *Source) Screen(run *ansible.Run, invocation map[string]any) {
	s.texts = map[string]stream{}
	// The names are among the objects, so that a value which is also a name is not masked there.
	all := screening{s.texts, []jsontree.Tree{{"name": invocation["name"], "namespace": invocation["namespace"]}}}
	invocation["resource_definition"] = all.definition(invocation["resource_definition"], textAt(invocation, "kind"))
	shown.Learn(run, all.objects...)
	switch {
	case s.Src == nil:
	case isURL(*s.Src):
		run.AddURL(strings.TrimSpace(*s.Src))
	case !ansible.IsPaths(*s.Src):
		invocation["src"] = mask.Stars
	}
}

// screening keeps what it meets in a definition. Unlike the server's objects, that may have any shape.
type screening struct {
	texts   map[string]stream
	objects []jsontree.Tree
}

// definition shows a text as it is, or as its screened documents, or not at all if it cannot be vouched for.
func (s *screening) definition(value any, kind string) any {
	switch value := value.(type) {
	case []any:
		return lists.Map(value, func(item any) any { return s.definition(item, kind) })
	case string:
		parsed := parse([]byte(value))
		s.texts[value] = parsed
		screened := s.document(parsed.values, kind)
		if parsed.fault != nil || parsed.repeats != nil {
			return mask.Stars
		}
		if commentedSecret().MatchString(value) || len(parsed.values) > 0 && !reflect.DeepEqual(screened, parsed.values) {
			return screened
		}
		return value
	}
	return s.document(value, kind)
}

// document gives a copy. kind is the one that the document has if it names none.
func (s *screening) document(value any, kind string) any {
	switch value := value.(type) {
	case []any:
		return lists.Map(value, func(item any) any { return s.document(item, kind) })
	case jsontree.Tree:
		own := cmp.Or(textAt(value, "kind"), kind)
		if isList(own, value) {
			list := screenObject(value, false)
			if items, given := value["items"]; given {
				list["items"] = s.document(items, cmp.Or(strings.TrimSuffix(own, "List"), kind))
			}
			return list
		}
		// An object with no kind may be a Secret whose first lines went astray.
		secret := own == "" || mayBeSecret(own)
		object := value
		if secret {
			object = asSecret(value)
		}
		s.objects = append(s.objects, object)
		return screenObject(value, secret)
	}
	return hidden(value)
}

func asSecret(object jsontree.Tree) jsontree.Tree {
	secret := maps.Clone(object)
	secret["kind"] = "Secret"
	return secret
}

func screenObject(object jsontree.Tree, secret bool) jsontree.Tree {
	screened := make(jsontree.Tree, len(object))
	for key, value := range object {
		_, isText := value.(string)
		switch {
		case secret && key == "metadata" && metadataOf(object) != nil:
			screened[key] = screenMetadata(metadataOf(shown.Screen(asSecret(object))))
		case secret && !secretKey().MatchString(key):
			screened[mask.Stars] = mask.Stars
		case secret && key != "immutable" && (!isText || !slices.Contains([]string{"apiVersion", "kind", "type"}, key)),
			strings.EqualFold(key, "stringData"):
			screened[key] = hidden(value)
		default:
			screened[key] = screenNested(value)
		}
	}
	return screened
}

// screenNested finds the Secrets that another object carries, as an OpenShift Template does.
func screenNested(value any) any {
	switch value := value.(type) {
	case []any:
		return lists.Map(value, screenNested)
	case jsontree.Tree:
		// A reference to a Secret has its kind too.
		return screenObject(value, shown.IsSecret(value) && (value["data"] != nil || value["metadata"] != nil))
	}
	return value
}

// screenMetadata hides unknown keys too, since that is where one more indent puts a Secret's values.
func screenMetadata(metadata jsontree.Tree) jsontree.Tree {
	screened := jsontree.Tree{}
	for key, value := range metadata {
		switch key {
		case "name", "generateName", "namespace", "finalizers", "ownerReferences", "uid", "resourceVersion", "creationTimestamp":
			screened[key] = screenNested(value)
		case "labels", "annotations":
			screened[key] = screenNested(value)
			entries, _ := screened[key].(jsontree.Tree)
			for name, entry := range entries {
				if _, nested := entry.(jsontree.Tree); nested {
					entries[name] = hidden(entry)
				}
			}
		default:
			screened[key] = hidden(value)
		}
	}
	return screened
}

// hidden keeps only the names of a dictionary's keys.
func hidden(value any) any {
	values, keyed := value.(jsontree.Tree)
	if isEmpty(value) {
		return value
	}
	if !keyed {
		return mask.Stars
	}
	screened := make(jsontree.Tree, len(values))
	for key, inner := range values {
		if !secretKey().MatchString(key) {
			return mask.Stars
		}
		if screened[key] = mask.Stars; inner == nil {
			screened[key] = nil
		}
	}
	return screened
}

func mayBeSecret(kind string) bool {
	return kind == "SecretList" || phrase.Misspelt(strings.TrimSpace(kind), []string{"Secret", "Secrets"}) != ""
}
