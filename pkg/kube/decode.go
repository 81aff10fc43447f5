package kube

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Decode reads an object into a type from k8s.io/api, or into a struct of such types. It is for reading only:
// writing the result back would lose the fields that T does not know. Those cost little, so a small T is fast on a long list.
//
// A value that does not fit its field, such as a quantity that ParseQuantity refuses, is left zero and the rest is read.
// Judging an object is the server's job. The zero Object gives a zero T.
func Decode[T any](object Object) *T {
	var text strings.Builder
	copied := 0
	findUnreadable(gjson.Parse(object.Raw), reflect.TypeFor[T](), func(value gjson.Result) {
		text.WriteString(object.Raw[copied:value.Index] + "null")
		copied = value.Index + len(value.Raw)
	})
	text.WriteString(object.Raw[copied:])
	decoded := new(T)
	// The decoder skips a value of the wrong JSON type, and reports it only at the end.
	_ = utiljson.Unmarshal([]byte(text.String()), decoded)
	return decoded
}

// findUnreadable reports, in order, the values at which the decoder would hang or stop, and those that it would only
// spend time to skip. It goes by the Go type, since the same text is harmless in a name or an annotation.
func findUnreadable(value gjson.Result, into reflect.Type, report func(gjson.Result)) {
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		findUnreadable(value, into.Elem(), report)
	case into == reflect.TypeFor[resource.Quantity]():
		if _, err := ParseQuantity(strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(value.Raw, `"`), `"`))); err != nil {
			report(value)
		}
	case reflect.PointerTo(into).Implements(reflect.TypeFor[json.Unmarshaler]()):
		if reflect.New(into).Interface().(json.Unmarshaler).UnmarshalJSON([]byte(value.Raw)) != nil {
			report(value)
		}
	case kind == reflect.Struct && value.IsObject():
		fields := jsonFields(into)
		for key, member := range value.ForEach {
			if field, known := fields[key.Str]; known {
				findUnreadable(member, field, report)
			} else {
				report(member)
			}
		}
	case kind == reflect.Map && value.IsObject(), kind == reflect.Slice && value.IsArray():
		for _, member := range value.ForEach {
			findUnreadable(member, into.Elem(), report)
		}
	}
}

var jsonFieldCache sync.Map

// jsonFields gives the type of each field of a struct by its JSON key, with the fields of inlined structs.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	if cached, ok := jsonFieldCache.Load(of); ok {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range of.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key != "":
			fields[key] = field.Type
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, jsonFields(field.Type))
		default:
			fields[field.Name] = field.Type
		}
	}
	jsonFieldCache.Store(of, fields)
	return fields
}
