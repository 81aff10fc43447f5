package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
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
	Holders []vsphere.Ref
	// Objects are read themselves.
	Objects []vsphere.Ref
	// Paths are the properties to read of each type. A type with none has all of its properties read.
	Paths map[string][]string
}

func (l Listing) filter() types.PropertyFilterSpec {
	filter := types.PropertyFilterSpec{ReportMissingObjectsInResults: new(true), ObjectSet: From(l.Holders, Children, VMFolder, HostVMs, Pools, PoolVMs)}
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
	return vsphere.PageSize
}

// ListVMs visits each VM once, a page at a time. withheld says why a property could not be read.
func ListVMs(ctx context.Context, s *vsphere.Session, listing Listing, visit func(vm *vsphere.VM, withheld map[string]error)) error {
	gaps := func(object types.ObjectContent) (vsphere.Ref, []types.MissingProperty) {
		return object.Obj, object.MissingSet
	}
	return List(ctx, s, listing, gaps, func(object types.ObjectContent, withheld map[string]error) error {
		object.Obj, object.MissingSet = vsphere.Bare(object.Obj), nil
		loaded, err := mo.ObjectContentToType(object, true)
		if vm, isVM := loaded.(*vsphere.VM); isVM && err == nil {
			visit(vm, withheld)
		}
		return err
	})
}

// List visits each object once, in any form. It reads the objects that the server failed to read a second time, by
// themselves, and visits those last.
func List[O any](ctx context.Context, s *vsphere.Session, listing Listing, gaps func(O) (vsphere.Ref, []types.MissingProperty), visit func(O, map[string]error) error) error {
	var broken []vsphere.Ref
	err := walkOnce(ctx, s, listing, gaps, func(ref vsphere.Ref, object O, withheld map[string]error) error {
		switch {
		case len(listing.Holders) > 0 && vsphere.IsDenial(withheld["name"]):
			// A pool lists the VMs that this user may not see too.
			return nil
		case slices.ContainsFunc(slices.Collect(maps.Values(withheld)), vsphere.IsBreakdown):
			broken = append(broken, ref)
			return nil
		}
		return visit(object, withheld)
	})
	if err != nil {
		return err
	}
	return walkOnce(ctx, s, Listing{Objects: broken, Paths: listing.Paths}, gaps, func(_ vsphere.Ref, object O, withheld map[string]error) error {
		return visit(object, withheld)
	})
}

// walkOnce visits each object that still exists once, however often the walk has to start over.
func walkOnce[O any](ctx context.Context, s *vsphere.Session, listing Listing, gaps func(O) (vsphere.Ref, []types.MissingProperty), visit func(vsphere.Ref, O, map[string]error) error) error {
	filter := listing.filter()
	if len(filter.ObjectSet) == 0 {
		return nil
	}
	seen := map[vsphere.Ref]bool{}
	visitNew := func(object O) error {
		ref, missing := gaps(object)
		ref, withheld := vsphere.Bare(ref), map[string]error{}
		for i, property := range missing {
			err := s.Withheld(ref, missing[i:i+1], func(error) bool { return true })
			switch {
			case vsphere.IsFault(err, "NotAuthenticated"):
				return err
			case vsphere.IsGone(err):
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
		err := s.Reading(ctx, func() error {
			return vsphere.EachInPages(ctx, s, []types.PropertyFilterSpec{filter}, listing.pageSize(), visitNew)
		})
		if !vsphere.IsGone(err) || restarts == mostRestarts {
			return err
		}
	}
}
