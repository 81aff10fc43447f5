package vmwarevminventory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
)

// scope is one entry of resources: the objects of one key that have one of the names, narrowed by the scopes within.
type scope struct {
	key    string
	names  []string
	within []scope
}

// kindsByKey gives the types that each key of resources stands for. As in the API, a type includes those that extend it.
func kindsByKey() map[string][]string {
	return map[string][]string{
		"datacenter":               {vsphere.KindDatacenter},
		"folder":                   {vsphere.KindFolder},
		"compute_resource":         {vsphere.KindCompute, vsphere.KindCluster},
		"cluster_compute_resource": {vsphere.KindCluster},
		"host_system":              {vsphere.KindHost},
		"resource_pool":            {vsphere.KindPool, vsphere.KindVApp},
		"virtual_app":              {vsphere.KindVApp},
	}
}

func readScopes[E any](entries []E) (scopes []scope, err error) {
	for _, entry := range entries {
		members, isDict := any(entry).(map[string]any)
		if !isDict {
			return nil, errors.New("resources: each entry must be a dictionary, such as {datacenter: [DC1]}")
		}
		var read scope
		for _, key := range slices.Sorted(maps.Keys(members)) {
			switch {
			case key == "resources":
				read.within, err = readScopes(plain.AsList(members[key]))
			case kindsByKey()[key] == nil:
				err = fmt.Errorf("resources: %s is not one of %s", key, strings.Join(slices.Sorted(maps.Keys(kindsByKey())), ", "))
			case read.key != "":
				err = fmt.Errorf("resources: one entry has both %s and %s; give each its own, or put one under the other's resources", read.key, key)
			default:
				read.key = key
				read.names, err = readNames(key, members[key])
			}
			if err != nil {
				return nil, err
			}
		}
		scopes = append(scopes, read)
	}
	return scopes, nil
}

func readNames(key string, value any) (names []string, err error) {
	for _, name := range plain.AsList(value) {
		switch name.(type) {
		case nil, map[string]any, []any:
			return nil, fmt.Errorf("resources: %s must be a list of names; a nested resources goes beside %s, at the same indentation", key, key)
		}
		names = append(names, fmt.Sprint(name))
	}
	return names, nil
}

// narrow gives the containers that the scopes select within others, and words each name that matches nothing.
func narrow(layout listing.Layout, containers []*inventory.Entity, scopes []scope) (selected []*inventory.Entity, unmatched []string) {
	if len(scopes) == 0 {
		return containers, nil
	}
	below := layout.Below(containers)
	for _, s := range scopes {
		matches, kinds := containers, kindsByKey()[s.key]
		if len(s.names) > 0 {
			matches = nil
		}
		for _, name := range s.names {
			named := lists.Keep(below, func(entity *inventory.Entity) bool { return entity.Is(kinds...) && vsphere.SameName(name, entity.Name) })
			if len(named) == 0 {
				unmatched = append(unmatched, s.key+" "+name)
			}
			matches = append(matches, named...)
		}
		inner, innerUnmatched := narrow(layout, matches, s.within)
		selected, unmatched = append(selected, inner...), append(unmatched, innerUnmatched...)
	}
	return selected, unmatched
}
