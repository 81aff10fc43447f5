// Package property gives managed objects as the info modules return them with schema vsphere.
package property

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

// Selected has the properties of each object.
type Selected = map[plain.Link]map[string]any

// reader reads what the properties option selects, and follows references on the way.
type reader struct {
	session *vsphere.Session
	screen  *settings.Screen
	// objects has the properties that were read of each object.
	objects Selected
}

// ownKeys are what pyVmomi says of a managed object besides its properties.
func ownKeys(link plain.Link) map[string]any {
	return map[string]any{"_vimid": link.Value, "_vimref": link.String(), plain.TypeKey: link.TypeName()}
}

// Check checks the first name of each path, which is all that is known before the object is read.
func Check(kind string, paths []string) error {
	known := slices.Concat(plain.PropertyNames(kind), slices.Sorted(maps.Keys(ownKeys(plain.Link{}))), []string{"_moId"})
	var problems []error
	for _, path := range paths {
		if first, _, _ := strings.Cut(path, "."); !slices.Contains(known, first) {
			problems = append(problems, fmt.Errorf("properties: a %s has no %s%s",
				inventory.Noun(kind), first, phrase.HintAt(phrase.Nearest(first, known)).Aside()))
		}
	}
	return errors.Join(problems...)
}

// Select gives what the paths select from each object of one kind, or with no path, all of it. More objects take no more
// requests. The screen masks each secret that no path asks for.
func Select(ctx context.Context, s *vsphere.Session, screen *settings.Screen, refs []vsphere.Ref, paths []string) (Selected, error) {
	r := reader{session: s, screen: screen, objects: Selected{}}
	links := lists.Map(refs, func(ref vsphere.Ref) plain.Link { return plain.Link(ref) })
	selected, err := r.selectFrom(ctx, links, settings.SecretsLast(paths))
	for _, link := range links {
		for _, name := range slices.Sorted(maps.Keys(selected[link])) {
			if TooDeep(selected[link][name], 1) {
				selected[link][name] = nil
				r.session.Run.Warn("The property %s of %s is returned as unset, since it is nested too deeply for Ansible.", name, link)
			}
		}
	}
	return selected, err
}

func (r *reader) selectFrom(ctx context.Context, links []plain.Link, paths []string) (Selected, error) {
	if len(paths) == 0 {
		return r.readWhole(ctx, links)
	}
	firstNames := lists.Map(paths, func(path string) string { return strings.Split(path, ".")[0] })
	if err := r.read(ctx, links, firstNames...); err != nil {
		return nil, err
	}
	selected := Selected{}
	for _, link := range links {
		selected[link] = map[string]any{}
	}
	for _, path := range paths {
		names := strings.Split(path, ".")
		if err := r.readAlong(ctx, links, names); err != nil {
			return nil, err
		}
		// Objects of one kind can differ in their members, as a VMFS datastore and an NFS one do.
		found := len(links) == 0
		for link, picked := range selected {
			_, has := r.pick(picked, link, names, path)
			found = found || has
		}
		if !found {
			return nil, fmt.Errorf("the %s has no property %s", inventory.Noun(links[0].Type), path)
		}
	}
	for _, picked := range selected {
		for name, alias := range map[string]string{"_moId": "moid", "_vimref": "vimref"} {
			if value, asked := picked[name]; asked {
				picked[alias] = value
			}
		}
	}
	return selected, r.openReferences(ctx, paths, selected)
}

// openReferences gives a top-level reference that is asked for by its bare name as the whole object.
// Of a list of references pyVmomi opens only the first, and playbooks are written for that.
func (r *reader) openReferences(ctx context.Context, paths []string, selected Selected) error {
	var targets []plain.Link
	for link := range selected {
		for _, name := range paths {
			if target, has := firstLink(r.objects[link][name]); has && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	opened, err := r.readWhole(ctx, targets)
	if err != nil {
		return err
	}
	for link, picked := range selected {
		for _, name := range paths {
			target, has := firstLink(r.objects[link][name])
			if list, isList := picked[name].([]any); has && isList {
				picked[name] = slices.Concat([]any{opened[target]}, list[1:])
			} else if has {
				picked[name] = opened[target]
			}
		}
	}
	return nil
}

// firstLink is a value that is a reference, or the first item of a list of them.
func firstLink(value any) (link plain.Link, has bool) {
	if list, isList := value.([]any); isList && len(list) > 0 {
		value = list[0]
	}
	link, has = value.(plain.Link)
	return link, has
}

// readWhole reads every property of the objects. Few users may read them all, so a withheld one is only a warning.
func (r *reader) readWhole(ctx context.Context, links []plain.Link) (Selected, error) {
	objects, err := plain.ReadObjects(ctx, r.session, links, nil)
	whole := Selected{}
	for _, link := range links {
		object := objects[link]
		if names := slices.Sorted(maps.Keys(object.Withheld)); len(names) > 0 {
			r.session.Run.Warn("Some properties of %s are returned as unset (%s): %v.", link, phrase.List(names), object.Withheld[names[0]])
		}
		whole[link] = ownKeys(link)
		maps.Copy(whole[link], r.screen.Tree(object.Properties).(map[string]any))
	}
	return whole, err
}

// read reads properties of those objects that it has not read them of yet.
func (r *reader) read(ctx context.Context, links []plain.Link, names ...string) error {
	var unread []plain.Link
	for _, link := range links {
		if r.objects[link] == nil {
			r.objects[link] = ownKeys(link)
			r.objects[link]["_moId"] = link.Value
		}
		if _, has := r.objects[link][names[0]]; !has || len(names) > 1 {
			unread = append(unread, link)
		}
	}
	objects, err := plain.ReadObjects(ctx, r.session, unread, names)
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
func (r *reader) readAlong(ctx context.Context, from []plain.Link, path []string) error {
	values := lists.Map(from, func(link plain.Link) any { return link })
	for _, name := range path {
		var links []plain.Link
		for _, value := range values {
			if link, is := value.(plain.Link); is {
				links = append(links, link)
			}
		}
		if err := r.read(ctx, links, name); err != nil {
			return err
		}
		var next []any
		for _, value := range values {
			next = append(next, plain.AsList(r.membersOf(value)[name])...)
		}
		values = next
	}
	return nil
}

// membersOf is nil for a value that has no members.
func (r *reader) membersOf(value any) map[string]any {
	if link, is := value.(plain.Link); is {
		return r.objects[link]
	}
	members, _ := value.(map[string]any)
	return members
}

// pick adds what a path selects to what was picked before. In a list it selects from each item that has it.
// path is what remains of wholePath.
func (r *reader) pick(picked, from any, path []string, wholePath string) (_ any, found bool) {
	if len(path) == 0 || from == nil {
		return r.screen.Selected(wholePath, from), true
	}
	if list, isList := from.([]any); isList {
		items := make([]any, len(list))
		earlier, _ := picked.([]any)
		copy(items, earlier)
		for i := range list {
			var has bool
			items[i], has = r.pick(items[i], list[i], path, wholePath)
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
		members[path[0]], found = r.pick(members[path[0]], member, path[1:], wholePath)
	}
	return members, found
}
