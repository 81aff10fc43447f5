package inventory

import (
	"cmp"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// Named keeps the entities that typed names, by their name or by the end of their path.
func (v *Inventory) Named(entities []*Entity, typed string) []*Entity {
	return lists.Keep(entities, func(entity *Entity) bool {
		path := v.Segments(entity)
		for start := range path {
			if Spells(typed, path[start:]) {
				return true
			}
		}
		return vsphere.SameName(typed, entity.Name)
	})
}

// Split gives the names in a path.
func Split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Spells reports whether typed is those stored names, joined by slashes.
func Spells(typed string, stored []string) bool {
	return vsphere.SameName(strings.Join(Split(typed), "/"), strings.Join(stored, "/"))
}

// Listed words some of the entities for a message.
func Listed(entities []*Entity, word func(*Entity) string) string {
	return cmp.Or(phrase.List(lists.Map(entities, word)), "none")
}

// LastSegment is the last name in a path, with any slashes after it.
func LastSegment(path string) string {
	return path[strings.LastIndex(strings.TrimRight(path, "/"), "/")+1:]
}

// NearPath names the VMs that have the path's last name under another path, or else those of the names that are like it.
// It gives a clause to append to a message, or "".
func (v *Inventory) NearPath(path string, names []string) string {
	name := LastSegment(path)
	if others := v.Named(v.All(vsphere.KindVM), name); len(others) > 0 {
		return "; there is " + Listed(others, v.Path)
	}
	return phrase.Near(name, names).Clause()
}
