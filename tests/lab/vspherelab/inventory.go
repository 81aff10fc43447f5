package vspherelab

import (
	"context"
	"fmt"
	"net/url"
	"path"

	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

// Find returns what is at an inventory path, or nil.
func (s *Server) Find(t lab.T, inventoryPath string) object.Reference {
	t.Helper()
	found, err := object.NewSearchIndex(s.Client.Client).FindByInventoryPath(context.Background(), inventoryPath)
	lab.Must(t, err)
	return found
}

// Ref is the reference of what must be at an inventory path.
func (s *Server) Ref(t lab.T, inventoryPath string) Ref {
	t.Helper()
	found := s.Find(t, inventoryPath)
	if found == nil {
		t.Fatalf("there is nothing at %s", inventoryPath)
	}
	return found.Reference()
}

// Finish takes the two results of a call that starts a task, and gives a function that waits for its success.
func (s *Server) Finish(t lab.T) func(*object.Task, error) types.AnyType {
	return func(task *object.Task, err error) types.AnyType {
		t.Helper()
		lab.Must(t, err)
		info := s.Await(task.Reference())
		if info.Error != nil {
			t.Fatalf("%s failed: %s", info.Name, info.Error.LocalizedMessage)
		}
		return info.Result
	}
}

// Folder returns a folder, and makes it and those above it if they are missing.
func (s *Server) Folder(t lab.T, inventoryPath string) *object.Folder {
	t.Helper()
	if found := s.Find(t, inventoryPath); found != nil {
		return found.(*object.Folder)
	}
	name := path.Base(inventoryPath)
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	folder, err := s.Folder(t, path.Dir(inventoryPath)).CreateFolder(context.Background(), name)
	lab.Must(t, err)
	return folder
}

// Machine is a VM of the lab's making.
type Machine struct {
	*object.VirtualMachine
	server *Server
	t      lab.T
}

// AddVM makes a VM that is off, with 1 CPU, 512 MB, a thin disk of 1 GB on LocalDS_0 and a NIC on VM Network.
// It is on the first host of its datacenter.
func (s *Server) AddVM(t lab.T, inventoryPath string) Machine {
	t.Helper()
	ctx, name, folder := context.Background(), path.Base(inventoryPath), s.Folder(t, path.Dir(inventoryPath))
	host := s.firstHost(t, folder)
	pool, err := host.ResourcePool(ctx)
	lab.Must(t, err)
	var devices object.VirtualDeviceList
	scsi, err := devices.CreateSCSIController("pvscsi")
	lab.Must(t, err)
	devices = append(devices, scsi)
	disk := devices.CreateDisk(scsi.(types.BaseVirtualController), Ref{}, "")
	disk.CapacityInKB = 1 << 20
	network := &types.VirtualEthernetCardNetworkBackingInfo{}
	network.DeviceName = "VM Network"
	card, err := devices.CreateEthernetCard("vmxnet3", network)
	lab.Must(t, err)
	card.GetVirtualDevice().Key = 4000
	changes, err := append(devices, disk, card).ConfigSpec(types.VirtualDeviceConfigSpecOperationAdd)
	lab.Must(t, err)
	made := s.Finish(t)(folder.CreateVM(ctx, types.VirtualMachineConfigSpec{
		Name: name, GuestId: "debian11_64Guest", NumCPUs: 1, MemoryMB: 512, DeviceChange: changes,
		Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"},
	}, pool, host))
	return Machine{object.NewVirtualMachine(s.Client.Client, made.(Ref)), s, t}
}

func (s *Server) firstHost(t lab.T, folder *object.Folder) *object.HostSystem {
	ctx := context.Background()
	ancestors, err := mo.Ancestors(ctx, s.Client, s.Client.ServiceContent.PropertyCollector, folder.Reference())
	lab.Must(t, err)
	finder := find.NewFinder(s.Client.Client)
	for _, ancestor := range ancestors {
		if ancestor.Self.Type == "Datacenter" {
			finder.SetDatacenter(object.NewDatacenter(s.Client.Client, ancestor.Self))
		}
	}
	hosts, err := finder.HostSystemList(ctx, "*")
	lab.Must(t, err)
	return hosts[0]
}

// VM is the VM that must be at an inventory path.
func (s *Server) VM(t lab.T, inventoryPath string) Machine {
	t.Helper()
	return Machine{object.NewVirtualMachine(s.Client.Client, s.Ref(t, inventoryPath)), s, t}
}

// Configure reconfigures the VM.
func (m Machine) Configure(spec types.VirtualMachineConfigSpec) Machine {
	m.server.Finish(m.t)(m.Reconfigure(context.Background(), spec))
	return m
}

// Running powers the VM on.
func (m Machine) Running() Machine {
	m.server.Finish(m.t)(m.PowerOn(context.Background()))
	return m
}

// Template makes the VM a template.
func (m Machine) Template() Machine {
	lab.Must(m.t, m.MarkAsTemplate(context.Background()))
	return m
}

// Snapshot takes a snapshot.
func (m Machine) Snapshot(name string) Machine {
	m.server.Finish(m.t)(m.CreateSnapshot(context.Background(), name, "", false, false))
	return m
}

// Set changes a property as the guest or the host would, and tells those who watch it.
func (m Machine) Set(property string, value any) Machine {
	m.server.Set(m.Reference(), property, value)
	return m
}

// WithTools makes VMware Tools run.
func (m Machine) WithTools() Machine {
	return m.Set("guest.toolsRunningStatus", "guestToolsRunning")
}

// Disconnected cuts the VM's host off. The VM keeps its config, and refuses writes.
func (m Machine) Disconnected() Machine {
	return m.Set("runtime.connectionState", types.VirtualMachineConnectionStateDisconnected)
}

// Inaccessible takes the VM's datastore away. Clients get no config of it.
func (m Machine) Inaccessible() Machine {
	return m.Set("runtime.connectionState", types.VirtualMachineConnectionStateInaccessible)
}

// Set changes a property of any object.
func (s *Server) Set(ref Ref, property string, value any) {
	registry := s.model.Map()
	registry.AtomicUpdate(&simulator.Context{Map: registry}, registry.Get(ref), []types.PropertyChange{{Name: property, Val: value}})
}

// Crowd fills a folder with copies of a VM. They share its devices and files, since making each would take minutes.
func (s *Server) Crowd(t lab.T, like Machine, folderPath string, count int) {
	registry := s.model.Map()
	original := registry.Get(like.Reference()).(*simulator.VirtualMachine)
	folder := registry.Get(s.Folder(t, folderPath).Reference()).(*simulator.Folder)
	for i := range count {
		vm, config := &simulator.VirtualMachine{VirtualMachine: original.VirtualMachine}, *original.Config
		vm.Self = Ref{Type: "VirtualMachine", Value: fmt.Sprint("vm-", 100_000+i)}
		vm.Name, vm.Parent, vm.Config = fmt.Sprintf("other-%05d", i), &folder.Self, &config
		config.Name, config.Uuid, config.InstanceUuid = vm.Name, fmt.Sprintf("00000000-0000-4000-8000-%012d", i), ""
		folder.ChildEntity = append(folder.ChildEntity, registry.Put(vm).Reference())
	}
}

// AddPortgroups adds portgroups to a distributed switch. They are named prefix and a VLAN id, from firstVLAN up.
func (s *Server) AddPortgroups(t lab.T, switchPath, prefix string, firstVLAN, count int32) {
	var specs []types.DVPortgroupConfigSpec
	for id := firstVLAN; id < firstVLAN+count; id++ {
		specs = append(specs, types.DVPortgroupConfigSpec{
			Name: fmt.Sprint(prefix, id), Type: "earlyBinding", NumPorts: 1,
			DefaultPortConfig: &types.VMwareDVSPortSetting{Vlan: &types.VmwareDistributedVirtualSwitchVlanIdSpec{VlanId: id}},
		})
	}
	s.Finish(t)(object.NewDistributedVirtualSwitch(s.Client.Client, s.Ref(t, switchPath)).AddPortgroup(context.Background(), specs))
}

// AddOpaqueNetwork shows an NSX portgroup of DC0 as an opaque network too. The model's own lose their id.
func (s *Server) AddOpaqueNetwork(t lab.T, name, portgroupPath string) {
	registry := s.model.Map()
	datacenter := registry.Get(s.Ref(t, "/DC0")).(*simulator.Datacenter)
	portgroup := registry.Get(s.Ref(t, portgroupPath)).(*simulator.DistributedVirtualPortgroup)
	network := &mo.OpaqueNetwork{}
	network.Name, network.Entity().Name, network.Parent = name, name, &datacenter.NetworkFolder
	network.Summary = &types.OpaqueNetworkSummary{OpaqueNetworkId: portgroup.Config.LogicalSwitchUuid, OpaqueNetworkType: "nsx.LogicalSwitch"}
	datacenter.Network = append(datacenter.Network, registry.Put(network).Reference())
	folder := registry.Get(datacenter.NetworkFolder).(*simulator.Folder)
	folder.ChildEntity = append(folder.ChildEntity, network.Self)
}

// AddPool makes a resource pool.
func (s *Server) AddPool(t lab.T, inventoryPath string) {
	parent := object.NewResourcePool(s.Client.Client, s.Ref(t, path.Dir(inventoryPath)))
	_, err := parent.Create(context.Background(), path.Base(inventoryPath), types.DefaultResourceConfigSpec())
	lab.Must(t, err)
}

// AddVApp makes a vApp in a pool. Among the VMs it is in the given folder.
func (s *Server) AddVApp(t lab.T, inventoryPath, folderPath string) {
	parent, folder := object.NewResourcePool(s.Client.Client, s.Ref(t, path.Dir(inventoryPath))), s.Folder(t, folderPath)
	app, err := parent.CreateVApp(context.Background(), path.Base(inventoryPath), types.DefaultResourceConfigSpec(), simulator.NewVAppConfigSpec(), folder)
	lab.Must(t, err)
	registry := s.model.Map()
	holder := registry.Get(folder.Reference()).(*simulator.Folder)
	registry.AddReference(&simulator.Context{}, holder, &holder.ChildEntity, app.Reference())
}

// TurnDRSOff leaves a cluster unable to pick a host.
func (s *Server) TurnDRSOff(t lab.T, clusterPath string) {
	spec := &types.ClusterConfigSpecEx{DrsConfig: &types.ClusterDrsConfigInfo{Enabled: new(false)}}
	s.Finish(t)(object.NewClusterComputeResource(s.Client.Client, s.Ref(t, clusterPath)).Reconfigure(context.Background(), spec, true))
}

// AddFile puts an empty file, such as "[LocalDS_0] a.iso", on the datastore of that name in each datacenter.
func (s *Server) AddFile(t lab.T, datastorePath string) {
	var file object.DatastorePath
	file.FromString(datastorePath)
	for _, datacenter := range s.model.Map().All("Datacenter") {
		if local := s.LocalPath(datacenter.Reference(), file); local != "" {
			lab.WriteFile(t, local, "")
		}
	}
}

// DefineAttribute defines a custom attribute for VMs.
func (s *Server) DefineAttribute(t lab.T, name string) {
	_, err := object.NewCustomFieldsManager(s.Client.Client).Add(context.Background(), name, "VirtualMachine", nil, nil)
	lab.Must(t, err)
}

// Sessions lists the open sessions, but for the lab's own.
func (s *Server) Sessions(t lab.T) (keys []string) {
	var manager mo.SessionManager
	lab.Must(t, s.Client.RetrieveOne(context.Background(), *s.Client.ServiceContent.SessionManager, []string{"sessionList", "currentSession"}, &manager))
	for _, session := range manager.SessionList {
		if session.Key != manager.CurrentSession.Key {
			keys = append(keys, session.Key)
		}
	}
	return keys
}

// ExpireSessions ends every session but the lab's own.
func (s *Server) ExpireSessions(t lab.T) {
	lab.Must(t, s.Client.SessionManager.TerminateSession(context.Background(), s.Sessions(t)))
}
