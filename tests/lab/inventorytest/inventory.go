// Package inventorytest builds inventories for tests that have no server.
package inventorytest

import (
	"path"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Inventory is addressed by paths. Each entity's id is its path.
type Inventory struct {
	*inventory.Inventory
}

// New holds only the root folder.
func New() Inventory {
	inv := Inventory{inventory.New()}
	root := vsphere.Ref{Type: vsphere.KindFolder, Value: "/"}
	inv.Entities[root] = &inventory.Entity{Ref: root, Name: "Datacenters"}
	return inv
}

// Add makes entities of one kind. A parent that is missing becomes a folder.
func (v Inventory) Add(kind string, paths ...string) {
	for _, own := range paths {
		if v.At(path.Dir(own)) == nil {
			v.Add(vsphere.KindFolder, path.Dir(own))
		}
		ref := vsphere.Ref{Type: kind, Value: own}
		v.Entities[ref] = &inventory.Entity{Ref: ref, Name: path.Base(own), Parent: v.At(path.Dir(own)).Ref}
	}
}

// At is the entity with that path, or nil.
func (v Inventory) At(path string) *inventory.Entity {
	for ref, entity := range v.Entities {
		if ref.Value == path {
			return entity
		}
	}
	return nil
}

// Refs gives the references of the entities with those paths.
func (v Inventory) Refs(paths ...string) (refs []vsphere.Ref) {
	for _, path := range paths {
		refs = append(refs, v.At(path).Ref)
	}
	return refs
}

// PathOf is the path that an entity was added by, or "" for none.
func PathOf(entity *inventory.Entity) string {
	if entity == nil {
		return ""
	}
	return entity.Ref.Value
}
