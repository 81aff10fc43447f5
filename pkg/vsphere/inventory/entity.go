package inventory

import (
	"cmp"
	"slices"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

// Entity is what has been read of one inventory object. Every kind has Ref, Name and Parent. The rest serves to
// place and describe VMs; for the properties of any other kind there is vsphere.Reader.
type Entity struct {
	Ref vsphere.Ref
	// Name is as vSphere stores it, with escapes.
	Name   string
	Parent vsphere.Ref
	// Folder is a vApp's place among the VMs. Its Parent is a pool.
	Folder vsphere.Ref

	// A host or compute resource reaches Networks and Datastores. A datacenter holds Networks.
	Networks, Datastores []vsphere.Ref
	// RootPool and Browser belong to a compute resource.
	RootPool, Browser vsphere.Ref
	// Unusable says why a host or datastore can take no VM now.
	Unusable string
	// OwnName is the one that a host gives itself.
	OwnName string
	// WithoutDRS says that a cluster is known to have DRS off.
	WithoutDRS bool

	FreeSpace  int64
	FileSystem string
	URL        string
	StorageDRS bool

	// Key, Switch and VLAN belong to a distributed portgroup, and UUID to its switch.
	Key    string
	Switch vsphere.Ref
	VLAN   *int32
	UUID   string
	// PrivateVLAN is the secondary id of a portgroup that is in a private VLAN.
	PrivateVLAN *int32
	// LogicalSwitch is the NSX id of an opaque network or of a portgroup.
	LogicalSwitch, OpaqueType string
}

// Is reports whether the entity is of one of those kinds.
func (e *Entity) Is(kinds ...string) bool {
	return e != nil && slices.Contains(kinds, e.Ref.Type)
}

// Label is the name as people see it.
func (e *Entity) Label() string {
	if e == nil {
		return ""
	}
	return cmp.Or(vsphere.Unescape(e.Name), e.Ref.Value)
}

// Refs gives the entities' references.
func Refs(entities []*Entity) []vsphere.Ref {
	return lists.Map(entities, func(entity *Entity) vsphere.Ref { return entity.Ref })
}
