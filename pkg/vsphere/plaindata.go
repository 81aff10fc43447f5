package vsphere

import (
	"encoding/base64"
	"reflect"
	"strings"
	"time"
)

// TypeKey is the key under which Tree gives an object's type.
const TypeKey = "_vimtype"

// VimRef writes a reference as pyVmomi does, such as vim.VirtualMachine:vm-42.
func VimRef(ref Ref) string {
	switch ref.Type {
	case KindPortgroup, "VmwareDistributedVirtualSwitch":
		return "vim.dvs." + ref.Type + ":" + ref.Value
	case "VirtualMachineSnapshot":
		return "vim.vm.Snapshot:" + ref.Value
	}
	return "vim." + ref.Type + ":" + ref.Value
}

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
		return strings.TrimPrefix(value.String(), Blank)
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
	case Ref:
		if known.Value == "" {
			return nil
		}
		return VimRef(known)
	case time.Time:
		return known.UTC().Format(time.RFC3339Nano)
	}
	members := map[string]any{TypeKey: value.Type().Name()}
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, optional := apiName(field)
		if name == "" {
			continue
		}
		member := value.FieldByIndex(field.Index)
		if member.Kind() == reflect.String && member.IsZero() && optional {
			members[name] = nil
		} else {
			members[name] = tree(member)
		}
	}
	return members
}

// apiName is a field's name in the API, or "" if it is no property.
func apiName(field reflect.StructField) (name string, optional bool) {
	tag, tagged := field.Tag.Lookup("xml")
	if !tagged {
		// Managed objects have only JSON names.
		tag = field.Tag.Get("json")
	}
	name, flags, _ := strings.Cut(tag, ",")
	if name == "self" || name == "_this" {
		return "", false
	}
	return name, strings.Contains(flags, "omitempty")
}
