package plain

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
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

type sentProperty struct {
	Name string  `xml:"name"`
	Val  element `xml:"val"`
}

// ReadObjects reads those of the named properties that each object has, or with none named, all of them.
func ReadObjects(ctx context.Context, s *vsphere.Session, links []Link, names []string) (map[Link]Object, error) {
	var filter types.PropertyFilterSpec
	wanted := map[string]map[string]reflect.Type{}
	for _, link := range links {
		if _, known := wanted[link.Type]; !known {
			declared := propertyTypes(link.Type)
			// With no names all are asked for by that word, since an older server refuses the names that it does not know.
			asked := lists.Keep(slices.Sorted(maps.Keys(declared)), func(name string) bool { return slices.Contains(names, name) })
			maps.DeleteFunc(declared, func(name string, _ reflect.Type) bool { return len(names) > 0 && !slices.Contains(names, name) })
			if wanted[link.Type] = declared; len(declared) > 0 {
				filter.PropSet = append(filter.PropSet, vsphere.Properties(link.Type, asked...))
			}
		}
		if len(wanted[link.Type]) > 0 {
			filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: vsphere.Ref(link)})
		}
	}
	objects := map[Link]Object{}
	if len(filter.ObjectSet) == 0 {
		return objects, nil
	}
	return objects, vsphere.RetrieveAs(ctx, s, []types.PropertyFilterSpec{filter}, func(sent vsphere.Sent[sentProperty]) error {
		object := Object{Properties: map[string]any{}, Withheld: s.WithheldByPath(sent.Obj, sent.MissingSet)}
		for name, kind := range wanted[sent.Obj.Type] {
			object.Properties[name] = member(kind, nil)
		}
		for _, property := range sent.PropSet {
			if kind, known := wanted[sent.Obj.Type][property.Name]; known {
				object.Properties[property.Name] = property.Val.value(kind)
			}
		}
		objects[Link(vsphere.Bare(sent.Obj))] = object
		return nil
	})
}

// ListObjects visits each object once, a page at a time. Its properties are under their paths, and an unset one is left out.
func ListObjects(ctx context.Context, s *vsphere.Session, query listing.Query, visit func(Link, Object)) error {
	return listing.Each(ctx, s, query, func(sent vsphere.Sent[sentProperty], withheld map[string]error) error {
		object := Object{Properties: make(map[string]any, len(sent.PropSet)), Withheld: withheld}
		for _, property := range sent.PropSet {
			// A property's value names its own type.
			object.Properties[property.Name] = property.Val.value(reflect.TypeFor[string]())
		}
		visit(Link(sent.Obj), object)
		return nil
	})
}
