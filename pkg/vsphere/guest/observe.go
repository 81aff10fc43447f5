package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/placement"
	"settle/pkg/vsphere/internal/storage"
	"settle/pkg/vsphere/internal/vm"
)

// observed is all that has been read from the server. A plan is made from it and the options alone.
type observed struct {
	vm.Found
	// sourcesByUUID are the VMs whose UUID is the template option.
	sourcesByUUID []vsphere.Ref
	// created says that this run has just made the VM, and customized that it did so with a customization.
	created, customized bool
}

// observe finds the VM. If it may have to be made, the same walk finds its source and its place.
func (j *job) observe(ctx context.Context) error {
	want := j.want
	search := vm.Search{Identity: want.Identity, Warn: j.run.Warn, Pool: want.ResourcePool, Removes: want.State == stateAbsent}
	if want.creates() {
		search.Also = vsphere.Scan{Compute: true, KeepVM: placement.MayBeSource(want.Template)}
	}
	found, err := vm.Find(ctx, j.client, search)
	j.seen = &observed{Found: found}
	j.runner.Inventory, j.runner.VM = found.Inventory, found.VM
	switch {
	case err != nil || found.VM != nil:
		return err
	case !want.creates():
		j.warnOfMissingVM()
		return nil
	case want.MOID != "":
		return fmt.Errorf("there is no VM with the moid %s, and vSphere picks the moid of a new one", want.MOID)
	}
	var uuid UUID
	if uuid.UnmarshalText([]byte(want.Template)) == nil && uuid != "" {
		j.seen.sourcesByUUID, err = j.client.FindByUUID(ctx, string(uuid), false)
	}
	return err
}

// warnOfMissingVM tells of a task that succeeds only because it found no VM.
func (j *job) warnOfMissingVM() {
	if j.want.State != stateAbsent {
		j.run.Warn("There is no VM %s, so state %s does nothing%s.", vm.Label(&j.want.Identity), j.want.State, j.seen.PerhapsMeant())
	} else if warning := j.seen.NothingRemoved(); warning != "" {
		j.run.Warn("%s", warning)
	}
}

// completePlan plans, reads what the plan lacks, and plans again until it lacks nothing.
func (j *job) completePlan(ctx context.Context) (*plan, error) {
	for {
		made := makePlan(j.want, j.seen)
		if made.Needs.None() {
			return made, nil
		}
		if err := j.fetch(ctx, made.Needs); err != nil {
			return nil, err
		}
	}
}

// fetch reads the first thing that is needed. The others may depend on it.
func (j *job) fetch(ctx context.Context, need change.Needs) (err error) {
	seen := j.seen
	switch {
	case need.Compute:
		seen.ComputeRead = true
		return j.client.Scan(ctx, seen.Inventory, vsphere.Scan{Compute: true})
	case need.Source != nil || need.Reach != nil:
		return j.fetchSurroundings(ctx, need)
	case need.Hosts != nil:
		seen.HostsRead = true
		_, err = j.client.Read(ctx, seen.Inventory, vsphere.Query{HostsOf: need.Hosts})
	case need.Switches != nil:
		seen.SwitchesRead = true
		err = j.client.ReadSwitches(ctx, seen.Inventory, *need.Switches)
	case need.Snapshot != nil:
		seen.SnapshotConfig, err = j.client.SnapshotConfig(ctx, *need.Snapshot)
	case need.Versions != nil:
		seen.Versions[*need.Versions], err = j.client.HardwareVersions(ctx, *need.Versions)
	case need.SavedSpec:
		seen.SavedSpec, err = j.client.SavedCustomization(ctx, j.want.CustomizationSpec)
	case need.MemoryPolicy:
		seen.MemoryPolicy = new(string)
		*seen.MemoryPolicy, err = j.client.StoragePolicy(ctx, storage.PersistentMemoryPolicy)
	case need.Advice != nil:
		ask := need.Advice
		seen.Advice[ask.Pod], err = j.client.RecommendDatastores(ctx, ask.Pod, ask.Pool, ask.Folder, vm.Label(&j.want.Identity), storage.TotalKB(j.want.Disks))
		if _, refused := errors.AsType[*vsphere.Fault](err); refused {
			j.run.Warn("Storage DRS gave no advice, so the datastore with the most free space is used: %v.", err)
			return nil
		}
	}
	return err
}

// fetchSurroundings reads, in one request, the source of a clone and the networks and datastores that the VM can use.
func (j *job) fetchSurroundings(ctx context.Context, need change.Needs) error {
	inventory := j.seen.Inventory
	query := vsphere.Query{Reach: need.Reach, VLANs: slices.ContainsFunc(j.want.Networks, func(n Network) bool { return n.VLAN != "" })}
	if len(j.want.Networks) > 0 {
		query.NetworksOf = change.RefOf(inventory.Enclosing(inventory.Get(need.Reach), vsphere.KindDatacenter))
	}
	if need.Source != nil {
		query.VMs = []vsphere.Ref{*need.Source}
	}
	vms, err := j.client.Read(ctx, inventory, query)
	if err != nil {
		return err
	}
	if need.Source != nil {
		j.seen.Source = vms[0]
	}
	if need.Reach != nil {
		j.seen.Reach = inventory.Get(need.Reach)
		// A plan that went on without its lists would say that a datastore or a network does not exist.
		if err := inventory.Unread(need.Reach); !vsphere.IsFault(err, "NoPermission") {
			return err
		}
	}
	return nil
}
