package vmwaredeployovf

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/wait"
)

// importTaskID is the description id of the task that lasts as long as an import's lease.
const importTaskID = "ResourcePool.ImportVAppLRO"

// importSpec has the server check an OVF descriptor, and turn it into a VM's configuration. It changes nothing.
func importSpec(ctx context.Context, s *vsphere.Session, descriptor string, pool, datastore vsphere.Ref, params *types.OvfCreateImportSpecParams) (types.OvfCreateImportSpecResult, error) {
	return vsphere.Read[types.OvfCreateImportSpecResult](ctx, s, &types.CreateImportSpec{
		This: *s.Content.OvfManager, OvfDescriptor: descriptor, ResourcePool: pool, Datastore: datastore, Cisp: params,
	})
}

// importOf is the recent task that imports a VM, or nil.
func importOf(ctx context.Context, s *vsphere.Session, vm *vsphere.VM) (task *types.TaskInfo, err error) {
	if len(vm.RecentTask) == 0 {
		return nil, nil
	}
	err = s.Retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			if info, ok := property.Val.(types.TaskInfo); ok && info.DescriptionId == importTaskID {
				task = &info
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{vm.Self}, inventory.Edge{Kind: vsphere.KindVM, Path: "recentTask"}),
		PropSet:   []types.PropertySpec{vsphere.Properties("Task", "info")},
	})
	return task, err
}

// startImport sends ImportVApp, once, and returns the lease. vSphere removes the VM if that is aborted or times out.
func startImport(ctx context.Context, s *vsphere.Session, request *types.ImportVApp) (vsphere.Ref, error) {
	// It is seen through even when the run is cancelled, since only its reply lets us abort the lease.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	lease, err := vsphere.Write[vsphere.Ref](ctx, s, request)
	return vsphere.Bare(lease), err
}

// leaseStatus is what was seen of a lease.
type leaseStatus struct {
	// State is empty if the server no longer knows the lease.
	State types.HttpNfcLeaseState
	// Info is set while it is ready, and Fault once it has failed.
	Info  types.HttpNfcLeaseInfo
	Fault error
}

// awaitLease waits while vSphere makes the lease's VM.
func awaitLease(ctx context.Context, s *vsphere.Session, lease vsphere.Ref) (status leaseStatus, err error) {
	var sighting wait.Sighting
	err = s.Watch(ctx, vsphere.Fixed(vsphere.Target{Ref: lease, Paths: []string{"state", "info", "error", "initializeProgress"}}), func(seen vsphere.Seen) bool {
		status.State, _ = seen[lease]["state"].(types.HttpNfcLeaseState)
		status.Info, _ = seen[lease]["info"].(types.HttpNfcLeaseInfo)
		if fault, failed := seen[lease]["error"].(types.LocalizedMethodFault); failed {
			status.Fault = s.FaultOf(fault)
		}
		if status.State != types.HttpNfcLeaseStateInitializing {
			return true
		}
		percent, _ := seen[lease]["initializeProgress"].(int32)
		sighting.Note(fmt.Sprintf("vSphere is making the VM, at %d%%", percent))
		runlog.State(ctx, sighting.State)
		return false
	})
	if silent, ok := errors.AsType[*vsphere.UnreachableError](err); ok {
		silent.Sighting = sighting
	}
	if vsphere.IsGone(err) {
		return leaseStatus{}, nil
	}
	return status, err
}
