package vmwareresourcepool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
)

func (o *options) plan(s *vsphere.Session, seen state) (plan.Plan, error) {
	if o.State == "absent" {
		return o.planRemoval(s, seen)
	}
	planned, rows := plan.Plan{Missing: seen.missing, ReadsBack: true}, plan.Differences{}
	now := optional.ValueOr(seen.pool, mo.ResourcePool{}).Config
	spec := types.ResourceConfigSpec{ChangeVersion: now.ChangeVersion}
	cpu := resource{"cpu", o.CPUShares, o.CPUCustom, o.CPULimit, o.CPUReservation, o.CPUExpandable}
	mem := resource{"mem", o.MemShares, o.MemCustom, o.MemLimit, o.MemReservation, o.MemExpandable}
	err := errors.Join(cpu.allocate(&spec.CpuAllocation, now.CpuAllocation, &rows, &planned),
		mem.allocate(&spec.MemoryAllocation, now.MemoryAllocation, &rows, &planned))
	if seen.pool == nil {
		rows = append(rows, plan.Creation(map[string]any{"path": seen.path})...)
		create := &types.CreateResourcePool{This: seen.parent, Name: vsphere.Escape(o.Name), Spec: spec}
		planned.Writes = []plan.Write{task.Call(s, create, plan.Write{Op: "create", Target: seen.path, Differences: rows})}
	} else if len(rows) > 0 {
		update := &types.UpdateConfig{This: seen.pool.Self, Config: &spec}
		planned.Writes = []plan.Write{task.Call(s, update, plan.Write{Op: "update", Target: seen.path, Differences: rows})}
	}
	return planned, err
}

// resource is the options for CPU, or those for memory.
type resource struct {
	prefix             string
	level              ansible.Defaulted[string]
	shares             ansible.Defaulted[int32]
	limit, reservation ansible.Defaulted[int64]
	expandable         ansible.Defaulted[bool]
}

// allocate sets in spec only what is to change. now is empty for a new pool.
func (r resource) allocate(spec *types.ResourceAllocationInfo, now types.ResourceAllocationInfo, rows *plan.Differences, planned *plan.Plan) error {
	var level *string
	var shares *int32
	if now.Shares != nil {
		level, shares = new(string(now.Shares.Level)), &now.Shares.Shares
	}
	if r.shares.Given && !r.level.Given {
		r.level = ansible.Defaulted[string]{Value: "custom", Given: true}
	}
	before := len(*rows)
	wanted := types.SharesInfo{Level: types.SharesLevel(*cmp.Or(plan.Setting(rows, r.prefix+"_shares", r.level, level), level))}
	if wanted.Level == types.SharesLevelCustom {
		wanted.Shares = *cmp.Or(plan.Setting(rows, r.prefix+"_allocation_shares", r.shares, shares), shares)
	} else if r.shares.Given {
		planned.Warn("%s_allocation_shares has no effect, since %[1]s_shares is not custom.", r.prefix)
	}
	if len(*rows) > before {
		spec.Shares = &wanted
	}
	spec.ExpandableReservation = plan.Setting(rows, r.prefix+"_expandable_reservations", r.expandable, now.ExpandableReservation)
	spec.Limit = plan.Setting(rows, r.prefix+"_limit", r.limit, now.Limit)
	spec.Reservation = plan.Setting(rows, r.prefix+"_reservation", r.reservation, now.Reservation)
	if limit, reserved := *cmp.Or(spec.Limit, now.Limit), *cmp.Or(spec.Reservation, now.Reservation); limit >= 0 && limit < reserved {
		return fmt.Errorf("%s_limit would be %d, which is less than the %[1]s_reservation of %[3]d", r.prefix, limit, reserved)
	}
	return nil
}

func (o *options) planRemoval(s *vsphere.Session, seen state) (planned plan.Plan, err error) {
	if seen.missing != nil {
		planned.Warn("Nothing is removed, since %v.", seen.missing)
	}
	if seen.pool == nil {
		return planned, nil
	}
	held := len(seen.pool.Vm) + len(seen.pool.ResourcePool)
	switch {
	case slices.ContainsFunc(seen.pool.ResourcePool, func(child vsphere.Ref) bool { return child.Type == vsphere.KindPool }):
		// The API reference does not say whether they would move or go with it.
		return planned, fmt.Errorf("%s is not removed, since it holds other pools; remove or move those first", seen.path)
	case held > 0 && !o.Force:
		return planned, fmt.Errorf("%s is not removed, since it holds VMs or vApps (%d). Move them, or give force: true to leave them to its parent",
			seen.path, held)
	}
	write := plan.Write{Op: "destroy", Target: seen.path, Differences: plan.Removal(map[string]any{"path": seen.path, "vms_and_vapps": held})}
	return plan.Of(task.Write(s, o.TaskTimeout, seen.pool.Self, &types.Destroy_Task{This: seen.pool.Self}, write)), nil
}
