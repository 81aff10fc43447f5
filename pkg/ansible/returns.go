package ansible

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/ansible/mask"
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

// maskDeclared masks the parts of an encoded result that its declarations mark as free text.
// It decodes nothing else, since a result may list thousands of objects.
func maskDeclared(secrets *mask.Secrets, encoded json.RawMessage, key Return) json.RawMessage {
	var members map[string]json.RawMessage
	switch {
	case key.masked:
		return encodePlain(secrets.Tree(decodePlain(encoded), secrets.Data))
	case !slices.ContainsFunc(key.Contains, Return.holdsMasked):
	case bytes.HasPrefix(encoded, []byte("[")):
		return maskDeclaredItems(secrets, encoded, key)
	case json.Unmarshal(encoded, &members) == nil && members != nil:
		maskDeclaredMembers(secrets, members, key.Contains)
		return encodePlain(members)
	}
	return encoded
}

// maskDeclaredItems takes one item at a time, so that a long list is in memory only twice.
func maskDeclaredItems(secrets *mask.Secrets, list json.RawMessage, key Return) json.RawMessage {
	masked := append(make(json.RawMessage, 0, len(list)), '[')
	decoder := json.NewDecoder(bytes.NewReader(list))
	_, _ = decoder.Token()
	var item json.RawMessage
	for decoder.More() && decoder.Decode(&item) == nil {
		masked = append(append(masked, maskDeclared(secrets, item, key)...), ',')
	}
	return append(bytes.TrimSuffix(masked, []byte(",")), ']')
}

func maskDeclaredMembers(secrets *mask.Secrets, members map[string]json.RawMessage, keys []Return) {
	for _, key := range keys {
		if value, present := members[key.Name]; present {
			members[key.Name] = maskDeclared(secrets, value, key)
		}
	}
}
