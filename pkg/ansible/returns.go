package ansible

import (
	"reflect"
	"slices"
	"strings"
)

// Return is one key of a result, as its json, doc and returned tags declare it.
type Return struct {
	Name     string
	Doc      string
	Type     string
	Elements string
	// Returned says when the key is there. The default is "always".
	Returned string
	Contains []Return

	// masked marks free text, such as a server's message or a spec, in which secrets are hidden.
	masked bool
}

func (r Return) holdsMasked() bool {
	return r.masked || slices.ContainsFunc(r.Contains, Return.holdsMasked)
}

// returnsOf lists the fields that have a doc tag. One that is masked is listed even without, so that it never leaks.
func returnsOf(structure reflect.Type) []Return {
	var returns []Return
	for _, field := range reflect.VisibleFields(structure) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		held := heldType(field.Type)
		key := Return{
			Name: name, Doc: field.Tag.Get("doc"), Type: typeName(held), Returned: field.Tag.Get("returned"),
			masked: field.Tag.Get("masked") == "true",
		}
		if key.Returned == "" {
			key.Returned = "always"
		}
		if key.Type == "list" {
			held = heldType(held.Elem())
			key.Elements = typeName(held)
		}
		if held.Kind() == reflect.Struct {
			key.Contains = returnsOf(held)
		}
		if key.Doc != "" || key.masked || key.Contains != nil && !field.Anonymous {
			returns = append(returns, key)
		}
	}
	return returns
}
