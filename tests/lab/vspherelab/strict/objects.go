package strict

import (
	"reflect"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// vm is the VM of that reference, or nil.
func (l *Layer) vm(ref Ref) *simulator.VirtualMachine {
	vm, _ := l.registry.Get(ref).(*simulator.VirtualMachine)
	return vm
}

// set changes a property, and tells those who watch it.
func (c *call) set(object mo.Reference, path string, value any) {
	c.registry.AtomicUpdate(c.ctx, object, []types.PropertyChange{{Name: path, Val: value}})
}

// managed finds the API's type inside one of the simulator's, which embed it first.
func managed(object mo.Reference) reflect.Value {
	value := reflect.ValueOf(object).Elem()
	for !strings.HasSuffix(value.Type().PkgPath(), "/vim25/mo") {
		value = reflect.Indirect(value.Field(0))
	}
	return value
}

// isA reports whether an object is of that type or of one that extends it.
func isA(object mo.Reference, kind string) bool {
	own := managed(object).Type()
	base, found := own.FieldByName(kind)
	return object.Reference().Type == kind || own.Name() == kind || found && base.Anonymous
}

func fieldName(property string) string {
	if property == "" {
		return ""
	}
	return strings.ToUpper(property[:1]) + property[1:]
}

// property is the value at a path, or nil if it is unset or the object has no such property.
func property(object mo.Reference, path string) any {
	value := managed(object)
	for name := range strings.SplitSeq(path, ".") {
		if value.Kind() != reflect.Struct {
			return nil
		}
		// A vApp embeds the type ResourcePool, which hides the property resourcePool.
		if field, _ := value.Type().FieldByName(fieldName(name)); field.Anonymous {
			value = value.FieldByIndex(field.Index)
		}
		value = value.FieldByName(fieldName(name))
		for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
			value = value.Elem()
		}
	}
	if !value.IsValid() {
		return nil
	}
	return value.Interface()
}

// refsAt lists the references that a property holds.
func refsAt(object mo.Reference, path string) []Ref {
	if object == nil {
		return nil
	}
	switch value := property(object, path).(type) {
	case Ref:
		return []Ref{value}
	case []Ref:
		return value
	}
	return nil
}

// enclosing is the object itself or its nearest ancestor of that type, or nil.
func (l *Layer) enclosing(ref Ref, kind string) mo.Reference {
	object := l.registry.Get(ref)
	if object == nil || isA(object, kind) {
		return object
	}
	for _, parent := range refsAt(object, "parent") {
		return l.enclosing(parent, kind)
	}
	return nil
}

// inDatacenter finds a datastore or network by its name, in the datacenter that holds an object.
func (l *Layer) inDatacenter(near Ref, list, name string) mo.Entity {
	return l.registry.FindByName(name, refsAt(l.enclosing(near, "Datacenter"), list))
}

func isTrue(flag *bool) bool {
	return flag != nil && *flag
}
