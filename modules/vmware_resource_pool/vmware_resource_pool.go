// Package vmwareresourcepool is vmware_resource_pool.
package vmwareresourcepool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/task"
)

// Module is vmware_resource_pool.
var Module = vsphere.Define(docs, manage)

type options struct {
	Name       string `option:"resource_pool,required" doc:"The pool's name. It means the pool directly in the parent, and never a deeper one of that name."`
	Datacenter string `option:"datacenter,required" doc:"The datacenter, by its name or its path."`
	Cluster    string `option:"cluster" or:"esxi_hostname,parent_resource_pool" excludes:"esxi_hostname,parent_resource_pool" doc:"The cluster that the pool is in, by its name or the end of its path. A new pool needs DRS."`
	Host       string `option:"esxi_hostname" excludes:"parent_resource_pool" doc:"The host that the pool is in. It must not be in a cluster."`
	Parent     string `option:"parent_resource_pool" doc:"The pool or vApp that the pool is in, by its name or the end of its path, such as Cluster1/Resources/shop."`
	State      string `option:"state" default:"present" choices:"present,absent" doc:"Whether the pool is to exist."`
	Force      bool   `option:"force" default:"false" doc:"Remove a pool that holds VMs or vApps. They move to its parent, and lose the pool's shares, limits and reservations."`

	CPUShares      ansible.Defaulted[string] `option:"cpu_shares" default:"normal" choices:"high,custom,low,normal" doc:"The pool's weight beside its siblings when CPU is scarce."`
	CPUCustom      ansible.Defaulted[int32]  `option:"cpu_allocation_shares" default:"4000" min:"0" doc:"That weight as a number. If cpu_shares is left out, it makes that custom."`
	CPULimit       ansible.Defaulted[int64]  `option:"cpu_limit" default:"-1" min:"-1" doc:"The most that the pool may use, in MHz, or -1 for no limit."`
	CPUReservation ansible.Defaulted[int64]  `option:"cpu_reservation" default:"0" min:"0" doc:"What is guaranteed to the pool, in MHz."`
	CPUExpandable  ansible.Defaulted[bool]   `option:"cpu_expandable_reservations" default:"true" doc:"Whether its VMs may reserve more CPU than that, from the parent."`
	MemShares      ansible.Defaulted[string] `option:"mem_shares" default:"normal" choices:"high,custom,low,normal" doc:"The pool's weight beside its siblings when memory is scarce."`
	MemCustom      ansible.Defaulted[int32]  `option:"mem_allocation_shares" default:"163840" min:"0" doc:"That weight as a number. If mem_shares is left out, it makes that custom."`
	MemLimit       ansible.Defaulted[int64]  `option:"mem_limit" default:"-1" min:"-1" doc:"The most that the pool may use, in MB, or -1 for no limit."`
	MemReservation ansible.Defaulted[int64]  `option:"mem_reservation" default:"0" min:"0" doc:"What is guaranteed to the pool, in MB."`
	MemExpandable  ansible.Defaulted[bool]   `option:"mem_expandable_reservations" default:"true" doc:"Whether its VMs may reserve more memory than that, from the parent."`

	TaskTimeout int64 `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow the removal. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

type result struct {
	Instance *instance      `json:"instance,omitempty" returned:"when the pool exists, or did until this task" doc:"The pool."`
	Config   map[string]any `json:"resource_pool_config,omitempty" returned:"on success, or once the pool has been read" doc:"The pool's name, and its ResourceConfigSpec as the task has left it, or as it was before a removal. Check mode gives it as it is. A pool that does not exist has only the name."`
}

type instance struct {
	MOID string `json:"moid" doc:"Its managed object id."`
	Path string `json:"path" doc:"Its inventory path."`
}

// Validate refuses the names that vSphere would, and those that an unset variable gives.
func (o *options) Validate() error {
	o.Name = vsphere.Unescape(strings.TrimSpace(o.Name))
	switch {
	case o.Name == "" || utf8.RuneCountInString(o.Name) > 79:
		return errors.New("resource_pool must have 1 to 79 characters")
	case strings.TrimSpace(o.Datacenter) == "" || strings.TrimSpace(o.Cluster+o.Host+o.Parent) == "":
		return errors.New("datacenter, and one of cluster, esxi_hostname, parent_resource_pool, must not be empty")
	}
	return controlchars.Check(o)
}

// Subject names the pool in warnings and in the log.
func (o *options) Subject() string { return o.Name }

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	want.Datacenter = inventory.DatacenterFor(s, want.Datacenter)
	read := func(ctx context.Context) (state, error) {
		seen, err := want.read(ctx, s)
		if seen.pool != nil {
			out.Instance, out.Config = &instance{seen.pool.Self.Value, seen.path}, plain.Tree(seen.pool.Config).(map[string]any)
			out.Config["name"] = want.Name
			plain.UsePyVmomiNames(out.Config)
		}
		return seen, err
	}
	wrote := false
	err := plan.Converge(ctx, s.Run, read, func(seen state) (plan.Plan, error) {
		if want.State == "absent" {
			return want.planRemoval(s, seen)
		}
		planned, err := want.planPool(s, seen)
		wrote = wrote || len(planned.Writes) > 0 && !s.Run.CheckMode
		return planned, err
	})
	if err == nil && wrote {
		// The result has what vSphere has made of the write.
		_, err = read(ctx)
	}
	if err == nil && out.Config == nil {
		out.Config = map[string]any{"name": want.Name}
	}
	return err
}

// state is what has been read.
type state struct {
	parent vsphere.Ref
	// missing says that the parent does not exist, or that its cluster has no DRS. An earlier task may see to both.
	missing error
	// path is where the pool is or would be, and pool is nil if it is not there.
	path string
	pool *mo.ResourcePool
}

func (o *options) read(ctx context.Context, s *vsphere.Session) (seen state, err error) {
	inv := inventory.New()
	if err := inv.Scan(ctx, s, inventory.Scan{Kinds: []string{vsphere.KindPool, vsphere.KindHost}}); err != nil {
		return seen, err
	}
	parent, err := o.findParent(inv)
	if ansible.IsMissing(err) {
		return state{path: o.Name, missing: err}, nil
	} else if err != nil {
		return seen, err
	}
	seen.parent, seen.path = parent.Ref, inv.Path(parent)+"/"+vsphere.Escape(o.Name)
	named := lists.Keep(inv.All(vsphere.KindPool, vsphere.KindVApp), func(pool *inventory.Entity) bool {
		return (pool.Label() == o.Name || pool.Ref.Value == o.Name) && inv.IsBelow(pool, parent)
	})
	found := lists.First(named, func(pool *inventory.Entity) bool { return pool.Parent == parent.Ref })
	switch broken, cluster := cmp.Or(inv.Broken(vsphere.KindPool)...), inv.Enclosing(parent, vsphere.KindCluster); {
	case found.Is(vsphere.KindVApp):
		return seen, fmt.Errorf("%s is a vApp, which this module neither changes nor removes", seen.path)
	case found != nil:
		seen.path = inv.Path(found)
		seen.pool, err = vsphere.Reader[mo.ResourcePool](s, found.Ref, "config", "resourcePool", "vm")(ctx)
		return seen, err
	case broken != nil:
		return seen, fmt.Errorf("cannot tell whether %s exists: %w", seen.path, broken)
	case o.Parent == "" && (parent.Label() == o.Name || parent.Ref.Value == o.Name):
		return seen, fmt.Errorf("%s is the root pool, which vSphere sizes itself and never removes", inv.Path(parent))
	case cluster != nil && o.State == "present":
		if err = inv.Read(ctx, s, vsphere.FilterOf(cluster.Ref, "configurationEx")); inventory.WithoutDRS.Of(cluster) {
			seen.missing = fmt.Errorf("%s has DRS off, so it cannot have resource pools; turn DRS on first", inv.Path(cluster))
		}
	}
	if len(named) > 0 {
		s.Run.Warn("The task means %s, and not %s. To manage a deeper pool, give parent_resource_pool.", seen.path, inventory.Listed(named, inv.Path))
	}
	return seen, err
}

// findParent gives parent_resource_pool, or the root pool of the cluster or the host.
func (o *options) findParent(inv *inventory.Inventory) (*inventory.Entity, error) {
	pick := func(kind, name string) (*inventory.Entity, error) {
		return inv.Pick(inventory.Sought{Kind: kind, Name: strings.TrimSpace(name), Datacenter: o.Datacenter})
	}
	if o.Parent != "" {
		parent, err := pick(vsphere.KindPool, o.Parent)
		if vApp, notVApp := pick(vsphere.KindVApp, o.Parent); ansible.IsMissing(err) && !ansible.IsMissing(notVApp) {
			return vApp, notVApp
		}
		return parent, err
	}
	owner, err := pick(vsphere.KindCluster, o.Cluster)
	if o.Host != "" {
		owner, err = pick(vsphere.KindHost, o.Host)
		if owner = inv.Parent(owner); owner.Is(vsphere.KindCluster) {
			return nil, fmt.Errorf("the host %s is in a cluster, which has its pools; give cluster: %s instead", o.Host, owner.Label())
		}
	}
	if owner == nil {
		return nil, cmp.Or(err, fmt.Errorf("cannot read which pools the host %s has%s", o.Host, inv.Unreadable(vsphere.KindCompute)))
	}
	return pick(vsphere.KindPool, inv.Path(owner)+"/Resources")
}

func (o *options) planPool(s *vsphere.Session, seen state) (planned plan.Plan, err error) {
	var now types.ResourceConfigSpec
	write := plan.Write{Op: "update", Target: seen.path}
	if seen.pool != nil {
		now = seen.pool.Config
	} else {
		write.Op, write.Differences = "create", plan.Creation(map[string]any{"path": seen.path})
	}
	rows, spec := (*plan.Differences)(&write.Differences), types.ResourceConfigSpec{ChangeVersion: now.ChangeVersion}
	cpu := resource{"cpu", o.CPUShares, o.CPUCustom, o.CPULimit, o.CPUReservation, o.CPUExpandable}
	mem := resource{"mem", o.MemShares, o.MemCustom, o.MemLimit, o.MemReservation, o.MemExpandable}
	err = errors.Join(cpu.allocate(&spec.CpuAllocation, now.CpuAllocation, rows, &planned),
		mem.allocate(&spec.MemoryAllocation, now.MemoryAllocation, rows, &planned))
	switch {
	case seen.pool == nil:
		create := &types.CreateResourcePool{This: seen.parent, Name: vsphere.Escape(o.Name), Spec: spec}
		planned.Writes, planned.Missing = []plan.Write{task.Call(s, create, write)}, seen.missing
	case len(write.Differences) > 0:
		planned.Writes = []plan.Write{task.Call(s, &types.UpdateConfig{This: seen.pool.Self, Config: &spec}, write)}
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
