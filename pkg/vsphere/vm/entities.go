package vm

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// Named keeps the entities that typed names, by their name or by the end of their path.
func Named(inventory *vsphere.Inventory, entities []*vsphere.Entity, typed string) []*vsphere.Entity {
	return lists.Keep(entities, func(entity *vsphere.Entity) bool {
		path := inventory.Segments(entity)
		for start := range path {
			if spellsPath(typed, path[start:]) {
				return true
			}
		}
		return vsphere.SameName(typed, entity.Name)
	})
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// spellsPath reports whether typed is those stored names, joined by slashes.
func spellsPath(typed string, stored []string) bool {
	return vsphere.SameName(strings.Join(segments(typed), "/"), strings.Join(stored, "/"))
}

// Listed words some of the entities for a message.
func Listed(entities []*vsphere.Entity, word func(*vsphere.Entity) string) string {
	words := make([]string, len(entities))
	for i, entity := range entities {
		words[i] = word(entity)
	}
	return cmp.Or(phrase.List(words), "none")
}

// Unreadable names what keeps this user from reading objects of those kinds, one of which may be the one sought.
// It gives a clause to append to a message, or "".
func Unreadable(inventory *vsphere.Inventory, kinds ...string) string {
	var faults []string
	for _, err := range slices.Concat(inventory.Broken(kinds...), inventory.Nameless(kinds...)) {
		if !slices.Contains(faults, err.Error()) {
			faults = append(faults, err.Error())
		}
	}
	if len(faults) == 0 {
		return ""
	}
	return "; it may be one that could not be read: " + phrase.Abridge(faults, "; ", mostHints)
}

// Because gives the reason that an object, or a property of it, could not be read, as a clause to append to a message, or "".
func Because(inventory *vsphere.Inventory, ref *vsphere.Ref) string {
	if err := inventory.Unread(ref); err != nil {
		return ": " + err.Error()
	}
	return ""
}
