package vspherelab

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

const typeKey = "_vimtype"

// asResult lets a test pick from an API value by the API's property names. A string that was left out is null,
// a reference is written as vim.Datastore:datastore-1, and each object has its type under typeKey.
func asResult(value any) lab.Result {
	encoded, _ := json.Marshal(plainData(reflect.ValueOf(value)))
	return lab.Result{Result: gjson.ParseBytes(encoded)}
}

func plainData(value reflect.Value) any {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		return nil
	}
	switch known := value.Interface().(type) {
	case Ref:
		return "vim." + strings.Replace(known.String(), "VirtualMachineSnapshot", "vm.Snapshot", 1)
	case time.Time:
		return known
	case string:
		return strings.TrimPrefix(known, strict.Empty)
	}
	switch value.Kind() {
	case reflect.Struct:
		return plainMembers(value)
	case reflect.Slice:
		items := []any{}
		for _, item := range value.Seq2() {
			items = append(items, plainData(item))
		}
		return items
	}
	return value.Interface()
}

func plainMembers(object reflect.Value) map[string]any {
	members := map[string]any{typeKey: object.Type().Name()}
	for _, field := range reflect.VisibleFields(object.Type()) {
		tag, member := cmp.Or(field.Tag.Get("xml"), field.Tag.Get("json")), object.FieldByIndex(field.Index)
		leftOut := member.Kind() == reflect.String && member.IsZero() && strings.Contains(tag, ",omitempty")
		name, _, _ := strings.Cut(tag, ",")
		if leftOut {
			members[name] = nil
		} else if name != "" {
			members[name] = plainData(member)
		}
	}
	return members
}
