package k8sjsonpatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"settle/pkg/ansible/python"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/guarded"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// mostOperations leaves room for two guards each under the server's limit of 10,000.
const mostOperations = 3000

// patch is the operations of RFC 6902. They stay trees, since a null value differs from none.
type patch []jsontree.Tree

// readPatch quotes nothing of the patch, which may be a Secret's. That is why the option is not declared as a list.
func readPatch(given any) (operations patch, err error) {
	if text, isText := given.(string); isText && utiljson.Unmarshal([]byte(text), &given) != nil {
		return nil, errors.New("patch is text that is not JSON; give a list of operations, with from_yaml if it is YAML")
	}
	items, listed := given.([]any)
	if !listed {
		return nil, errors.New("patch must be a list of operations")
	}
	if len(items) > mostOperations {
		return nil, fmt.Errorf("patch has more than %d operations, which is the limit", mostOperations)
	}
	var faults []error
	for i, item := range items {
		if text, isText := item.(string); isText {
			item, _ = python.Coerce("dict", text)
			item = python.Plain(item)
		}
		operation, _ := item.(jsontree.Tree)
		if err := checkOperation(operation); err != nil {
			faults = append(faults, fmt.Errorf("patch[%d] %w", i, err))
		}
		operations = append(operations, operation)
	}
	return operations, errors.Join(faults...)
}

func checkOperation(operation jsontree.Tree) error {
	pointers := []string{"path"}
	switch op, _ := operation["op"].(string); op {
	case "add", "replace", "test":
		if _, given := operation["value"]; !given {
			return errors.New("needs a value")
		}
	case "move", "copy":
		pointers = append(pointers, "from")
	case "remove":
	default:
		return errors.New("needs an op that is one of add, remove, replace, move, copy, test")
	}
	for _, key := range pointers {
		if pointer, isText := operation[key].(string); !isText || pointer != "" && !strings.HasPrefix(pointer, "/") {
			return fmt.Errorf("needs a %s that starts with a slash, such as /spec/containers/0/image", key)
		}
	}
	return nil
}

func pathOf(operation jsontree.Tree) string { return operation["path"].(string) }

// writes reports whether an operation writes a field at the top of the object, or within it.
func (p patch) writes(field string) bool {
	return slices.ContainsFunc(p, func(operation jsontree.Tree) bool {
		return operation["op"] != "test" && strings.HasPrefix(pathOf(operation)+"/", "/"+field+"/")
	})
}

// applyTo patches a copy with the server's own library. It fails as the server does, but names the operation.
func (p patch) applyTo(object kube.Object) (patched kube.Object, err error) {
	text := []byte(object.Raw)
	for i, operation := range p {
		if text, err = applyOne(operation, text); err == nil {
			continue
		}
		why := "the object has no such path"
		switch {
		case errors.Is(err, jsonpatch.ErrTestFailed):
			why = "the object has another value there, or none"
		case operation["op"] == "add":
			why = "the parent of that path is missing; add it first, and write a / within a key as ~1"
		}
		return patched, &web.StatusError{
			Code: http.StatusUnprocessableEntity, Reason: "Invalid",
			Message: fmt.Sprintf("patch[%d] (%s %s) fails, since %s", i, operation["op"], phrase.Shorten(pathOf(operation)), why),
		}
	}
	return kube.Parse(string(text)), nil
}

func applyOne(operation jsontree.Tree, text []byte) ([]byte, error) {
	encoded, err := json.Marshal(patch{operation})
	if err != nil {
		return nil, err
	}
	decoded, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	return decoded.Apply(text)
}

// asObject gives an object of that kind with only the operation's value, so that a Secret's can be told.
func asObject(kind string, operation jsontree.Tree) jsontree.Tree {
	keys, value := guarded.Keys(pathOf(operation)), operation["value"]
	if len(keys) > 0 && !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable", "data"}, keys[0]) {
		// A value under a mistyped path is a secret all the same.
		keys[0] = "stringData"
	}
	for _, key := range slices.Backward(keys) {
		value = jsontree.Tree{key: value}
	}
	fields, _ := value.(jsontree.Tree)
	return jsontree.Merge(fields, jsontree.Tree{"kind": kind})
}
