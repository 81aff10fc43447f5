package strict

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// placement is where a call asks a VM to be.
type placement struct {
	*call
	pool, host *Ref
	// datastore is the name of the one that holds the VM's own files.
	datastore string
	// current is the host of the VM, or of a clone's source.
	current *Ref
	// needsChoice says that only DRS may pick one of a cluster's hosts.
	needsChoice bool
}

func datastoreIn(path string) string {
	var file object.DatastorePath
	file.FromString(path)
	return file.Datastore
}

// placement is nil for a call that places no VM.
func (c *call) placement() *placement {
	vm := c.vm(c.this)
	switch request := c.request.(type) {
	case *types.CreateVM_Task:
		return c.placeNew(request.Pool, request.Host, request.Config)
	case *types.CreateChildVM_Task:
		return c.placeNew(c.this, request.Host, request.Config)
	case *types.MarkAsVirtualMachine:
		return c.placeLike(vm, types.VirtualMachineRelocateSpec{Pool: &request.Pool, Host: request.Host}, true)
	case *types.CloneVM_Task:
		return c.placeLike(vm, request.Spec.Location, false)
	case *types.RelocateVM_Task:
		return c.placeLike(vm, request.Spec, request.Spec.Pool != nil && vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn)
	}
	return nil
}

func (c *call) placeNew(pool Ref, host *Ref, spec types.VirtualMachineConfigSpec) *placement {
	files := cmp.Or(spec.Files, &types.VirtualMachineFileInfo{})
	return &placement{call: c, pool: &pool, host: host, datastore: datastoreIn(files.VmPathName), needsChoice: true}
}

func (c *call) placeLike(vm *simulator.VirtualMachine, location types.VirtualMachineRelocateSpec, needsChoice bool) *placement {
	return &placement{
		call: c, pool: cmp.Or(location.Pool, vm.ResourcePool), host: location.Host, current: vm.Runtime.Host, needsChoice: needsChoice,
		datastore: cmp.Or(c.datastoreName(location.Datastore), datastoreIn(vm.Summary.Config.VmPathName)),
	}
}

func (l *Layer) datastoreName(ref *Ref) string {
	if datastore, ok := l.registry.Get(*cmp.Or(ref, &Ref{})).(*simulator.Datastore); ok {
		return datastore.Name
	}
	return ""
}

// compute is the cluster or standalone host that the pool belongs to. A new template may have no pool.
func (p *placement) compute() mo.Reference {
	return p.enclosing(*cmp.Or(p.pool, p.host, p.current), "ComputeResource")
}

func checkPlacement(c *call) *refusal {
	p := c.placement()
	if p == nil {
		return nil
	}
	return firstRefusal(p, deployingNeedsAPool, vAppsMakeTheirOwnVMs, hostsBelongToThePool, withoutDRSAHostIsNeeded, hostsMustBeUsable)
}

// deployingNeedsAPool: a template has none to pass on. API, VirtualMachineRelocateSpec.pool.
func deployingNeedsAPool(p *placement) *refusal {
	if clone, cloning := p.request.(*types.CloneVM_Task); cloning && !clone.Spec.Template && p.pool == nil {
		return invalidArgument("spec.location.pool")
	}
	return nil
}

// vAppsMakeTheirOwnVMs: CreateVM_Task takes no vApp for its pool, and only a vApp has CreateChildVM_Task. API, the NotSupported of both.
func vAppsMakeTheirOwnVMs(p *placement) *refusal {
	if p.method == "CreateVM_Task" && p.pool.Type == "VirtualApp" || p.method == "CreateChildVM_Task" && p.pool.Type != "VirtualApp" {
		return notSupported()
	}
	return nil
}

// hostsBelongToThePool: a host is a member of the pool's compute resource. API, the host of CreateVM_Task and MarkAsVirtualMachine.
func hostsBelongToThePool(p *placement) *refusal {
	if p.host != nil && !slices.Contains(refsAt(p.compute(), "host"), *p.host) {
		return invalidArgument("host")
	}
	return nil
}

// withoutDRSAHostIsNeeded to create a VM, to turn a template into one, or to move one that runs. A clone gets a random host.
// API, the host of CreateVM_Task, MarkAsVirtualMachine and VirtualMachineRelocateSpec.
func withoutDRSAHostIsNeeded(p *placement) *refusal {
	cluster, isCluster := p.compute().(*simulator.ClusterComputeResource)
	if isCluster && p.needsChoice && p.host == nil && !isTrue(cluster.ConfigurationEx.(*types.ClusterConfigInfoEx).DrsConfig.Enabled) {
		return invalidArgument("host")
	}
	return nil
}

// hostsMustBeUsable: one that is in maintenance, disconnected or without the datastore takes no VM. API, EnterMaintenanceMode_Task and InvalidHostState.
func hostsMustBeUsable(p *placement) *refusal {
	if host := p.chooseHost(); host == nil || !p.usable(*host) {
		return refuse(&types.InvalidHostState{Host: host}, "The operation is not allowed in the current state of the host.")
	}
	return nil
}

func (p *placement) usable(ref Ref) bool {
	host, exists := p.registry.Get(ref).(*simulator.HostSystem)
	return exists && !host.Runtime.InMaintenanceMode && host.Runtime.ConnectionState == types.HostSystemConnectionStateConnected &&
		p.registry.FindByName(p.datastore, host.Datastore) != nil
}

// chooseHost is the host that was asked for, or else a usable one of the pool's. It is nil if there is none.
func (p *placement) chooseHost() *Ref {
	if p.host != nil {
		return p.host
	}
	hosts := slices.DeleteFunc(slices.Clone(refsAt(p.compute(), "host")), func(host Ref) bool { return !p.usable(host) })
	switch {
	case len(hosts) == 0:
		return nil
	case p.current != nil && slices.Contains(hosts, *p.current):
		return p.current
	}
	return &hosts[0]
}
