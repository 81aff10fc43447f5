// Package vmtest builds inventories for tests that have no server.
package vmtest

import (
	"path"

	"settle/pkg/vsphere"
)

// Inventory is addressed by paths. Each entity's id is its path.
type Inventory struct {
	*vsphere.Inventory
}

// NewInventory holds only the root folder.
func NewInventory() Inventory {
	inventory := Inventory{vsphere.NewInventory()}
	root := vsphere.Ref{Type: vsphere.KindFolder, Value: "/"}
	inventory.Entities[root] = &vsphere.Entity{Ref: root, Name: "Datacenters"}
	return inventory
}

// Add makes entities of one kind. A parent that is missing becomes a folder.
func (v Inventory) Add(kind string, paths ...string) {
	for _, own := range paths {
		if v.At(path.Dir(own)) == nil {
			v.Add(vsphere.KindFolder, path.Dir(own))
		}
		ref := vsphere.Ref{Type: kind, Value: own}
		v.Entities[ref] = &vsphere.Entity{Ref: ref, Name: path.Base(own), Parent: v.At(path.Dir(own)).Ref}
	}
}

// At is the entity with that path, or nil.
func (v Inventory) At(path string) *vsphere.Entity {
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
func PathOf(entity *vsphere.Entity) string {
	if entity == nil {
		return ""
	}
	return entity.Ref.Value
}
