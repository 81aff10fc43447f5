package vsphere

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
)

// PageSize bounds the time and the memory that one reply takes.
const PageSize = 500

// Properties selects properties of the objects of a type, or with none named, all of them.
func Properties(kind string, paths ...string) types.PropertySpec {
	if len(paths) == 0 {
		return types.PropertySpec{Type: kind, All: new(true)}
	}
	return types.PropertySpec{Type: kind, PathSet: paths}
}

// FilterOf selects Properties of one object.
func FilterOf(object Ref, paths ...string) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: object}}, PropSet: []types.PropertySpec{Properties(object.Type, paths...)}}
}

// walkTries is how often a walk starts, if the inventory changes under it or the server fails to read a property.
const walkTries = 3

var errWalkAgain = errors.New("the server failed to read a property")

// Retrieve visits each object that the filters select. After a fault it starts over, so visit may see one twice.
func (s *Session) Retrieve(ctx context.Context, visit func(types.ObjectContent) error, filters ...types.PropertyFilterSpec) error {
	return RetrieveAs(ctx, s, filters, func(object Sent[types.DynamicProperty]) error {
		return visit(types.ObjectContent{Obj: object.Obj, PropSet: object.PropSet, MissingSet: object.MissingSet})
	})
}

// Sent is what a read gives of one object, with each property decoded as P.
type Sent[P any] struct {
	Obj        Ref                     `xml:"obj"`
	PropSet    []P                     `xml:"propSet"`
	MissingSet []types.MissingProperty `xml:"missingSet"`
}

// RetrieveAs is Retrieve for any form of a property.
func RetrieveAs[P any](ctx context.Context, s *Session, filters []types.PropertyFilterSpec, visit func(Sent[P]) error) error {
	for try := 1; ; try++ {
		err := EachInPages(ctx, s, filters, PageSize, func(object Sent[P]) error {
			if try < walkTries && s.Withheld(object.Obj, object.MissingSet, IsBreakdown) != nil {
				return errWalkAgain
			}
			return visit(object)
		})
		// An object that is removed during the walk can fail it, as if the one that was asked for were gone.
		if try == walkTries || !errors.Is(err, errWalkAgain) && !IsGone(err) {
			return err
		}
	}
}

// EachInPages reads in pages, so that a request's time limit need not cover the whole inventory.
// Like Reading, it starts over after a hiccup or a new login.
func EachInPages[P any](ctx context.Context, s *Session, filters []types.PropertyFilterSpec, size int32, visit func(Sent[P]) error) error {
	return s.Reading(ctx, func() error {
		collector := s.Content.PropertyCollector
		var request any = &types.RetrievePropertiesEx{This: collector, SpecSet: filters, Options: types.RetrieveOptions{MaxObjects: size}}
		for {
			read, err := send[page[P]](ctx, s, vimMessage(request))
			if err != nil {
				return err
			}
			for _, object := range read.Objects {
				// That is how a read reports an expired session.
				if err = cmp.Or(err, s.Withheld(object.Obj, object.MissingSet, OfKind("NotAuthenticated"))); err == nil {
					err = visit(object)
				}
			}
			if err != nil && read.Token != "" {
				s.removals = append(s.removals, &types.CancelRetrievePropertiesEx{This: collector, Token: read.Token})
			}
			if err != nil || read.Token == "" {
				return err
			}
			request = &types.ContinueRetrievePropertiesEx{This: collector, Token: read.Token}
		}
	})
}

type page[P any] struct {
	Token   string    `xml:"token"`
	Objects []Sent[P] `xml:"objects"`
}

// ValueIn gives one of the properties that were read of an object.
func ValueIn[V any](object types.ObjectContent, path string) (value V, found bool) {
	value, found = lists.First(object.PropSet, func(property types.DynamicProperty) bool { return property.Name == path }).Val.(V)
	return value, found
}

// ErrUnset is what Property gives for a property that has no value.
var ErrUnset = errors.New("the property is not set")

// Property reads one property of one object.
func Property[V any](ctx context.Context, s *Session, object Ref, path string) (value V, err error) {
	found := false
	err = s.Retrieve(ctx, func(content types.ObjectContent) error {
		value, found = ValueIn[V](content, path)
		return cmp.Or(s.Missing(content, "NoPermission"), s.Withheld(object, content.MissingSet, IsBreakdown))
	}, FilterOf(object, path))
	if err == nil && !found {
		err = fmt.Errorf("%s of %s: %w", path, object.Value, ErrUnset)
	}
	return value, err
}

// Reader gives the read that plan.Converge takes: some properties of an object, in one request, as the object's type in
// govmomi's package mo or a type that it extends. The read gives nil if the object does not exist.
func Reader[M mo.Reference](s *Session, object Ref, paths ...string) func(context.Context) (*M, error) {
	return func(ctx context.Context) (seen *M, err error) {
		err = s.Retrieve(ctx, func(content types.ObjectContent) error {
			denial := s.Missing(content, "NoPermission", "ManagedObjectNotFound")
			if err := cmp.Or(denial, s.Withheld(object, content.MissingSet, IsBreakdown)); err != nil {
				return err
			}
			seen, content.Obj, content.MissingSet = new(M), Bare(content.Obj), nil
			return mo.LoadObjectContent([]types.ObjectContent{content}, seen)
		}, FilterOf(object, paths...))
		if IsGone(err) {
			return nil, nil
		}
		return seen, err
	}
}
