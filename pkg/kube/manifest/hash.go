package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"settle/pkg/ansible/python"
	"settle/pkg/jsontree"
)

// HashedName gives the name of a ConfigMap or a Secret with a hash of its content. For an object that has no name, it
// starts with the generateName. An object with only data gets the name that kubernetes.core gives it.
func HashedName(object jsontree.Tree) (string, error) {
	kind, metadata := textAt(object, "kind"), metadataOf(object)
	if kind != "ConfigMap" && kind != "Secret" {
		return "", fmt.Errorf("only a ConfigMap or a Secret has a hashed name, and the kind is %q", kind)
	}
	nameKey := "name"
	if textAt(metadata, nameKey) == "" {
		nameKey = "generateName"
	}
	name := textAt(metadata, nameKey)
	if name == "" {
		return "", fmt.Errorf("the %s has no metadata.name to add a hash to", kind)
	}
	orBlank := func(key string) any {
		if value, given := object[key]; given {
			return value
		}
		return ""
	}
	hashed := python.Object{{Key: "data", Value: orBlank("data")}, {Key: "kind", Value: kind}, {Key: nameKey, Value: name}}
	if kind == "Secret" {
		hashed = append(hashed, python.Member{Key: "type", Value: orBlank("type")})
	}
	for _, key := range []string{"binaryData", "stringData"} {
		if !isEmpty(object[key]) {
			hashed = append(hashed, python.Member{Key: key, Value: object[key]})
		}
	}
	sum := sha256.Sum256(appendJSON(nil, hashed))
	suffix := strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t").Replace(hex.EncodeToString(sum[:5]))
	return name + "-" + suffix, nil
}

// appendJSON writes compact JSON as Python does, with sorted keys. Go's differs in which characters it escapes.
func appendJSON(out []byte, value any) []byte {
	switch value := value.(type) {
	case jsontree.Tree:
		var members python.Object
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members = append(members, python.Member{Key: key, Value: value[key]})
		}
		return appendJSON(out, members)
	case python.Object:
		out = append(out, '{')
		for i, member := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendASCII(out, member.Key), ':'), member.Value)
		}
		return append(out, '}')
	case string:
		return appendASCII(out, value)
	}
	encoded, _ := json.Marshal(value)
	return append(out, encoded...)
}

func appendASCII(out []byte, text string) []byte {
	out = append(out, '"')
	for _, unit := range utf16.Encode([]rune(text)) {
		switch short := strings.IndexRune("\"\\\b\f\n\r\t", rune(unit)); {
		case short >= 0:
			out = append(out, '\\', `"\bfnrt`[short])
		case unit < ' ' || unit > '~':
			out = fmt.Appendf(out, `\u%04x`, unit)
		default:
			out = append(out, byte(unit))
		}
	}
	return append(out, '"')
}
