package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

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
	// The order of the members is kubernetes.core's, and is not sorted.
	var members []string
	add := func(key string, from jsontree.Tree) {
		value, given := from[key]
		if !given {
			value = ""
		}
		members = append(members, jsontree.ASCII(key)+":"+jsontree.ASCII(value))
	}
	add("data", object)
	add("kind", object)
	add(nameKey, metadata)
	if kind == "Secret" {
		add("type", object)
	}
	for _, key := range []string{"binaryData", "stringData"} {
		if !isEmpty(object[key]) {
			add(key, object)
		}
	}
	sum := sha256.Sum256([]byte("{" + strings.Join(members, ",") + "}"))
	suffix := strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t").Replace(hex.EncodeToString(sum[:5]))
	return name + "-" + suffix, nil
}
