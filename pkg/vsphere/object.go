package vsphere

import (
	"iter"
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

// Members gives the fields of one of govmomi's structs that are properties, under the API's names.
func Members(kind reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(kind) {
			tag, tagged := field.Tag.Lookup("xml")
			if !tagged {
				// Managed objects have only JSON names.
				tag = field.Tag.Get("json")
			}
			if name, _, _ := strings.Cut(tag, ","); name != "" && name != "self" && name != "_this" && !yield(name, field) {
				return
			}
		}
	}
}

// Escape gives a name as vSphere stores it.
func Escape(name string) string {
	return strings.NewReplacer("%", "%25", "/", "%2f", `\`, "%5c").Replace(name)
}

// Unescape gives a stored name as people see it.
func Unescape(stored string) string {
	if !strings.Contains(stored, "%") {
		return stored
	}
	return strings.NewReplacer("%25", "%", "%2f", "/", "%2F", "/", "%5c", `\`, "%5C", `\`).Replace(stored)
}

// SameName reports whether typed is a stored name, in either form.
func SameName(typed, stored string) bool {
	return typed == stored || typed == Unescape(stored)
}
