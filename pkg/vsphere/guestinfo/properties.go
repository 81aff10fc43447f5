package guestinfo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// propertyReader reads what the properties option selects, and follows references on the way.
type propertyReader struct {
	client *vsphere.Client
	warn   func(format string, args ...any)
	// objects has the properties that were read of each object.
	objects map[vsphere.Link]map[string]any
}

// ownKeys are what pyVmomi says of a managed object besides its properties.
func ownKeys(link vsphere.Link) map[string]any {
	return map[string]any{"_vimid": link.Value, "_vimref": link.String(), vsphere.TypeKey: link.TypeName()}
}

// vmKeys lists what a path into a VM can start with.
func vmKeys() []string {
	return slices.Concat(vsphere.PropertyNames(vsphere.KindVM), slices.Sorted(maps.Keys(ownKeys(vsphere.Link{}))), []string{"_moId"})
}

// readProperties gives what the paths select from a VM, or with no path, all of it.
func (r *propertyReader) readProperties(ctx context.Context, vm vsphere.Link, paths []string) (map[string]any, error) {
	if len(paths) == 0 {
		all, err := r.readWhole(ctx, vm)
		all["_moId"] = vm.Value
		return all, err
	}
	var firstNames []string
	for _, path := range paths {
		firstNames = append(firstNames, strings.Split(path, ".")[0])
	}
	if err := r.read(ctx, []vsphere.Link{vm}, firstNames...); err != nil {
		return nil, err
	}
	picked := map[string]any{}
	for _, path := range paths {
		names := strings.Split(path, ".")
		if err := r.readAlong(ctx, vm, names); err != nil {
			return nil, err
		}
		if _, found := r.pick(picked, vm, names); !found {
			return nil, fmt.Errorf("the VM has no property %s", path)
		}
	}
	for name, alias := range map[string]string{"_moId": "moid", "_vimref": "vimref"} {
		if value, asked := picked[name]; asked {
			picked[alias] = value
		}
	}
	return picked, r.openReferences(ctx, vm, paths, picked)
}

// openReferences gives a top-level reference that is asked for by its bare name as the whole object.
// Of a list of references pyVmomi opens only the first, and playbooks are written for that.
func (r *propertyReader) openReferences(ctx context.Context, vm vsphere.Link, paths []string, picked map[string]any) (err error) {
	for _, name := range paths {
		switch value := r.objects[vm][name].(type) {
		case vsphere.Link:
			picked[name], err = r.readWhole(ctx, value)
		case []any:
			if links := linksIn(value); len(links) > 0 {
				opened := slices.Clone(picked[name].([]any))
				opened[0], err = r.readWhole(ctx, links[0])
				picked[name] = opened
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readWhole reads every property of an object. Few users may read them all, so a withheld one is only a warning.
func (r *propertyReader) readWhole(ctx context.Context, link vsphere.Link) (map[string]any, error) {
	objects, err := r.client.ReadObjects(ctx, []vsphere.Link{link}, nil)
	object, all := objects[link], ownKeys(link)
	if names := slices.Sorted(maps.Keys(object.Withheld)); len(names) > 0 {
		r.warn("Some properties of %s are returned as unset (%s): %v.", link, phrase.List(names), object.Withheld[names[0]])
	}
	maps.Copy(all, object.Properties)
	return all, err
}

// read reads properties of those objects that it has not read them of yet.
func (r *propertyReader) read(ctx context.Context, links []vsphere.Link, names ...string) error {
	var unread []vsphere.Link
	for _, link := range links {
		if r.objects[link] == nil {
			r.objects[link] = ownKeys(link)
			r.objects[link]["_moId"] = link.Value
		}
		if _, has := r.objects[link][names[0]]; !has || len(names) > 1 {
			unread = append(unread, link)
		}
	}
	objects, err := r.client.ReadObjects(ctx, unread, names)
	for _, link := range unread {
		for _, name := range names {
			if withheld := objects[link].Withheld[name]; withheld != nil {
				return withheld
			}
		}
		maps.Copy(r.objects[link], objects[link].Properties)
	}
	return err
}

// readAlong reads the objects that a path leads through, with one paged request for each step.
func (r *propertyReader) readAlong(ctx context.Context, from vsphere.Link, path []string) error {
	values := []any{from}
	for _, name := range path {
		if err := r.read(ctx, linksIn(values), name); err != nil {
			return err
		}
		var next []any
		for _, value := range values {
			switch member := r.membersOf(value)[name].(type) {
			case []any:
				next = append(next, member...)
			default:
				next = append(next, member)
			}
		}
		values = next
	}
	return nil
}

func linksIn(values []any) (links []vsphere.Link) {
	for _, value := range values {
		if link, is := value.(vsphere.Link); is {
			links = append(links, link)
		}
	}
	return links
}

// membersOf is nil for a value that has no members.
func (r *propertyReader) membersOf(value any) map[string]any {
	if link, is := value.(vsphere.Link); is {
		return r.objects[link]
	}
	members, _ := value.(map[string]any)
	return members
}

// pick adds what a path selects to what was picked before. In a list it selects from each item that has it.
func (r *propertyReader) pick(picked, from any, path []string) (_ any, found bool) {
	if len(path) == 0 || from == nil {
		return from, true
	}
	if list, isList := from.([]any); isList {
		items := make([]any, len(list))
		earlier, _ := picked.([]any)
		copy(items, earlier)
		for i := range list {
			var has bool
			items[i], has = r.pick(items[i], list[i], path)
			found = found || has
		}
		return items, found || len(list) == 0
	}
	source := r.membersOf(from)
	if source == nil {
		return picked, false
	}
	members, _ := picked.(map[string]any)
	if members == nil {
		members = map[string]any{}
	}
	if member, has := source[path[0]]; has {
		members[path[0]], found = r.pick(members[path[0]], member, path[1:])
	}
	return members, found
}
