// Package inventory reads the tree of a server's objects, and finds one of any kind by its name or its path.
package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Inventory is the part of the server's inventory that has been read so far.
type Inventory struct {
	Entities map[vsphere.Ref]*Entity
	// Order has the entities as the server first listed them.
	Order []*Entity
	// Fields are the custom attributes that vCenter defines, and FieldManager sets their values.
	Fields       []types.CustomFieldDef
	FieldManager vsphere.Ref

	unread map[vsphere.Ref]error
}

// New makes an empty inventory.
func New() *Inventory {
	return &Inventory{Entities: map[vsphere.Ref]*Entity{}, unread: map[vsphere.Ref]error{}}
}

// Load merges what was read of an object into the inventory. An object whose name was withheld is left out.
func (v *Inventory) Load(s *vsphere.Session, object types.ObjectContent) {
	v.noteUnread(s, object)
	ref := vsphere.Bare(object.Obj)
	if fields, has := vsphere.ValueIn[types.ArrayOfCustomFieldDef](object, "field"); has {
		v.Fields, v.FieldManager = fields.CustomFieldDef, ref
	}
	entity := cmp.Or(v.Entities[ref], &Entity{Ref: ref})
	for _, property := range object.PropSet {
		entity.set(property.Name, property.Val)
	}
	if err := v.Unread(&ref); err != nil && entity.Is(vsphere.KindDatastore) || vsphere.IsBreakdown(err) && entity.Is(vsphere.KindHost) {
		entity.Unusable = fmt.Sprintf("unreadable (%v)", err)
	}
	if entity.Name != "" {
		if v.Entities[ref] == nil {
			v.Order = append(v.Order, entity)
		}
		v.Entities[ref] = entity
		s.NoteName(ref, entity.Name)
	}
}

// Get returns an entity, or nil for one that is unset, unread or hidden from this user.
func (v *Inventory) Get(ref *vsphere.Ref) *Entity {
	if ref == nil {
		return nil
	}
	return v.Entities[vsphere.Bare(*ref)]
}

// Resolve returns the known entities among refs.
func (v *Inventory) Resolve(refs []vsphere.Ref) []*Entity {
	var entities []*Entity
	for _, ref := range refs {
		if entity := v.Get(&ref); entity != nil && !slices.Contains(entities, entity) {
			entities = append(entities, entity)
		}
	}
	return entities
}

// All lists the entities of those kinds, by path.
func (v *Inventory) All(kinds ...string) []*Entity {
	var entities []*Entity
	paths := map[*Entity]string{}
	for _, entity := range v.Entities {
		if entity.Is(kinds...) {
			entities, paths[entity] = append(entities, entity), v.Path(entity)
		}
	}
	slices.SortFunc(entities, func(a, b *Entity) int {
		return cmp.Or(cmp.Compare(paths[a], paths[b]), cmp.Compare(a.Ref.Value, b.Ref.Value))
	})
	return entities
}

// Parent is the entity's parent, or nil.
func (v *Inventory) Parent(entity *Entity) *Entity {
	if entity == nil {
		return nil
	}
	return v.Get(&entity.Parent)
}

// SwitchOf is a portgroup's distributed switch, or nil if that could not be read.
func (v *Inventory) SwitchOf(portgroup *Entity) *Entity {
	if parent := v.Get(new(OnSwitch.Of(portgroup))); UUID.Of(parent) != "" {
		return parent
	}
	return nil
}

// Attach puts a network on a switch that the server has told of in another way than by its properties.
func (v *Inventory) Attach(network *Entity, ref vsphere.Ref, name, uuid string) {
	v.Entities[ref] = &Entity{Ref: ref, Name: name}
	UUID.Set(v.Entities[ref], uuid)
	OnSwitch.Set(network, ref)
}

// Enclosing is the entity itself or its nearest ancestor of those kinds, or nil.
func (v *Inventory) Enclosing(entity *Entity, kinds ...string) *Entity {
	for entity != nil && !entity.Is(kinds...) {
		entity = cmp.Or(v.Parent(entity), v.Get(&entity.Folder))
	}
	return entity
}

// AnyAbove reports whether the entity lies, at any depth, in one that is wanted. A vApp is in both a pool and a folder.
func (v *Inventory) AnyAbove(entity *Entity, wanted func(*Entity) bool) bool {
	return slices.ContainsFunc(v.Resolve([]vsphere.Ref{entity.Parent, entity.Folder}), func(above *Entity) bool {
		return wanted(above) || v.AnyAbove(above, wanted)
	})
}

// IsBelow reports whether the entity lies in the container, at any depth.
func (v *Inventory) IsBelow(entity, container *Entity) bool {
	return v.AnyAbove(entity, func(above *Entity) bool { return above == container })
}

// Segments are the stored names from below the root folder down to the entity.
func (v *Inventory) Segments(entity *Entity) []string {
	var names []string
	for entity != nil && (entity.Parent != vsphere.Ref{} || !entity.Is(vsphere.KindFolder)) {
		names = append(names, entity.Name)
		entity = v.Get(new(cmp.Or(entity.Folder, entity.Parent)))
	}
	slices.Reverse(names)
	return names
}

// Path is the entity's inventory path, such as /DC/vm/web.
func (v *Inventory) Path(entity *Entity) string {
	return "/" + strings.Join(v.Segments(entity), "/")
}
