package vsphere_test

import (
	"slices"
	"testing"

	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/view"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// recorded is the recorded vCenter. The test is skipped without SETTLE_RECORDINGS.
func recorded(t *testing.T) *site {
	t.Parallel()
	server := vspherelab.StartRecorded(t)
	return &site{server, t, server.Args()}
}

// recordedVM is a VM as plain govmomi reads it, so that no expected value comes from the modules' code.
type recordedVM struct {
	mo.VirtualMachine
	devices                     object.VirtualDeviceList
	folder, host, cluster, pool string
	// names has those of its datastores and networks, by their ids.
	names map[string]string
	// switches has the name of each portgroup's switch, by the portgroup's name.
	switches map[string]string
}

func (s *site) readAll(kind string, into any) {
	s.t.Helper()
	all, err := view.NewManager(s.Client.Client).CreateContainerView(s.t.Context(), s.Client.ServiceContent.RootFolder, []string{kind}, true)
	lab.Must(s.t, err)
	lab.Must(s.t, all.Retrieve(s.t.Context(), []string{kind}, nil, into))
}

func (s *site) nameOf(ref vspherelab.Ref) string {
	s.t.Helper()
	name, err := object.NewCommon(s.Client.Client, ref).ObjectName(s.t.Context())
	lab.Must(s.t, err)
	return name
}

func (s *site) recordedVMs() (all []recordedVM) {
	s.t.Helper()
	var machines []mo.VirtualMachine
	s.readAll("VirtualMachine", &machines)
	if len(machines) != 7 {
		s.t.Fatalf("the recording has %d VMs, want 7", len(machines))
	}
	for _, machine := range machines {
		vm := recordedVM{VirtualMachine: machine, devices: machine.Config.Hardware.Device}
		vm.names, vm.switches = map[string]string{}, map[string]string{}
		var host mo.HostSystem
		lab.Must(s.t, s.Client.RetrieveOne(s.t.Context(), *vm.Runtime.Host, []string{"name", "parent"}, &host))
		folder, err := find.InventoryPath(s.t.Context(), s.Client.Client, *vm.Parent)
		lab.Must(s.t, err)
		vm.folder, vm.host, vm.cluster, vm.pool = folder, host.Name, s.nameOf(*host.Parent), s.nameOf(*vm.ResourcePool)
		for _, ref := range slices.Concat(vm.Datastore, vm.Network) {
			vm.names[ref.Value] = s.nameOf(ref)
			if ref.Type == "DistributedVirtualPortgroup" {
				var portgroup mo.DistributedVirtualPortgroup
				lab.Must(s.t, s.Client.RetrieveOne(s.t.Context(), ref, []string{"config"}, &portgroup))
				vm.switches[vm.names[ref.Value]] = s.nameOf(*portgroup.Config.DistributedVirtualSwitch)
			}
		}
		all = append(all, vm)
	}
	return all
}

// forEachRecordedVM runs a subtest for each, one after another on one server.
func forEachRecordedVM(t *testing.T, test func(*site, recordedVM)) {
	s := recorded(t)
	for _, vm := range s.recordedVMs() {
		t.Run(vm.Name, func(t *testing.T) { test(s.in(t), vm) })
	}
	s.expectNoWrites()
}

func devicesOf[T any](vm recordedVM) (found []T) {
	for _, device := range vm.devices {
		if typed, ok := device.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func (vm recordedVM) disks() []*types.VirtualDisk { return devicesOf[*types.VirtualDisk](vm) }

// nics gives all of them, since the recording has no other model.
func (vm recordedVM) nics() []*types.VirtualVmxnet3 { return devicesOf[*types.VirtualVmxnet3](vm) }

func (vm recordedVM) networkOf(card *types.VirtualVmxnet3) string {
	if backing, ok := card.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); ok {
		return vm.names[backing.Port.PortgroupKey]
	}
	return card.Backing.(*types.VirtualEthernetCardNetworkBackingInfo).DeviceName
}

// slotOf gives the options that name a disk's or a drive's place.
func (vm recordedVM) slotOf(device *types.VirtualDevice) lab.Args {
	controller := vm.devices.FindByKey(device.ControllerKey)
	kinds := map[string]string{"pvscsi": "paravirtual", "lsilogic": "lsilogic", "ahci": "sata", "ide": "ide"}
	return lab.Args{
		"controller_type": kinds[vm.devices.Type(controller)], "unit_number": *device.UnitNumber,
		"controller_number": controller.(types.BaseVirtualController).GetVirtualController().BusNumber,
	}
}

func (vm recordedVM) vAppProperties() []types.VAppPropertyInfo {
	if vm.Config.VAppConfig == nil {
		return nil
	}
	return vm.Config.VAppConfig.GetVmConfigInfo().Property
}

func backingOf(disk *types.VirtualDisk) *types.VirtualDiskFlatVer2BackingInfo {
	return disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
}

func labelOf(device types.BaseVirtualDevice) string {
	return device.GetVirtualDevice().DeviceInfo.GetDescription().Label
}
