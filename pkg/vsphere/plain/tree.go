// Package plain gives API values as plain data, under the API's names and in pyVmomi's forms.
package plain

import (
	"encoding/base64"
	"reflect"
	"strings"
	"time"

	"settle/pkg/vsphere"
)

// TypeKey is the key under which Tree gives an object's type.
const TypeKey = "_vimtype"

// Tree gives an API value as plain data under the API's property names. What is unset is nil, or an empty list.
func Tree(value any) any {
	return tree(reflect.ValueOf(value))
}

func tree(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Pointer, reflect.Interface:
		return tree(value.Elem())
	case reflect.String:
		return strings.TrimPrefix(value.String(), vsphere.Blank)
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return base64.StdEncoding.EncodeToString(value.Bytes())
		}
		items := make([]any, value.Len())
		for i := range items {
			items[i] = tree(value.Index(i))
		}
		return items
	case reflect.Struct:
		return structTree(value)
	default:
		return value.Interface()
	}
}

func structTree(value reflect.Value) any {
	switch known := value.Interface().(type) {
	case vsphere.Ref:
		if known.Value == "" {
			return nil
		}
		return Link(known).String()
	case time.Time:
		return known.UTC().Format(time.RFC3339Nano)
	}
	members := map[string]any{TypeKey: value.Type().Name()}
	for name, field := range vsphere.Members(value.Type()) {
		member := value.FieldByIndex(field.Index)
		if member.Kind() == reflect.String && member.IsZero() && strings.Contains(field.Tag.Get("xml"), "omitempty") {
			members[name] = nil
		} else {
			members[name] = tree(member)
		}
	}
	return members
}

// AsList takes a single value for a list of one.
func AsList(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}
