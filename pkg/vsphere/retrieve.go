package vsphere

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

// pageSize bounds the memory that one reply takes.
const pageSize = 500

// hop follows a property from objects of a type, and then the hops that next names.
// vSphere wants each name defined once in a filter.
func hop(name, kind, path string, next ...string) types.BaseSelectionSpec {
	return &types.TraversalSpec{
		SelectionSpec: types.SelectionSpec{Name: name}, Type: kind, Path: path, Skip: new(false), SelectSet: named(next...),
	}
}

func named(names ...string) []types.BaseSelectionSpec {
	var specs []types.BaseSelectionSpec
	for _, name := range names {
		specs = append(specs, &types.SelectionSpec{Name: name})
	}
	return specs
}

func properties(kind string, paths ...string) types.PropertySpec {
	return types.PropertySpec{Type: kind, PathSet: paths}
}

// retrieve visits each object that the filters select. After a fault it starts over, so visit may see one twice.
func (c *Client) retrieve(ctx context.Context, visit func(types.ObjectContent) error, filters ...types.PropertyFilterSpec) error {
	return c.reading(ctx, func() error {
		var request any = &types.RetrievePropertiesEx{
			This: c.content.PropertyCollector, SpecSet: filters, Options: types.RetrieveOptions{MaxObjects: pageSize},
		}
		for {
			page, err := send[types.RetrieveResult](ctx, c, vimMessage(request))
			if err != nil {
				return err
			}
			for _, object := range page.Objects {
				if err := c.missing(object, "NotAuthenticated"); err != nil {
					return err
				}
				if err := visit(object); err != nil {
					return err
				}
			}
			if page.Token == "" {
				return nil
			}
			request = &types.ContinueRetrievePropertiesEx{This: c.content.PropertyCollector, Token: page.Token}
		}
	})
}

// missing finds a fault of those kinds among an object's unreadable properties. That is how a read reports
// an expired session or a missing privilege.
func (c *Client) missing(object types.ObjectContent, kinds ...string) error {
	for _, property := range object.MissingSet {
		if fault := c.fault(property.Fault.LocalizedMessage, property.Fault.Fault); IsFault(fault, kinds...) {
			return fmt.Errorf("cannot read %s of %s: %w", property.Path, object.Obj.Value, fault)
		}
	}
	return nil
}

var errUnset = errors.New("the property is not set")

// property reads one property of one object.
func property[V any](ctx context.Context, c *Client, object Ref, path string) (value V, err error) {
	found := false
	err = c.retrieve(ctx, func(content types.ObjectContent) error {
		for _, property := range content.PropSet {
			value, found = property.Val.(V)
		}
		return c.missing(content, "NoPermission")
	}, types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: object}}, PropSet: []types.PropertySpec{properties(object.Type, path)}})
	if err == nil && !found {
		err = fmt.Errorf("%s of %s: %w", path, object.Value, errUnset)
	}
	return value, err
}
