package plain

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// PropertyNames lists the properties that a type of managed object has.
func PropertyNames(kind string) []string {
	return slices.Sorted(maps.Keys(propertyTypes(kind)))
}

func propertyTypes(kind string) map[string]reflect.Type {
	if !mo.IsManagedObjectType(kind) {
		return nil
	}
	// Only a missing property makes this fail.
	blank, _ := mo.ObjectContentToType(types.ObjectContent{Obj: vsphere.Ref{Type: kind}})
	return memberTypes(reflect.TypeOf(blank))
}

// ReadablePrefix counts the names at the start of a path that a server takes as one property of that type of object.
// It takes none below a list or a reference. If the path goes on, members are the names that could have come next.
func ReadablePrefix(kind string, names []string) (length int, members []string) {
	declared := propertyTypes(kind)
	for i, name := range names {
		member, known := declared[name]
		if !known {
			return i, slices.Sorted(maps.Keys(declared))
		}
		declared = memberTypes(member)
	}
	return len(names), nil
}

// memberTypes is empty for all but a data object.
func memberTypes(kind reflect.Type) map[string]reflect.Type {
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	if base, known := types.TypeFunc()(strings.TrimPrefix(kind.Name(), "Base")); known && kind.Kind() == reflect.Interface {
		kind = base
	}
	if kind.Kind() != reflect.Struct || kind == reflect.TypeFor[vsphere.Ref]() {
		return nil
	}
	members := map[string]reflect.Type{}
	for name, field := range vsphere.Members(kind) {
		members[name] = field.Type
	}
	return members
}
