package vsphere

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// PageSize bounds the time and the memory that one reply takes.
const PageSize = 500

// Properties selects properties of the objects of a type.
func Properties(kind string, paths ...string) types.PropertySpec {
	return types.PropertySpec{Type: kind, PathSet: paths}
}

// FilterOf selects properties of one object, or with none named, all of them.
func FilterOf(object Ref, paths ...string) types.PropertyFilterSpec {
	wanted := Properties(object.Type, paths...)
	if len(paths) == 0 {
		wanted.All = new(true)
	}
	return types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: object}}, PropSet: []types.PropertySpec{wanted}}
}

// walkTries is how often a walk starts, if the inventory changes under it or the server fails to read a property.
const walkTries = 3

var errWalkAgain = errors.New("the server failed to read a property")

// Retrieve visits each object that the filters select. After a fault it starts over, so visit may see one twice.
func (s *Session) Retrieve(ctx context.Context, visit func(types.ObjectContent) error, filters ...types.PropertyFilterSpec) error {
	return RetrieveAs(ctx, s, filters, GapsOf, visit)
}

// Gaps gives the reference and the missing properties of an object that was decoded as O.
type Gaps[O any] func(O) (Ref, []types.MissingProperty)

// GapsOf is the Gaps of govmomi's form of an object.
func GapsOf(object types.ObjectContent) (Ref, []types.MissingProperty) {
	return object.Obj, object.MissingSet
}

// RetrieveAs is Retrieve for any form of an object.
func RetrieveAs[O any](ctx context.Context, s *Session, filters []types.PropertyFilterSpec, gaps Gaps[O], visit func(O) error) error {
	for try := 1; ; try++ {
		err := s.Reading(ctx, func() error {
			return EachInPages(ctx, s, filters, PageSize, func(object O) error {
				ref, missing := gaps(object)
				// That is how a read reports an expired session.
				if err := s.Withheld(ref, missing, func(fault error) bool { return IsFault(fault, "NotAuthenticated") }); err != nil {
					return err
				}
				if try < walkTries && s.Withheld(ref, missing, IsBreakdown) != nil {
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

// EachInPages reads in pages, so that a request's time limit need not cover the whole inventory.
// It is for use within Reading.
func EachInPages[O any](ctx context.Context, s *Session, filters []types.PropertyFilterSpec, size int32, visit func(O) error) error {
	var request any = &types.RetrievePropertiesEx{
		This: s.Content.PropertyCollector, SpecSet: filters, Options: types.RetrieveOptions{MaxObjects: size},
	}
	for {
		read, err := send[page[O]](ctx, s, vimMessage(request))
		if err != nil {
			return err
		}
		for _, object := range read.Objects {
			if err := visit(object); err != nil {
				if read.Token != "" {
					s.removeAtClose(&types.CancelRetrievePropertiesEx{This: s.Content.PropertyCollector, Token: read.Token})
				}
				return err
			}
		}
		if read.Token == "" {
			return nil
		}
		request = &types.ContinueRetrievePropertiesEx{This: s.Content.PropertyCollector, Token: read.Token}
	}
}

type page[O any] struct {
	Token   string `xml:"token"`
	Objects []O    `xml:"objects"`
}

// ErrUnset is what Property gives for a property that has no value.
var ErrUnset = errors.New("the property is not set")

// Property reads one property of one object.
func Property[V any](ctx context.Context, s *Session, object Ref, path string) (value V, err error) {
	found := false
	err = s.Retrieve(ctx, func(content types.ObjectContent) error {
		for _, property := range content.PropSet {
			value, found = property.Val.(V)
		}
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
