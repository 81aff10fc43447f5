package vmwaredeployovf

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// importTaskID is the description id of the task that lasts as long as an import's lease.
const importTaskID = "ResourcePool.ImportVAppLRO"

// importOf is the recent task that imports a VM, or nil.
func importOf(ctx context.Context, s *vsphere.Session, vm *vsphere.VM) (found *types.TaskInfo, err error) {
	if len(vm.RecentTask) == 0 {
		return nil, nil
	}
	err = s.Retrieve(ctx, func(object types.ObjectContent) error {
		if info, ok := vsphere.ValueIn[types.TaskInfo](object, "info"); ok && info.DescriptionId == importTaskID {
			found = &info
		}
		return nil
	}, inventory.Walk(vm.Self, []inventory.Edge{{Kind: vsphere.KindVM, Path: "recentTask"}}, vsphere.Properties("Task", "info")))
	return found, err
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
func (t *transfer) awaitLease(ctx context.Context) (status leaseStatus, err error) {
	var sighting wait.Sighting
	source := watch(t.session, t.lease, "state", "info", "error", "initializeProgress")
	judge := func(ctx context.Context) wait.Verdict {
		seen := source.Seen[t.lease]
		status.State, _ = seen["state"].(types.HttpNfcLeaseState)
		status.Info, _ = seen["info"].(types.HttpNfcLeaseInfo)
		if fault, failed := seen["error"].(types.LocalizedMethodFault); failed {
			status.Fault = t.session.FaultOf(fault)
		}
		if status.State != types.HttpNfcLeaseStateInitializing {
			return wait.Done
		}
		percent, _ := seen["initializeProgress"].(int32)
		sighting.Note(fmt.Sprintf("vSphere is making the VM, at %d%%", percent))
		runlog.State(ctx, sighting.State)
		return wait.NotYet(task.Timeout.Name, "task_timeout (%d s) passed while vSphere was making the empty VM", t.want.TaskTimeout)
	}
	err = wait.Until(ctx, clock.Seconds(t.want.TaskTimeout), source, judge, func(_ context.Context, end wait.Ending) error {
		switch cause, err := end.Blame(task.Unreachable.Name, sighting); {
		case end.Lost():
			t.silent = true
			return ansible.Diagnose(err, cause, sighting)
		case end.Err == nil:
			return ansible.Diagnose(err, cause, nil)
		}
		return end.Err
	})
	if vsphere.IsGone(err) {
		return leaseStatus{}, nil
	}
	return status, err
}

// awaitRemoval waits while vSphere removes the VM of an import that has failed.
func awaitRemoval(ctx context.Context, s *vsphere.Session, machine vsphere.Ref) error {
	source := watch(s, machine, "name")
	judge := func(context.Context) wait.Verdict {
		if _, exists := source.Seen[machine]; exists {
			return wait.NotYet("", "it is still there after %s", web.RequestTimeout)
		}
		return wait.Done
	}
	return wait.Until(ctx, web.RequestTimeout, source, judge, func(_ context.Context, end wait.Ending) error {
		if _, err := end.Blame("", wait.Sighting{}); !vsphere.IsGone(err) {
			return fmt.Errorf("vSphere was not seen to remove the half-made VM %s: %w", machine.Value, err)
		}
		return nil
	})
}

func watch(s *vsphere.Session, object vsphere.Ref, paths ...string) *vsphere.Watcher {
	return &vsphere.Watcher{Session: s, Targets: vsphere.Fixed(vsphere.Target{Ref: object, Paths: paths})}
}
