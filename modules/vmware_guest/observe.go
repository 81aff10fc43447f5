package vmwareguest

import (
	"context"
	"fmt"
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
)

// observed is all that has been read from the server. A plan is made from it and the options alone.
type observed struct {
	vm.Found
	// sourcesByUUID are the VMs whose UUID is the template option.
	sourcesByUUID []vsphere.Ref
	// created says that this run has just made the VM, and customized that it did so with a customization.
	created, customized bool
	// clonedUnshown says that its clone was sent a value that vSphere does not show, and may have dropped it.
	clonedUnshown bool
	// owesPowerOn says that this run set out to take the VM down, and to start it again.
	owesPowerOn bool
}

// observe finds the VM. If it may have to be made, the same walk finds its source and its place.
func (j *job) observe(ctx context.Context) error {
	want := j.want
	search := vm.Search{Identity: want.Identity, Warn: j.run.Warn, Pool: want.ResourcePool, Renames: want.edits()}
	search.NeverCreates = !want.creates() || want.Template == "" && want.GuestID == ""
	if want.creates() {
		search.Also = inventory.Scan{Compute: true, KeepVM: placement.MayBeSource(want.Template)}
	}
	found, err := vm.Find(ctx, j.session, search)
	j.seen = &observed{Found: found}
	j.runner.Inventory, j.runner.VM = found.Inventory, found.VM
	switch {
	case err != nil || found.VM != nil:
		return err
	case !want.creates():
		j.warnOfNothingRemoved()
		return nil
	case want.MOID != "":
		return fmt.Errorf("there is no VM with the moid %s, and vSphere picks the moid of a new one", want.MOID)
	}
	var uuid vm.UUID
	if uuid.UnmarshalText([]byte(want.Template)) == nil && uuid != "" {
		j.seen.sourcesByUUID, err = inventory.VMsByUUID(ctx, j.session, string(uuid), false)
	}
	return err
}

// warnOfNothingRemoved tells of a removal that may succeed only because it names the wrong VM.
func (j *job) warnOfNothingRemoved() {
	if warning := j.seen.NothingRemoved(); j.want.State == stateAbsent && warning != "" {
		j.run.Warn("%s", warning)
	}
}

// completePlan plans, reads what the plan lacks, and plans again until it lacks nothing.
func (j *job) completePlan(ctx context.Context) (made *plan, err error) {
	want := j.want
	reader := needs.Reader{
		Session: j.session, Server: j.seen.Server, Warn: j.run.Warn,
		Networks: len(want.Networks) > 0, VLANs: slices.ContainsFunc(want.Networks, func(n nic.Network) bool { return n.VLAN != "" }),
		SavedSpec: want.CustomizationSpec, VMName: vm.Label(&want.Identity), DiskKB: disk.TotalKB(want.Disks),
	}
	err = reader.Complete(ctx, func() change.Needs {
		made = makePlan(want, j.seen)
		return made.Needs
	})
	if want.State == stateAbsent && vsphere.IsGone(err) && vsphere.IsGone(j.runner.Read(ctx, j.seen.VM.Self)) {
		// Someone else has just removed it.
		return &plan{}, nil
	}
	return made, err
}
