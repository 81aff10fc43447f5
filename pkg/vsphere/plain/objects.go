package plain

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
)

// Object is what was read of a managed object, as plain data under the API's names. A property that is unset is
// nil, or an empty list. Lists keep the server's order.
type Object struct {
	Properties map[string]any
	// Withheld says why a property could not be read.
	Withheld map[string]error
}

type sentObject struct {
	Obj     vsphere.Ref `xml:"obj"`
	PropSet []struct {
		Name string  `xml:"name"`
		Val  element `xml:"val"`
	} `xml:"propSet"`
	MissingSet []types.MissingProperty `xml:"missingSet"`
}

func (o sentObject) gaps() (vsphere.Ref, []types.MissingProperty) { return o.Obj, o.MissingSet }

// ReadObjects reads those of the named properties that each object has, or with none named, all of them.
func ReadObjects(ctx context.Context, s *vsphere.Session, links []Link, names []string) (map[Link]Object, error) {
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
			filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: vsphere.Ref(link)})
		}
	}
	objects := map[Link]Object{}
	if len(filter.ObjectSet) == 0 {
		return objects, nil
	}
	err := vsphere.RetrieveAs(ctx, s, []types.PropertyFilterSpec{filter}, sentObject.gaps, func(sent sentObject) error {
		objects[Link(vsphere.Bare(sent.Obj))] = objectOf(s, sent, wanted[sent.Obj.Type])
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
	return []types.PropertySpec{vsphere.Properties(kind, slices.Sorted(maps.Keys(declared))...)}
}

func objectOf(s *vsphere.Session, sent sentObject, declared map[string]reflect.Type) Object {
	object := Object{Properties: map[string]any{}, Withheld: s.WithheldByPath(sent.Obj, sent.MissingSet)}
	for name, kind := range declared {
		object.Properties[name] = member(kind, nil)
	}
	for _, property := range sent.PropSet {
		if kind, known := declared[property.Name]; known {
			object.Properties[property.Name] = property.Val.value(kind)
		}
	}
	return object
}

// ListObjects visits each object once, a page at a time. Its properties are under their paths, and an unset one is left out.
func ListObjects(ctx context.Context, s *vsphere.Session, query listing.Query, visit func(Link, Object)) error {
	return listing.Each(ctx, s, query, sentObject.gaps, func(sent sentObject, withheld map[string]error) error {
		object := Object{Properties: make(map[string]any, len(sent.PropSet)), Withheld: withheld}
		for _, property := range sent.PropSet {
			// A property's value names its own type.
			object.Properties[property.Name] = property.Val.value(reflect.TypeFor[string]())
		}
		visit(Link(vsphere.Bare(sent.Obj)), object)
		return nil
	})
}
