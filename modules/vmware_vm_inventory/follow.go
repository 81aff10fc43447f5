package vmwarevminventory

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

// follower reads the paths that lead through references, with one listing for each step however many VMs take it.
type follower struct {
	screen  *settings.Screen
	lookups map[target]*lookup
	unread  []*lookup
	// routes saves working out the same one for each object.
	routes map[[2]string]route
	err    error
}

type target struct {
	link plain.Link
	path string
}

// lookup stands in a VM's variables for a value of another object, which is filled in later.
type lookup struct {
	link  plain.Link
	route route
	value any
}

// MarshalJSON writes the value that was found.
func (l *lookup) MarshalJSON() ([]byte, error) { return json.Marshal(l.value) }

// Value lets property.TooDeep see the value that was found.
func (l *lookup) Value() any { return l.value }

func newFollower(screen *settings.Screen) *follower {
	return &follower{screen: screen, lookups: map[target]*lookup{}, routes: map[[2]string]route{}}
}

// follow gives what the rest of a route selects from the value of its property.
func (f *follower) follow(value any, along route) any {
	return f.descend(f.screen.Selected(along.path, value), along.rest)
}

// descend gives what a path selects from a value. From a list it selects in each item.
func (f *follower) descend(value any, path []string) any {
	if len(path) == 0 {
		return asVariable(value)
	}
	switch value := value.(type) {
	case map[string]any:
		return f.descend(value[path[0]], path[1:])
	case []any:
		return lists.Map(value, func(item any) any { return f.descend(item, path) })
	case plain.Link:
		if slices.Equal(path, []string{"_moId"}) {
			return value.Value
		}
		return f.lookUp(target{value, strings.Join(path, ".")})
	}
	return nil
}

func (f *follower) lookUp(at target) *lookup {
	if known := f.lookups[at]; known != nil {
		return known
	}
	next := &lookup{link: at.link, route: f.route(at.link.Type, at.path)}
	f.lookups[at] = next
	if next.route.property != "" {
		f.unread = append(f.unread, next)
	}
	return next
}

// route notes a first name that is a slip. One that only another type has, as a portgroup has key and a network has not, gives null.
func (f *follower) route(kind, path string) route {
	key := [2]string{kind, path}
	if _, known := f.routes[key]; !known {
		found, members := routeTo(kind, path)
		f.routes[key] = found
		if found.property == "" && !isPropertyOfAny(found.rest[0]) {
			f.err = fmt.Errorf("subproperties: a %s has no %s%s", kind, found.rest[0], phrase.HintAt(phrase.Nearest(found.rest[0], members)).Aside())
		}
	}
	return f.routes[key]
}

func isPropertyOfAny(name string) bool {
	extending := []string{
		vsphere.KindCluster, vsphere.KindVApp, vsphere.KindPortgroup, vsphere.KindOpaque, vsphere.KindPod, vsphere.KindDatacenter,
	}
	return slices.ContainsFunc(extending, func(kind string) bool { return slices.Contains(plain.PropertyNames(kind), name) })
}

// finish fills in every lookup. One that cannot be read stays null, with a warning.
func (f *follower) finish(ctx context.Context, s *vsphere.Session, warnings *listing.Warnings) error {
	for len(f.unread) > 0 && f.err == nil {
		query, waiting := listing.Query{Paths: map[string][]string{}}, map[plain.Link][]*lookup{}
		for _, next := range f.unread {
			if waiting[next.link] == nil {
				query.Objects = append(query.Objects, vsphere.Ref(next.link))
			}
			waiting[next.link] = append(waiting[next.link], next)
			query.Paths[next.link.Type] = append(query.Paths[next.link.Type], next.route.property)
		}
		f.unread = nil
		err := plain.ListObjects(ctx, s, query, func(link plain.Link, object plain.Object) {
			if len(object.Withheld) > 0 {
				warnings.Add("Some subproperties are null, since on these objects "+listing.Unread(object.Withheld), link.Value)
			}
			for _, next := range waiting[link] {
				next.value = f.follow(object.Properties[next.route.property], next.route)
			}
		})
		if err != nil {
			return err
		}
	}
	return f.err
}
