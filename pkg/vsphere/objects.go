package vsphere

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// Link is a reference among plain data. It is written as pyVmomi writes one.
type Link Ref

// TypeName is pyVmomi's name for the type of the link's target.
func (l Link) TypeName() string {
	return cmp.Or(pyVmomiNames()[l.Type], "vim."+l.Type)
}

func (l Link) String() string {
	return l.TypeName() + ":" + l.Value
}

// MarshalJSON writes the link as text.
func (l Link) MarshalJSON() ([]byte, error) {
	return json.Marshal(l.String())
}

// Object is what was read of a managed object, as plain data under the API's names. A property that is unset is
// nil, or an empty list. Lists keep the server's order.
type Object struct {
	Properties map[string]any
	// Withheld says why a property could not be read.
	Withheld map[string]error
}

type sentObject struct {
	Obj     Ref `xml:"obj"`
	PropSet []struct {
		Name string  `xml:"name"`
		Val  element `xml:"val"`
	} `xml:"propSet"`
	MissingSet []types.MissingProperty `xml:"missingSet"`
}

// PropertyNames lists the properties that a type of managed object has.
func PropertyNames(kind string) []string {
	return slices.Sorted(maps.Keys(propertyTypes(kind)))
}

func propertyTypes(kind string) map[string]reflect.Type {
	if !mo.IsManagedObjectType(kind) {
		return nil
	}
	// Only a missing property makes this fail.
	blank, _ := mo.ObjectContentToType(types.ObjectContent{Obj: Ref{Type: kind}})
	declared := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(blank)) {
		if name, _ := apiName(field); name != "" {
			declared[name] = field.Type
		}
	}
	return declared
}

// ReadObjects reads those of the named properties that each object has, or with none named, all of them.
func (c *Client) ReadObjects(ctx context.Context, links []Link, names []string) (map[Link]Object, error) {
	var filter types.PropertyFilterSpec
	wanted := map[string]map[string]reflect.Type{}
	for _, link := range links {
		if _, known := wanted[link.Type]; !known {
			declared := propertyTypes(link.Type)
			maps.DeleteFunc(declared, func(name string, _ reflect.Type) bool { return len(names) > 0 && !slices.Contains(names, name) })
			wanted[link.Type] = declared
			filter.PropSet = append(filter.PropSet, propertiesOrAll(link.Type, declared, len(names) == 0)...)
		}
		if len(wanted[link.Type]) > 0 {
			filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: Ref(link)})
		}
	}
	objects := map[Link]Object{}
	if len(filter.ObjectSet) == 0 {
		return objects, nil
	}
	gaps := func(sent sentObject) (Ref, []types.MissingProperty) { return sent.Obj, sent.MissingSet }
	err := retrieveAs(ctx, c, []types.PropertyFilterSpec{filter}, gaps, func(sent sentObject) error {
		objects[Link(plain(sent.Obj))] = c.object(sent, wanted[sent.Obj.Type])
		return nil
	})
	return objects, err
}

// propertiesOrAll asks for all by that word, since an older server refuses the names that it does not know.
func propertiesOrAll(kind string, declared map[string]reflect.Type, all bool) []types.PropertySpec {
	switch {
	case len(declared) == 0:
		return nil
	case all:
		return []types.PropertySpec{{Type: kind, All: new(true)}}
	}
	return []types.PropertySpec{properties(kind, slices.Sorted(maps.Keys(declared))...)}
}

func (c *Client) object(sent sentObject, declared map[string]reflect.Type) Object {
	object := Object{Properties: map[string]any{}, Withheld: map[string]error{}}
	for name, kind := range declared {
		object.Properties[name] = member(kind, nil)
	}
	for _, property := range sent.PropSet {
		if kind, known := declared[property.Name]; known {
			object.Properties[property.Name] = property.Val.value(kind)
		}
	}
	for i, property := range sent.MissingSet {
		object.Withheld[property.Path] = c.withheld(sent.Obj, sent.MissingSet[i:i+1], func(error) bool { return true })
	}
	return object
}
