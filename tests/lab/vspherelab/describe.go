package vspherelab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

// Inspect lets a test read and describe a VM on any server, a real one too.
func Inspect(t lab.T, vm *object.VirtualMachine) Machine {
	return Machine{VirtualMachine: vm, t: t}
}

// Read gives the VM's properties under the API's names.
func (m Machine) Read() lab.Result {
	return asResult(m.read())
}

func (m Machine) read() *mo.VirtualMachine {
	var vm mo.VirtualMachine
	lab.Must(m.t, m.Properties(context.Background(), m.Reference(), []string{"name", "config", "runtime", "guest", "resourcePool", "customValue"}, &vm))
	return &vm
}

var describedPaths = strings.Fields(`name runtime.powerState config.template config.version config.guestId config.annotation config.firmware
	config.hardware.numCPU config.hardware.numCoresPerSocket config.hardware.memoryMB
	config.cpuHotAddEnabled config.cpuHotRemoveEnabled config.memoryHotAddEnabled config.memoryReservationLockedToMax
	config.nestedHVEnabled config.vPMCEnabled config.maxMksConnections config.flags.vvtdEnabled config.flags.vbsEnabled
	config.bootOptions.efiSecureBootEnabled config.migrateEncryption config.ftEncryptionMode guest.hostName guest.ipAddress
	config.cpuAllocation.[limit,reservation,shares.level,shares.shares] config.memoryAllocation.[limit,reservation,shares.level,shares.shares]
	config.extraConfig.#.[key,value] config.vAppConfig.property.#.[id,type,value,label,category] customValue.#.[key,value]`)

// Describe gives what the options can change, a fact a line. It leaves out ids, files and addresses that vSphere picks,
// so two VMs that were given the same options read the same.
func (m Machine) Describe() []string {
	vm := m.read()
	tree := asResult(vm)
	var lines []string
	for _, path := range describedPaths {
		if value := tree.Get(path); value.Value() != nil && value.Raw != "false" && value.Raw != "[]" {
			lines = append(lines, path+" "+value.Raw)
		}
	}
	if vm.ResourcePool != nil {
		lines = append(lines, "pool "+m.nameOf(*vm.ResourcePool))
	}
	if tree.Get("config.tools.pendingCustomization").String() != "" {
		lines = append(lines, "customization pending")
	}
	return append(lines, m.describeDevices(vm)...)
}

func (m Machine) nameOf(ref Ref) string {
	name, err := object.NewCommon(m.Client(), ref).ObjectName(context.Background())
	lab.Must(m.t, err)
	return name
}

// Devices describes the controllers, disks, drives, NICs and NVDIMMs, in a fixed order.
func (m Machine) Devices() []string {
	return m.describeDevices(m.read())
}

func (m Machine) describeDevices(vm *mo.VirtualMachine) []string {
	devices := object.VirtualDeviceList(vm.Config.Hardware.Device)
	var lines []string
	for _, device := range devices {
		base, slot := device.GetVirtualDevice(), ""
		if controller, ok := devices.FindByKey(base.ControllerKey).(types.BaseVirtualController); ok && base.UnitNumber != nil {
			slot = fmt.Sprintf("%s%d:%d", devices.Type(controller.(types.BaseVirtualDevice)), controller.GetVirtualController().BusNumber, *base.UnitNumber)
		}
		if line := m.describeDevice(device, slot); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func (m Machine) describeDevice(device types.BaseVirtualDevice, slot string) string {
	tree := asResult(device)
	flags := func(paths ...string) (set string) {
		for _, path := range paths {
			if tree.Get(path).Bool() {
				set += " " + path[strings.LastIndex(path, ".")+1:]
			}
		}
		return set
	}
	switch device := device.(type) {
	case *types.VirtualDisk:
		datastore, _, _ := strings.Cut(tree.Get("backing.fileName").String(), " ")
		return fmt.Sprintf("disk %s %d MB %s %s%s", slot, device.CapacityInKB/1024, datastore, tree.Get("backing.diskMode"),
			flags("backing.thinProvisioned", "backing.eagerlyScrub"))
	case *types.VirtualCdrom:
		return fmt.Sprintf("cdrom %s %q%s", slot, tree.Get("backing.fileName"), flags("connectable.startConnected", "connectable.connected"))
	case *types.VirtualNVDIMM:
		return fmt.Sprintf("nvdimm %d MB", device.CapacityInMB)
	case types.BaseVirtualEthernetCard:
		card, network := device.GetVirtualEthernetCard(), tree.Get("backing.deviceName").String()
		if key := tree.Get("backing.port.portgroupKey").String(); key != "" {
			network = m.nameOf(Ref{Type: "DistributedVirtualPortgroup", Value: key})
		}
		if card.AddressType == "manual" {
			network += " " + strings.ToLower(card.MacAddress)
		}
		return fmt.Sprintf("nic %02d %s %s%s", *card.UnitNumber-7, tree.Get(typeKey), network,
			flags("connectable.startConnected", "connectable.connected", "connectable.allowGuestControl", "wakeOnLanEnabled"))
	case types.BaseVirtualSCSIController, types.BaseVirtualSATAController, *types.VirtualNVMEController, *types.VirtualNVDIMMController:
		return fmt.Sprintf("controller %s %s", tree.Get(typeKey), tree.Get("busNumber"))
	}
	return ""
}

// State describes every VM in a folder, once no task runs.
func (s *Server) State(t lab.T, folderPath string) string {
	t.Helper()
	s.Rest()
	children, err := s.Folder(t, folderPath).Children(context.Background())
	lab.Must(t, err)
	var described []string
	for _, child := range children {
		if vm, ok := child.(*object.VirtualMachine); ok {
			described = append(described, strings.Join(Machine{vm, s, t}.Describe(), "\n"))
		}
	}
	slices.Sort(described)
	return strings.Join(described, "\n\n")
}
