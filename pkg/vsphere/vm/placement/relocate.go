package placement

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/change"
)

// Relocate moves an existing VM only for resource_pool, since DRS moves VMs between hosts and a rerun must not undo that.
// It warns of the other options that the VM does not meet, and gives the placement after the move.
func Relocate(want Options, t change.Target) (at change.Placement, set change.Set) {
	now := t.Placement
	if t.Config.Template {
		return now, set
	}
	home := DatastoreChoice{Name: want.Datastore}
	if now.Datastore != nil && home.Given() && !home.Admits(t.Inventory, now.Datastore) {
		set.Warn("The VM is on %s, not on datastore %s. An existing VM's files are not moved.", now.Datastore.Label(), home.Name)
	}
	onHost := want.ESXiHostname == "" || !t.VCenter || want.namesHost(now.Host)
	inCluster, inPool := meets(t.Inventory, now.Compute, want.Cluster), meets(t.Inventory, now.Pool, want.ResourcePool)
	if want.ResourcePool != "" && (!inPool || !inCluster || !onHost) {
		to, forPool, chosen := ChoosePool(want, t)
		set.Include(forPool)
		if chosen && to.Pool != now.Pool || !chosen && (!inPool || !inCluster) {
			at, forMove := move(want, t, to)
			return at, change.Merge(set, forMove)
		}
	}
	if !onHost {
		warnOfHost(&set, want.ESXiHostname, t)
	}
	if !inCluster {
		warnOfCluster(&set, want.Cluster, t)
	}
	return now, set
}

// meets reports whether an option is left out, or names the entity.
func meets(inv *inventory.Inventory, entity *inventory.Entity, typed string) bool {
	return typed == "" || entity != nil && len(inv.Named([]*inventory.Entity{entity}, typed)) == 1
}

func warnOfHost(set *change.Set, wanted string, t change.Target) {
	if t.Placement.Host == nil {
		set.Warn("esxi_hostname is not checked, since this user cannot read the VM's host%s.", t.Inventory.Because(t.VM.Runtime.Host))
		return
	}
	set.Warn("The VM is on %s, not on esxi_hostname %s. An existing VM is moved only to change its resource_pool.", t.Placement.Host.Label(), wanted)
}

func warnOfCluster(set *change.Set, wanted string, t change.Target) {
	if t.Placement.Compute == nil {
		set.Warn("cluster is not checked, since %s.", t.WhyUnplaced())
		return
	}
	set.Warn("The VM is in %s, not in cluster %s. An existing VM is moved only to change its resource_pool.", t.Placement.Compute.Label(), wanted)
}

func move(want Options, t change.Target, to change.Placement) (_ change.Placement, set change.Set) {
	from := t.Placement
	// Without DRS, vSphere picks no host for a VM that runs, not even the one that it is on.
	needsHost := to.Compute != from.Compute || t.Power == change.On
	if needsHost {
		t.Placement = to
		to, set, _ = EnsureHost(want, t, t.Inventory.Resolve(t.VM.Datastore))
	}
	spec := types.VirtualMachineRelocateSpec{Pool: change.RefOf(to.Pool)}
	if want.ESXiHostname != "" || needsHost {
		spec.Host = change.RefOf(to.Host)
	}
	set.Differ("resource_pool", t.Inventory.Path(from.Pool), t.Inventory.Path(to.Pool))
	set.Add(change.Write{
		Op: change.OpRelocate, Request: &types.RelocateVM_Task{This: t.VM.Self, Spec: spec},
		Changes: map[string]any{"resourcePool": plain.Tree(spec.Pool)},
	})
	return to, set
}
