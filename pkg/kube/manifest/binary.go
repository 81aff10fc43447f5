package manifest

import (
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"settle/pkg/jsontree"
	"settle/pkg/kube/shown"
)

// spellBytes replaces each !!binary value: by base64 in the fields that hold bytes, and elsewhere by its text.
func spellBytes(object jsontree.Tree) error {
	field := "binaryData"
	if shown.IsSecret(object) {
		field = "data"
	}
	values, _ := object[field].(jsontree.Tree)
	for key, value := range values {
		if raw, binary := value.([]byte); binary {
			values[key] = base64.StdEncoding.EncodeToString(raw)
		}
	}
	_, err := bytesAsText(object)
	return err
}

func bytesAsText(value any) (_ any, err error) {
	switch value := value.(type) {
	case []byte:
		if !utf8.Valid(value) {
			return nil, errors.New("a !!binary value is not UTF-8 text; only a Secret's data and a ConfigMap's binaryData hold bytes")
		}
		return string(value), nil
	case jsontree.Tree:
		for key, inner := range value {
			if value[key], err = bytesAsText(inner); err != nil {
				break
			}
		}
	case []any:
		for i, inner := range value {
			if value[i], err = bytesAsText(inner); err != nil {
				break
			}
		}
	}
	return value, err
}
