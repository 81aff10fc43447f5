package vsphere

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

// pageSize bounds the time and the memory that one reply takes.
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

// startAt takes the same hops from each object. The first defines them, and the others name them.
func startAt(refs []Ref, hops ...types.BaseSelectionSpec) []types.ObjectSpec {
	names := make([]string, len(hops))
	for i, defined := range hops {
		names[i] = defined.GetSelectionSpec().Name
	}
	objects := make([]types.ObjectSpec, len(refs))
	for i, ref := range refs {
		objects[i] = types.ObjectSpec{Obj: ref, Skip: new(false), SelectSet: hops}
		hops = named(names...)
	}
	return objects
}

func properties(kind string, paths ...string) types.PropertySpec {
	return types.PropertySpec{Type: kind, PathSet: paths}
}

// walkTries is how often a walk starts, if the inventory changes under it or the server fails to read a property.
const walkTries = 3

var errWalkAgain = errors.New("the server failed to read a property")

// retrieve visits each object that the filters select. After a fault it starts over, so visit may see one twice.
func (c *Client) retrieve(ctx context.Context, visit func(types.ObjectContent) error, filters ...types.PropertyFilterSpec) error {
	gaps := func(object types.ObjectContent) (Ref, []types.MissingProperty) { return object.Obj, object.MissingSet }
	return retrieveAs(ctx, c, filters, gaps, visit)
}

// retrieveAs is retrieve for any form of an object. gaps gives the object's reference and its missing properties.
func retrieveAs[O any](ctx context.Context, c *Client, filters []types.PropertyFilterSpec, gaps func(O) (Ref, []types.MissingProperty), visit func(O) error) error {
	for try := 1; ; try++ {
		err := c.reading(ctx, func() error {
			return eachInPages(ctx, c, filters, pageSize, func(object O) error {
				ref, missing := gaps(object)
				// That is how a read reports an expired session.
				if err := c.withheld(ref, missing, func(fault error) bool { return IsFault(fault, "NotAuthenticated") }); err != nil {
					return err
				}
				if try < walkTries && c.withheld(ref, missing, isBreakdown) != nil {
					return errWalkAgain
				}
				return visit(object)
			})
		})
		// An object that is removed during the walk can fail it, as if the one that was asked for were gone.
		if try == walkTries || !errors.Is(err, errWalkAgain) && !IsGone(err) {
			return err
		}
	}
}

// eachInPages reads in pages, so that a request's time limit need not cover the whole inventory.
func eachInPages[O any](ctx context.Context, c *Client, filters []types.PropertyFilterSpec, size int32, visit func(O) error) error {
	var request any = &types.RetrievePropertiesEx{
		This: c.content.PropertyCollector, SpecSet: filters, Options: types.RetrieveOptions{MaxObjects: size},
	}
	for {
		read, err := send[page[O]](ctx, c, vimMessage(request))
		if err != nil {
			return err
		}
		for _, object := range read.Objects {
			if err := visit(object); err != nil {
				if read.Token != "" {
					c.removeAtClose(&types.CancelRetrievePropertiesEx{This: c.content.PropertyCollector, Token: read.Token})
				}
				return err
			}
		}
		if read.Token == "" {
			return nil
		}
		request = &types.ContinueRetrievePropertiesEx{This: c.content.PropertyCollector, Token: read.Token}
	}
}

type page[O any] struct {
	Token   string `xml:"token"`
	Objects []O    `xml:"objects"`
}

var errUnset = errors.New("the property is not set")

// property reads one property of one object.
func property[V any](ctx context.Context, c *Client, object Ref, path string) (value V, err error) {
	found := false
	err = c.retrieve(ctx, func(content types.ObjectContent) error {
		for _, property := range content.PropSet {
			value, found = property.Val.(V)
		}
		return cmp.Or(c.missing(content, "NoPermission"), c.withheld(object, content.MissingSet, isBreakdown))
	}, types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: object}}, PropSet: []types.PropertySpec{properties(object.Type, path)}})
	if err == nil && !found {
		err = fmt.Errorf("%s of %s: %w", path, object.Value, errUnset)
	}
	return value, err
}
