package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// observed is all that has been read from the server. A plan is made from it and the options alone.
type observed struct {
	vcenter    bool
	apiVersion vsphere.APIVersion
	inventory  *vsphere.Inventory
	// vm is nil if it does not exist.
	vm *vsphere.VM
	// readOnly says why vm, which is not quite in the given folder, must not be changed.
	readOnly error
	// outside says that the uuid or moid belongs to a VM in another datacenter.
	outside bool
	// vmNames has the name of every VM, if the inventory was walked.
	vmNames []string
	// fresh says that this run has just made vm, and customized that it did so with a customization.
	fresh, customized bool

	// The rest is read only when a plan asks for it.
	computeRead, hostsRead, switchesRead bool
	reach                                *vsphere.Entity
	sourcesByUUID                        []vsphere.Ref
	source                               *vsphere.VM
	snapshotConfig                       *types.VirtualMachineConfigInfo
	versions                             map[vsphere.Ref][]types.VirtualMachineConfigOptionDescriptor
	advice                               map[vsphere.Ref][]vsphere.Ref
	savedSpec                            *types.CustomizationSpec
	memoryPolicy                         *string
}

func newObserved(client *vsphere.Client) *observed {
	return &observed{
		vcenter: client.IsVCenter(), apiVersion: client.APIVersion(), inventory: vsphere.NewInventory(),
		versions: map[vsphere.Ref][]types.VirtualMachineConfigOptionDescriptor{}, advice: map[vsphere.Ref][]vsphere.Ref{},
	}
}

// needs is what a plan lacks. Reading only on demand keeps a task that changes nothing at a few requests.
type needs struct {
	compute, savedSpec, memoryPolicy bool
	source, snapshot, versions       *vsphere.Ref
	// reach is the host or cluster whose networks and datastores are wanted.
	reach *vsphere.Ref
	// hosts is the cluster whose hosts are wanted, and switches the environment browser to ask for switches.
	hosts, switches *vsphere.Ref
	advice          *adviceRequest
}

// adviceRequest asks Storage DRS for a datastore.
type adviceRequest struct {
	pod, pool vsphere.Ref
	folder    *vsphere.Ref
}

// observe finds the VM. If it may have to be made, the same walk finds its source and its place.
func (j *job) observe(ctx context.Context) (err error) {
	search := finder{client: j.client, id: &j.want.Identity, seen: j.seen, warn: j.run.Warn, pool: j.want.ResourcePool, removes: j.want.State == stateAbsent}
	template := j.want.Template
	if j.want.creates() {
		search.also = vsphere.Scan{Compute: true, KeepVM: func(name string) bool {
			return strings.HasSuffix("/"+template, "/"+name) || strings.HasSuffix("/"+template, "/"+vsphere.Unescape(name))
		}}
	}
	if err := search.find(ctx); err != nil || j.seen.vm != nil {
		return err
	}
	if !j.want.creates() {
		j.warnOfMissingVM()
		return nil
	}
	if j.want.MOID != "" {
		return fmt.Errorf("there is no VM with the moid %s, and vSphere picks the moid of a new one", j.want.MOID)
	}
	var uuid UUID
	if uuid.UnmarshalText([]byte(template)) == nil && uuid != "" {
		j.seen.sourcesByUUID, err = j.client.FindByUUID(ctx, string(uuid), false)
	}
	return err
}

// completePlan plans, reads what the plan lacks, and plans again until it lacks nothing.
func (j *job) completePlan(ctx context.Context) (*plan, error) {
	for {
		made := makePlan(j.want, j.seen)
		if made.needs == (needs{}) {
			checkInTouch(made, j.want, j.seen)
			return made, nil
		}
		if err := j.fetch(ctx, made.needs); err != nil {
			return nil, err
		}
	}
}

// checkInTouch keeps a plan from trusting what vCenter last saw of a VM that it cannot reach now.
// Such a VM can still be unregistered, and destroyed unless its host is away.
func checkInTouch(made *plan, want *Options, seen *observed) {
	if seen.vm == nil || vsphere.OutOfTouch(seen.vm) == "" {
		return
	}
	state, path := vsphere.OutOfTouch(seen.vm), seen.inventory.Path(seen.inventory.Get(&seen.vm.Self))
	hostAway := state == string(types.VirtualMachineConnectionStateDisconnected)
	writes := len(made.steps) > 0 || len(made.problems) > 0
	switch {
	case want.State == stateAbsent && (!hostAway || want.DeleteFromInventory && len(made.steps) == 1):
	case want.State != stateAbsent && seen.vm.Config == nil:
	case writes:
		made.problems = []problem{{text: fmt.Sprintf("%s is %s, so vSphere cannot change it; check its host and datastores, and run the task again", path, state)}}
	default:
		made.warnings = append(made.warnings, staleWords(seen.vm))
	}
}

func staleWords(vm *vsphere.VM) string {
	return fmt.Sprintf("The VM is %s, so its power state and its settings are those that vSphere last saw.", vsphere.OutOfTouch(vm))
}

func (j *job) fetch(ctx context.Context, need needs) (err error) {
	seen := j.seen
	switch {
	case need.compute:
		seen.computeRead = true
		return j.client.Scan(ctx, seen.inventory, vsphere.Scan{Compute: true})
	case need.source != nil || need.reach != nil:
		return j.fetchSurroundings(ctx, need)
	case need.hosts != nil:
		seen.hostsRead = true
		_, err = j.client.Read(ctx, seen.inventory, vsphere.Query{HostsOf: need.hosts})
	case need.switches != nil:
		seen.switchesRead = true
		err = j.client.ReadSwitches(ctx, seen.inventory, *need.switches)
	case need.snapshot != nil:
		seen.snapshotConfig, err = j.client.SnapshotConfig(ctx, *need.snapshot)
	case need.versions != nil:
		seen.versions[*need.versions], err = j.client.HardwareVersions(ctx, *need.versions)
	case need.savedSpec:
		seen.savedSpec, err = j.client.SavedCustomization(ctx, j.want.CustomizationSpec)
	case need.memoryPolicy:
		seen.memoryPolicy = new(string)
		*seen.memoryPolicy, err = j.client.StoragePolicy(ctx, persistentMemoryPolicy)
	case need.advice != nil:
		ask := need.advice
		seen.advice[ask.pod], err = j.client.RecommendDatastores(ctx, ask.pod, ask.pool, ask.folder, j.want.label(), totalKB(j.want.Disks))
		if _, refused := errors.AsType[*vsphere.Fault](err); refused {
			j.run.Warn("Storage DRS gave no advice, so the datastore with the most free space is used: %v.", err)
			return nil
		}
	}
	return err
}

func (j *job) fetchSurroundings(ctx context.Context, need needs) error {
	query := vsphere.Query{Reach: need.reach, VLANs: slices.ContainsFunc(j.want.Networks, func(n Network) bool { return n.VLAN != "" })}
	if inventory := j.seen.inventory; len(j.want.Networks) > 0 {
		query.NetworksOf = refOf(inventory.Enclosing(inventory.Get(need.reach), vsphere.KindDatacenter))
	}
	if need.source != nil {
		query.VMs = []vsphere.Ref{*need.source}
	}
	vms, err := j.client.Read(ctx, j.seen.inventory, query)
	if err != nil {
		return err
	}
	if need.source != nil {
		j.seen.source = vms[0]
	}
	if need.reach != nil {
		j.seen.reach = j.seen.inventory.Get(need.reach)
		// A plan that went on without its lists would say that a datastore or a network does not exist.
		if err := j.seen.inventory.Unread(need.reach); !vsphere.IsFault(err, "NoPermission") {
			return err
		}
	}
	return nil
}

// refresh reads the VM again.
func (j *job) refresh(ctx context.Context, ref vsphere.Ref) error {
	vm, err := j.client.ReadVM(ctx, j.seen.inventory, ref)
	if err == nil {
		j.seen.vm = vm
	}
	return err
}
