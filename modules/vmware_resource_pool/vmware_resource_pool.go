// Package vmwareresourcepool is vmware_resource_pool.
package vmwareresourcepool

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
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
	o.Cluster, o.Host, o.Parent = strings.TrimSpace(o.Cluster), strings.TrimSpace(o.Host), strings.TrimSpace(o.Parent)
	switch {
	case o.Name == "" || utf8.RuneCountInString(o.Name) > 79:
		return errors.New("resource_pool must have 1 to 79 characters")
	case strings.TrimSpace(o.Datacenter) == "" || o.Cluster+o.Host+o.Parent == "":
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
	err := plan.Converge(ctx, s.Run, read, func(seen state) (plan.Plan, error) { return want.plan(s, seen) })
	if err == nil && out.Config == nil {
		out.Config = map[string]any{"name": want.Name}
	}
	return err
}
