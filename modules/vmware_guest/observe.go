package vmwareguest

import (
	"context"
	"fmt"
	"slices"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
)

// observe finds the VM. If it may have to be made, the same walk finds its source and its place.
func (j *job) observe(ctx context.Context) error {
	want := j.want
	search := vm.Search{Identity: want.Identity, Warn: j.run.Warn, Pool: want.ResourcePool, Renames: want.Edits()}
	search.NeverCreates = !want.Creates() || want.Template == "" && want.GuestID == ""
	if want.Creates() {
		search.Also = inventory.Scan{Compute: true, KeepVM: placement.MayBeSource(want.Template)}
	}
	found, err := vm.Find(ctx, j.session, search)
	j.seen = &planner.Observed{Found: found}
	j.runner.Found = found
	switch {
	case err != nil || found.VM != nil:
		return err
	case !want.Creates():
		// A removal may succeed only because it names the wrong VM.
		if warning := found.NothingRemoved(); want.State == planner.StateAbsent && warning != "" {
			j.run.Warn("%s", warning)
		}
		return nil
	case want.MOID != "":
		return fmt.Errorf("there is no VM with the moid %s, and vSphere picks the moid of a new one", want.MOID)
	}
	var uuid vm.UUID
	if uuid.UnmarshalText([]byte(want.Template)) == nil && uuid != "" {
		j.seen.SourcesByUUID, err = inventory.VMsByUUID(ctx, j.session, string(uuid), false)
	}
	return err
}

// completePlan plans, reads what the plan lacks, and plans again until it lacks nothing.
func (j *job) completePlan(ctx context.Context) (made *planner.Plan, err error) {
	want := j.want
	scope := needs.Scope{
		Networks: len(want.Networks) > 0, VLANs: slices.ContainsFunc(want.Networks, func(n nic.Network) bool { return n.VLAN != "" }),
		VMName: vm.Label(&want.Identity), DiskKB: disk.TotalKB(want.Disks),
	}
	err = needs.Meet(ctx, j.session, j.seen.Server, scope, func() change.Needs {
		made = planner.Make(want, j.seen)
		return made.Needs
	})
	if want.State == planner.StateAbsent && vsphere.IsGone(err) && vsphere.IsGone(j.runner.Read(ctx, j.seen.VM.Self)) {
		// Someone else has just removed it.
		return &planner.Plan{}, nil
	}
	return made, err
}

// cannotMakeVM reports whether the VM is missing, and the task is one that needs it to exist.
func (j *job) cannotMakeVM() bool {
	want := j.want
	if j.seen.VM != nil || want.State == planner.StateAbsent {
		return false
	}
	// A real run goes on, to say which options a new VM needs.
	describesNone := j.run.CheckMode && want.Template == "" && want.GuestID == ""
	return !want.Creates() || describesNone
}

// predictForMissingVM ends such a task. Outside check mode it fails. Check mode makes nothing, so what an earlier task
// would make is missing; the task then predicts its change, and warns that it could not validate it.
func (j *job) predictForMissingVM() error {
	missing, op := j.seen.Missing(), change.OpPower
	if !ansible.IsMissing(missing) {
		return missing
	}
	if j.want.Creates() {
		missing = fmt.Errorf("%w, and this task has no template or guest_id to make it from", missing)
	}
	if j.want.State == planner.StatePresent {
		op = change.OpReconfig
	}
	return j.run.Predict(op, j.want.Subject(), missing)
}
