package change

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/vmread"
)

// Server is what has been read from the server, apart from the VM itself.
type Server struct {
	VCenter    bool
	APIVersion vsphere.APIVersion
	Inventory  *inventory.Inventory

	// The rest is read only when a Set's Needs ask for it.
	ComputeRead, HostsRead, SwitchesRead bool
	// Reach is the host or cluster whose networks and datastores the VM can use.
	Reach *inventory.Entity
	// Source is the VM to clone, and SnapshotConfig its configuration at the snapshot to clone.
	Source         *vsphere.VM
	SnapshotConfig *types.VirtualMachineConfigInfo
	// Versions has the hardware versions by environment browser.
	Versions map[vsphere.Ref][]types.VirtualMachineConfigOptionDescriptor
	// Advice has the datastores that Storage DRS recommends, by datastore cluster.
	Advice    map[vsphere.Ref][]vsphere.Ref
	SavedSpec *types.CustomizationSpec
	// MemoryPolicy is the id of the storage policy for persistent memory.
	MemoryPolicy *string
	// DiskUses says which snapshots and VMs have which disk files.
	DiskUses *vmread.DiskUses
	// Folders has what the server has said of top folders that were given by name.
	Folders map[datastore.TopFolder]FolderID
	// ReadOnlyDatastores has the datastores in Reach on which the user may not allocate space. It is nil until they are read.
	ReadOnlyDatastores map[vsphere.Ref]bool
	// Capacities has the sizes of disk files in KiB, and 0 for one that the server would not tell.
	Capacities map[datastore.DiskFile]int64
}

// FolderID is the id of a top folder on vSAN, which is "" if it has none, or else why the server would not tell it.
type FolderID struct {
	ID  string
	Err error
}

// NewServer starts with what the login has told.
func NewServer(s *vsphere.Session) *Server {
	return &Server{
		VCenter: s.IsVCenter(), APIVersion: s.APIVersion(), Inventory: inventory.New(),
		Versions: map[vsphere.Ref][]types.VirtualMachineConfigOptionDescriptor{}, Advice: map[vsphere.Ref][]vsphere.Ref{},
		Folders: map[datastore.TopFolder]FolderID{}, Capacities: map[datastore.DiskFile]int64{},
	}
}

// Needs is what must be read before a plan is complete. Reading only on demand keeps a task that changes nothing
// at a few requests. A new read takes a field here, one in Server for its answer, and a case in package needs.
type Needs struct {
	Compute bool
	// SavedSpec names a customization specification, and MemoryPolicy a storage policy.
	SavedSpec, MemoryPolicy string
	// Source is a VM, Snapshot a snapshot, and Versions the environment browser to ask for hardware versions.
	Source, Snapshot, Versions *vsphere.Ref
	// Reach is the host or cluster whose networks and datastores are wanted.
	Reach *vsphere.Ref
	// Hosts is the cluster whose hosts are wanted, and Switches the environment browser to ask for switches.
	Hosts, Switches *vsphere.Ref
	Advice          *AdviceRequest
	DiskUses        *vmread.DiskQuery
	// Rights is the host or cluster on whose datastores the user's roles are wanted.
	Rights   *vsphere.Ref
	Folder   *datastore.TopFolder
	Capacity *datastore.DiskFile
}

// AdviceRequest asks Storage DRS for a datastore.
type AdviceRequest struct {
	Pod, Pool vsphere.Ref
	Folder    *vsphere.Ref
}

// None reports whether nothing is left to read.
func (n Needs) None() bool {
	return n == Needs{}
}
