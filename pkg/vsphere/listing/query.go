// Package listing reads many objects at once for the modules that list them: where to look, where each one is, and what
// to say of those that cannot be read.
package listing

import (
	"context"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

const (
	// wholePageSize is for reads of all properties, which can take 100 kB for one VM.
	wholePageSize = 50
	// mostRestarts bounds how often objects that are deleted under a listing can make it start over.
	mostRestarts = 20
)

// Query is a read of many objects. Unlike other reads, it leaves out an object that is deleted meanwhile,
// and goes on past one that the server fails to read.
type Query struct {
	// Holders are folders, datacenters, hosts, pools or vApps, whose VMs are read. A folder's vApps must be named too.
	Holders []vsphere.Ref
	// Objects are read themselves.
	Objects []vsphere.Ref
	// Paths are the properties to read of each type. A type with none has all of its properties read.
	Paths map[string][]string
}

func (q Query) filter() (filter types.PropertyFilterSpec, pageSize int32) {
	holders := inventory.From(q.Holders, inventory.Children, inventory.VMFolder, inventory.HostVMs, inventory.Pools, inventory.PoolVMs)
	filter.ObjectSet, filter.ReportMissingObjectsInResults = append(holders, inventory.From(q.Objects)...), new(true)
	pageSize = vsphere.PageSize
	for _, kind := range slices.Sorted(maps.Keys(q.Paths)) {
		paths := slices.Compact(slices.Sorted(slices.Values(q.Paths[kind])))
		filter.PropSet = append(filter.PropSet, types.PropertySpec{Type: kind, PathSet: paths, All: new(len(paths) == 0)})
		if len(paths) == 0 {
			pageSize = wholePageSize
		}
	}
	return filter, pageSize
}

// Visit gets an object, and why each property that it lacks could not be read.
type Visit[O any] func(object O, withheld map[string]error) error

// Each visits each object once, a page at a time. It reads those that the server failed to read a second time,
// by themselves, and visits them last.
func Each[O any](ctx context.Context, s *vsphere.Session, query Query, gaps vsphere.Gaps[O], visit Visit[O]) error {
	again := Query{Paths: query.Paths}
	err := walkOnce(ctx, s, query, gaps, func(object O, withheld map[string]error) error {
		switch ref, _ := gaps(object); {
		case len(query.Holders) > 0 && vsphere.IsDenial(withheld["name"]):
			// A pool lists the VMs that this user may not see too.
			return nil
		case slices.ContainsFunc(slices.Collect(maps.Values(withheld)), vsphere.IsBreakdown):
			again.Objects = append(again.Objects, vsphere.Bare(ref))
			return nil
		}
		return visit(object, withheld)
	})
	if err != nil {
		return err
	}
	return walkOnce(ctx, s, again, gaps, visit)
}

// walkOnce visits each object that still exists once, however often the walk has to start over.
func walkOnce[O any](ctx context.Context, s *vsphere.Session, query Query, gaps vsphere.Gaps[O], visit Visit[O]) error {
	filter, pageSize := query.filter()
	if len(filter.ObjectSet) == 0 {
		return nil
	}
	seen := map[vsphere.Ref]bool{}
	visitNew := func(object O) error {
		ref, missing := gaps(object)
		ref = vsphere.Bare(ref)
		switch err := s.Missing(types.ObjectContent{Obj: ref, MissingSet: missing}, "NotAuthenticated", "ManagedObjectNotFound"); {
		case err != nil && !vsphere.IsGone(err):
			return err
		case err != nil || seen[ref]:
			return nil
		}
		seen[ref] = true
		return visit(object, s.WithheldByPath(ref, missing))
	}
	for restarts := 0; ; restarts++ {
		err := s.Reading(ctx, func() error {
			return vsphere.EachInPages(ctx, s, []types.PropertyFilterSpec{filter}, pageSize, visitNew)
		})
		if !vsphere.IsGone(err) || restarts == mostRestarts {
			return err
		}
	}
}
