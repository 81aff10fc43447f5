// Package needs reads from the server what a plan says that it lacks.
package needs

import (
	"context"
	"errors"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/vmread"
)

// Reader adds to Server what plans ask for. Its other fields hold the options that some of those reads depend on.
type Reader struct {
	Session *vsphere.Session
	Server  *change.Server
	Warn    func(format string, args ...any)

	// Networks reads the datacenter's networks together with what the VM reaches, and VLANs reads their VLAN ids too.
	Networks, VLANs bool
	// SavedSpec is the name of the stored customization specification.
	SavedSpec string
	// VMName and DiskKB describe the disk that Storage DRS is asked to place.
	VMName string
	DiskKB int64
}

// Complete calls plan, reads what the plan lacks, and calls it again until it lacks nothing.
func (r Reader) Complete(ctx context.Context, plan func() change.Needs) error {
	for need := plan(); !need.None(); need = plan() {
		if err := r.fetch(ctx, need); err != nil {
			return err
		}
	}
	return nil
}

// fetch reads the first thing that is needed. The others may depend on it.
func (r Reader) fetch(ctx context.Context, need change.Needs) (err error) {
	seen := r.Server
	switch {
	case need.Compute:
		seen.ComputeRead = true
		return seen.Inventory.Scan(ctx, r.Session, inventory.Scan{Compute: true})
	case need.Source != nil || need.Reach != nil:
		return r.fetchSurroundings(ctx, need)
	case need.Hosts != nil:
		seen.HostsRead = true
		_, err = vmread.Many(ctx, r.Session, seen.Inventory, vmread.Query{HostsOf: need.Hosts})
	case need.Switches != nil:
		seen.SwitchesRead = true
		err = readSwitches(ctx, r.Session, seen.Inventory, *need.Switches)
	case need.Snapshot != nil:
		seen.SnapshotConfig, err = snapshotConfig(ctx, r.Session, *need.Snapshot)
	case need.Versions != nil:
		seen.Versions[*need.Versions], err = hardwareVersions(ctx, r.Session, *need.Versions)
	case need.SavedSpec:
		seen.SavedSpec, err = savedCustomization(ctx, r.Session, r.SavedSpec)
	case need.MemoryPolicy:
		seen.MemoryPolicy = new(string)
		*seen.MemoryPolicy, err = storagePolicy(ctx, r.Session, disk.PersistentMemoryPolicy)
	default:
		return r.fetchStorage(ctx, need)
	}
	return err
}

// fetchStorage reads what is needed of datastores and their files. A plan can do without what the server refuses to tell,
// but for the users of a disk.
func (r Reader) fetchStorage(ctx context.Context, need change.Needs) (err error) {
	seen := r.Server
	switch {
	case need.DiskUses != nil:
		seen.DiskUses, err = vmread.UsesOfDisks(ctx, r.Session, *need.DiskUses)
		return err
	case need.Folder != nil:
		var id string
		id, err = datastore.FolderID(ctx, r.Session, *need.Folder)
		seen.Folders[*need.Folder] = change.FolderID{ID: id, Err: err}
	case need.Capacity != nil:
		seen.Capacities[*need.Capacity], err = datastore.CapacityKB(ctx, r.Session, *need.Capacity)
	case need.Rights != nil:
		seen.ReadOnlyDatastores, err = datastore.ReadOnly(ctx, r.Session, *need.Rights)
	case need.Advice != nil:
		ask := need.Advice
		seen.Advice[ask.Pod], err = datastore.Recommend(ctx, r.Session, ask.Pod, ask.Pool, ask.Folder, r.VMName, r.DiskKB)
		if isRefusal(err) {
			r.Warn("Storage DRS gave no advice, so the datastore with the most free space is used: %v.", err)
		}
	}
	if isRefusal(err) {
		return nil
	}
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*vsphere.Fault](err)
	return refused
}

// fetchSurroundings reads, in one request, the source of a clone and the networks and datastores that the VM can use.
func (r Reader) fetchSurroundings(ctx context.Context, need change.Needs) error {
	inv := r.Server.Inventory
	query := vmread.Query{Reach: need.Reach, VLANs: r.VLANs}
	if r.Networks {
		query.NetworksOf = change.RefOf(inv.Enclosing(inv.Get(need.Reach), vsphere.KindDatacenter))
	}
	if need.Source != nil {
		query.VMs = []vsphere.Ref{*need.Source}
	}
	vms, err := vmread.Many(ctx, r.Session, inv, query)
	if err != nil {
		return err
	}
	if need.Source != nil {
		r.Server.Source = vms[0]
	}
	if need.Reach != nil {
		r.Server.Reach = inv.Get(need.Reach)
		// A plan that went on without its lists would say that a datastore or a network does not exist.
		if err := inv.Unread(need.Reach); !vsphere.IsFault(err, "NoPermission") {
			return err
		}
	}
	return nil
}
