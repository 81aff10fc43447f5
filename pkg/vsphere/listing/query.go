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

	isSecond bool
}

func (q Query) filter() (filter types.PropertyFilterSpec, pageSize int32) {
	holders := inventory.From(q.Holders, inventory.Children, inventory.VMFolder, inventory.HostVMs, inventory.Pools, inventory.PoolVMs)
	filter.ObjectSet, filter.ReportMissingObjectsInResults = slices.Concat(holders, inventory.From(q.Objects)), new(true)
	pageSize = vsphere.PageSize
	for _, kind := range slices.Sorted(maps.Keys(q.Paths)) {
		filter.PropSet = append(filter.PropSet, vsphere.Properties(kind, slices.Compact(slices.Sorted(slices.Values(q.Paths[kind])))...))
		if len(q.Paths[kind]) == 0 {
			pageSize = wholePageSize
		}
	}
	return filter, pageSize
}

// Each visits each object that still exists once, a page at a time, and says why each property that it lacks could not
// be read. It reads the objects that the server failed to read a second time, by themselves, and visits them last.
func Each[P any](ctx context.Context, s *vsphere.Session, query Query, visit func(vsphere.Sent[P], map[string]error) error) error {
	filter, pageSize := query.filter()
	if len(filter.ObjectSet) == 0 {
		return nil
	}
	seen, again := map[vsphere.Ref]bool{}, Query{Paths: query.Paths, isSecond: true}
	visitNew := func(object vsphere.Sent[P]) error {
		object.Obj = vsphere.Bare(object.Obj)
		if seen[object.Obj] || s.Withheld(object.Obj, object.MissingSet, vsphere.IsGone) != nil {
			return nil
		}
		seen[object.Obj] = true
		withheld := s.WithheldByPath(object.Obj, object.MissingSet)
		switch {
		case len(query.Holders) > 0 && vsphere.IsDenial(withheld["name"]):
			// A pool lists the VMs that this user may not see too.
			return nil
		case !query.isSecond && s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown) != nil:
			again.Objects = append(again.Objects, object.Obj)
			return nil
		}
		return visit(object, withheld)
	}
	for restarts := 0; ; restarts++ {
		switch err := vsphere.EachInPages(ctx, s, []types.PropertyFilterSpec{filter}, pageSize, visitNew); {
		case err == nil:
			return Each(ctx, s, again, visit)
		case !vsphere.IsGone(err) || restarts == mostRestarts:
			return err
		}
	}
}
