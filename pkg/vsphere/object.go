package vsphere

import (
	"reflect"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// Ref names a managed object.
type Ref = types.ManagedObjectReference

// VM is a virtual machine or a template. Config is nil while it is being created, and when it is inaccessible.
type VM = mo.VirtualMachine

// The types of managed objects that make up the inventory.
const (
	KindEntity     = "ManagedEntity"
	KindVM         = "VirtualMachine"
	KindFolder     = "Folder"
	KindDatacenter = "Datacenter"
	KindCluster    = "ClusterComputeResource"
	KindCompute    = "ComputeResource"
	KindHost       = "HostSystem"
	KindPool       = "ResourcePool"
	KindVApp       = "VirtualApp"
	KindDatastore  = "Datastore"
	KindPod        = "StoragePod"
	KindNetwork    = "Network"
	KindPortgroup  = "DistributedVirtualPortgroup"
	KindOpaque     = "OpaqueNetwork"
	// vCenter's own distributed switches are of the second type, which extends the first.
	KindSwitch       = "DistributedVirtualSwitch"
	KindVMwareSwitch = "VmwareDistributedVirtualSwitch"
)

// Bare drops the server's GUID, which only some replies carry, so that refs compare equal.
func Bare(ref Ref) Ref {
	return Ref{Type: ref.Type, Value: ref.Value}
}

// MemberName is a field's name in the API, or "" if it is no property.
func MemberName(field reflect.StructField) (name string, optional bool) {
	tag, tagged := field.Tag.Lookup("xml")
	if !tagged {
		// Managed objects have only JSON names.
		tag = field.Tag.Get("json")
	}
	name, flags, _ := strings.Cut(tag, ",")
	if name == "self" || name == "_this" {
		return "", false
	}
	return name, strings.Contains(flags, "omitempty")
}
