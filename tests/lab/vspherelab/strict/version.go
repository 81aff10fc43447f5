package strict

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// version is an API version such as 8.0.3.0.
type version [4]int

var everyVersion = version{1 << 30}

func parseVersion(text string) (parsed version) {
	for i, part := range strings.SplitN(text, ".", len(parsed)) {
		parsed[i], _ = strconv.Atoi(part)
	}
	return parsed
}

// lacks reports whether a field came with a later version. govmomi's vim tag has the API's "since".
func (v version) lacks(field reflect.StructField) bool {
	tag := field.Tag.Get("vim")
	if tag == "" {
		return false
	}
	since := parseVersion(tag)
	return slices.Compare(since[:], v[:]) > 0
}

// lacksPath reports whether a property path leads through a field of a later version.
func (v version) lacksPath(kind, path string) bool {
	object, known := mo.Value(Ref{Type: kind})
	if !known {
		return false
	}
	owner := reflect.TypeOf(object)
	for name := range strings.SplitSeq(path, ".") {
		if owner.Kind() == reflect.Pointer {
			owner = owner.Elem()
		}
		if owner.Kind() != reflect.Struct {
			return false
		}
		field, found := owner.FieldByName(fieldName(name))
		if !found || v.lacks(field) {
			return found
		}
		owner = field.Type
	}
	return false
}

// newerElementsAreRefused: a server cannot parse an element that its version lacks, and refuses the whole request.
// API: the version of each field.
func newerElementsAreRefused(c *call) *refusal {
	return c.version.refuseNewer(reflect.ValueOf(c.request))
}

func (v version) refuseNewer(value reflect.Value) (refused *refusal) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.refuseNewer(value.Elem())
	case reflect.Slice:
		for i := 0; i < value.Len() && refused == nil; i++ {
			refused = v.refuseNewer(value.Index(i))
		}
	case reflect.Struct:
		if wanted, ok := value.Interface().(types.PropertySpec); ok {
			return v.refuseNewerPaths(wanted)
		}
		for field, member := range value.Fields() {
			if refused != nil || !field.IsExported() || member.IsZero() {
				continue
			}
			if v.lacks(field) {
				element, _, _ := strings.Cut(field.Tag.Get("xml"), ",")
				return refuse(&types.InvalidRequest{}, "Unexpected element tag %q seen while parsing serialized DataObject of type %s", element, value.Type().Name())
			}
			refused = v.refuseNewer(member)
		}
	}
	return refused
}

func (v version) refuseNewerPaths(wanted types.PropertySpec) *refusal {
	for _, path := range wanted.PathSet {
		if v.lacksPath(wanted.Type, path) {
			return refuse(&types.InvalidProperty{Name: path}, "%s has no property %s", wanted.Type, path)
		}
	}
	return nil
}

// newerElementsAreLeftOut gives a deep copy that holds only what the version has. API: the version of each field.
func newerElementsAreLeftOut[V any](original V, v version) V {
	v.detach(reflect.ValueOf(&original).Elem())
	return original
}

func deepCopy[V any](original V) V {
	return newerElementsAreLeftOut(original, everyVersion)
}

// detach replaces all that a value shares with copies.
func (v version) detach(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Struct:
		for field, member := range value.Fields() {
			if v.lacks(field) {
				member.SetZero()
			} else if field.IsExported() {
				v.detach(member)
			}
		}
	case kind == reflect.Pointer && !value.IsNil():
		value.Set(v.copyOf(value.Elem()).Addr())
	case kind == reflect.Interface && !value.IsNil():
		value.Set(v.copyOf(value.Elem()))
	case kind == reflect.Slice && !value.IsNil():
		value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		for i := range value.Len() {
			v.detach(value.Index(i))
		}
	}
}

func (v version) copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	v.detach(copied)
	return copied
}
