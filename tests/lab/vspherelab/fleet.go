package vspherelab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

// FleetSize is how many VMs AddFleet makes.
const FleetSize = 4

// AddFleet makes what a listing has to tell apart, in this order:
//
//	/DC0/vm/golden         a template
//	/DC0/vm/prod/web       running in the pool gold, with addresses and the attribute owner
//	/DC0/vm/prod/deep/db
//	/DC0/vm/test/db
//
// LocalDS_0 becomes a VMFS datastore, and LocalDS_1 an NFS one in the datastore cluster pod.
func (s *Server) AddFleet(t lab.T) {
	ctx := context.Background()
	s.AddVM(t, "/DC0/vm/golden").Template()
	web := s.AddVM(t, "/DC0/vm/prod/web").Running()
	s.AddVM(t, "/DC0/vm/prod/deep/db")
	s.AddVM(t, "/DC0/vm/test/db")

	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	gold := s.Ref(t, "/DC0/host/DC0_C0/Resources/gold")
	s.Set(gold, "vm", []Ref{web.Reference()})
	web.Set("resourcePool", gold).Set("guest.ipAddress", "192.0.2.7").Set("summary.guest.ipAddress", "192.0.2.7").Set("guest.hostName", "web.example.com")
	web.Set("guest.net", []types.GuestNicInfo{
		{MacAddress: "00:50:56:00:00:07", IpAddress: []string{"192.0.2.7"}, IpConfig: &types.NetIpConfigInfo{IpAddress: []types.NetIpConfigInfoIpAddress{
			{IpAddress: "192.0.2.7", PrefixLength: 24}, {IpAddress: "2001:db8::7", PrefixLength: 64},
		}}},
		{MacAddress: "00:50:56:00:00:08"},
	})
	web.Set("config.datastoreUrl", []types.VirtualMachineConfigInfoDatastoreUrlPair{{Name: "LocalDS_0", Url: "/vmfs/volumes/5a69b18a"}})
	s.SetAttribute(t, web.Reference(), "owner", "ops")

	s.mount(t, "LocalDS_0", "VMFS", &types.HostVmfsVolume{BlockSize: 1024, Version: "6.82", Uuid: "5a69b18a-c03cd88c"})
	nfs := s.mount(t, "LocalDS_1", "NFS41", &types.HostNasVolume{RemoteHost: "nas.example.com", RemotePath: "/export/vms"})
	pod, err := s.Folder(t, "/DC0/datastore").CreateStoragePod(ctx, "pod")
	lab.Must(t, err)
	s.Finish(t)(pod.MoveInto(ctx, []Ref{nfs}))
}

// SetAttribute defines a custom attribute, and gives it a value on one VM.
func (s *Server) SetAttribute(t lab.T, vm Ref, name, value string) {
	manager := object.NewCustomFieldsManager(s.Client.Client)
	field, err := manager.Add(context.Background(), name, "VirtualMachine", nil, nil)
	lab.Must(t, err)
	lab.Must(t, manager.Set(context.Background(), vm, field.Key, value))
}

// mount gives a datastore a fixed size, and a volume in both places where the API has one: its info, and its hosts' mounts.
func (s *Server) mount(t lab.T, name, fileSystem string, volume types.BaseHostFileSystemVolume) Ref {
	registry := s.model.Map()
	datastore := registry.Get(s.Ref(t, "/DC0/datastore/"+name)).(*simulator.Datastore)
	summary := &datastore.Summary
	summary.Type, summary.Capacity, summary.FreeSpace, summary.Uncommitted = fileSystem, 100<<30, 60<<30, 5<<30
	*volume.GetHostFileSystemVolume() = types.HostFileSystemVolume{Name: name, Type: fileSystem, Capacity: summary.Capacity}
	info := *datastore.Info.GetDatastoreInfo()
	switch volume := volume.(type) {
	case *types.HostVmfsVolume:
		volume.Extent = []types.HostScsiDiskPartition{{DiskName: "naa.1", Partition: 1}}
		datastore.Info = &types.VmfsDatastoreInfo{DatastoreInfo: info, Vmfs: volume}
	case *types.HostNasVolume:
		datastore.Info = &types.NasDatastoreInfo{DatastoreInfo: info, Nas: volume}
	}
	for _, host := range registry.All("HostSystem") {
		storage := registry.Get(*host.(*simulator.HostSystem).ConfigManager.StorageSystem).(*simulator.HostStorageSystem)
		storage.FileSystemVolumeInfo.MountInfo = append(storage.FileSystemVolumeInfo.MountInfo, types.HostFileSystemMountInfo{
			MountInfo: types.HostMountInfo{AccessMode: "readWrite"}, Volume: volume,
		})
	}
	return datastore.Self
}

// Multiply is Crowd for a listing: each copy also has its own summary, and is on the lists of its host and its pool.
func (s *Server) Multiply(t lab.T, like Machine, folderPath string, count int) {
	s.Crowd(t, like, folderPath, count)
	registry := s.model.Map()
	for i := range count {
		vm := registry.Get(Ref{Type: "VirtualMachine", Value: fmt.Sprint("vm-", 100_000+i)}).(*simulator.VirtualMachine)
		vm.Summary.Config.Name, vm.Summary.Config.Uuid = vm.Name, vm.Config.Uuid
		host, pool := registry.Get(*vm.Runtime.Host).(*simulator.HostSystem), registry.Get(*vm.ResourcePool).(*simulator.ResourcePool)
		host.Vm, pool.Vm = append(host.Vm, vm.Self), append(pool.Vm, vm.Self)
	}
}

// InventoryFile writes the file of a collection's inventory plugin, and returns its path.
func InventoryFile(t lab.T, collection string, options lab.Args) string {
	text := lab.JSON(t, options.With(lab.Args{"plugin": collection + ".vmware_vm_inventory"}))
	return lab.WriteFile(t, filepath.Join(t.TempDir(), "lab.vmware.yml"), text)
}

// InventoryCommand prepares ansible-inventory --list with this collection installed. A source that fails is an error.
func InventoryCommand(t lab.T, ansible lab.Ansible, file string) *exec.Cmd {
	command := ansible.Command(t, "ansible-inventory", "--list", "--inventory", file)
	command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+lab.Collections(t), "ANSIBLE_INVENTORY_ENABLED=auto", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true")
	return command
}

// PeerInventoryCommand is InventoryCommand with community.vmware too. A plugin runs in Ansible's own interpreter,
// so this is Debian's Ansible, which has pyVmomi.
func PeerInventoryCommand(t lab.T, file string) *exec.Cmd {
	packages, _ := filepath.Glob(filepath.Join(lab.PeerAnsible(t).Bin, "..", "lib", "python3*", "site-packages"))
	command := InventoryCommand(t, lab.OldestAnsible(t), file)
	command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+lab.Collections(t)+":"+packages[0], "PYTHONPATH="+filepath.Dir(PeerPython(t)))
	return command
}

// ListInventory runs a command that must succeed, and returns the inventory as printed, and its warnings on one line.
func ListInventory(t lab.T, command *exec.Cmd) (inventory lab.Result, warnings string) {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("ansible-inventory: %v\n%s", err, &stderr)
	}
	return lab.Result{Result: gjson.ParseBytes(output)}, strings.Join(strings.Fields(stderr.String()), " ")
}

// HalfMade takes a VM's configuration away, as it is while the VM is being created. API, VirtualMachine.config.
func (s *Server) HalfMade(vm Machine) {
	s.model.Map().Get(vm.Reference()).(*simulator.VirtualMachine).Config = nil
}
