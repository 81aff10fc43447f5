package vsphere

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	// wholePageSize is for reads of all properties, which can take 100 kB for one VM.
	wholePageSize = 50
	// mostRestarts bounds how often objects that are deleted under a listing can make it start over.
	mostRestarts = 20
)

// Listing is a read of many objects. Unlike other reads, it leaves out an object that is deleted meanwhile,
// and goes on past one that the server fails to read.
type Listing struct {
	// Holders are folders, datacenters, hosts, pools or vApps, whose VMs are read. A folder's vApps must be named too.
	Holders []Ref
	// Objects are read themselves.
	Objects []Ref
	// Paths are the properties to read of each type. A type with none has all of its properties read.
	Paths map[string][]string
}

func (l Listing) filter() types.PropertyFilterSpec {
	filter := types.PropertyFilterSpec{ReportMissingObjectsInResults: new(true), ObjectSet: startAt(l.Holders,
		hop("children", KindFolder, "childEntity", "children", "vmFolder"),
		hop("vmFolder", KindDatacenter, "vmFolder", "children"),
		hop("hostVMs", KindHost, "vm"),
		hop("pools", KindPool, "resourcePool", "pools", "poolVMs"),
		hop("poolVMs", KindPool, "vm"),
	)}
	for _, ref := range l.Objects {
		filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: ref})
	}
	for _, kind := range slices.Sorted(maps.Keys(l.Paths)) {
		paths := slices.Compact(slices.Sorted(slices.Values(l.Paths[kind])))
		filter.PropSet = append(filter.PropSet, types.PropertySpec{Type: kind, PathSet: paths, All: new(len(paths) == 0)})
	}
	return filter
}

func (l Listing) pageSize() int32 {
	for _, paths := range l.Paths {
		if len(paths) == 0 {
			return wholePageSize
		}
	}
	return pageSize
}

// ListVMs visits each VM once, a page at a time. withheld says why a property could not be read.
func (c *Client) ListVMs(ctx context.Context, listing Listing, visit func(vm *VM, withheld map[string]error)) error {
	gaps := func(object types.ObjectContent) (Ref, []types.MissingProperty) { return object.Obj, object.MissingSet }
	return list(ctx, c, listing, gaps, func(object types.ObjectContent, withheld map[string]error) error {
		object.Obj, object.MissingSet = plain(object.Obj), nil
		loaded, err := mo.ObjectContentToType(object, true)
		if vm, isVM := loaded.(*VM); isVM && err == nil {
			visit(vm, withheld)
		}
		return err
	})
}

// ListObjects visits each object once, a page at a time. Its properties are under their paths, and an unset one is left out.
func (c *Client) ListObjects(ctx context.Context, listing Listing, visit func(Link, Object)) error {
	gaps := func(sent sentObject) (Ref, []types.MissingProperty) { return sent.Obj, sent.MissingSet }
	return list(ctx, c, listing, gaps, func(sent sentObject, withheld map[string]error) error {
		object := Object{Properties: make(map[string]any, len(sent.PropSet)), Withheld: withheld}
		for _, property := range sent.PropSet {
			// A property's value names its own type.
			object.Properties[property.Name] = property.Val.value(reflect.TypeFor[string]())
		}
		visit(Link(plain(sent.Obj)), object)
		return nil
	})
}

// list reads the objects that the server failed to read a second time, by themselves, and visits those last.
func list[O any](ctx context.Context, c *Client, listing Listing, gaps func(O) (Ref, []types.MissingProperty), visit func(O, map[string]error) error) error {
	var broken []Ref
	err := walkOnce(ctx, c, listing, gaps, func(ref Ref, object O, withheld map[string]error) error {
		switch {
		case len(listing.Holders) > 0 && isDenial(withheld["name"]):
			// A pool lists the VMs that this user may not see too.
			return nil
		case slices.ContainsFunc(slices.Collect(maps.Values(withheld)), isBreakdown):
			broken = append(broken, ref)
			return nil
		}
		return visit(object, withheld)
	})
	if err != nil {
		return err
	}
	return walkOnce(ctx, c, Listing{Objects: broken, Paths: listing.Paths}, gaps, func(_ Ref, object O, withheld map[string]error) error {
		return visit(object, withheld)
	})
}

// walkOnce visits each object that still exists once, however often the walk has to start over.
func walkOnce[O any](ctx context.Context, c *Client, listing Listing, gaps func(O) (Ref, []types.MissingProperty), visit func(Ref, O, map[string]error) error) error {
	filter := listing.filter()
	if len(filter.ObjectSet) == 0 {
		return nil
	}
	seen := map[Ref]bool{}
	visitNew := func(object O) error {
		ref, missing := gaps(object)
		ref, withheld := plain(ref), map[string]error{}
		for i, property := range missing {
			err := c.withheld(ref, missing[i:i+1], func(error) bool { return true })
			switch {
			case IsFault(err, "NotAuthenticated"):
				return err
			case IsGone(err):
				return nil
			}
			withheld[property.Path] = err
		}
		if seen[ref] {
			return nil
		}
		seen[ref] = true
		return visit(ref, object, withheld)
	}
	for restarts := 0; ; restarts++ {
		err := c.reading(ctx, func() error {
			return eachInPages(ctx, c, []types.PropertyFilterSpec{filter}, listing.pageSize(), visitNew)
		})
		if !IsGone(err) || restarts == mostRestarts {
			return err
		}
	}
}
