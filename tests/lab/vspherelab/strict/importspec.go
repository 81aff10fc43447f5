package strict

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/ovf"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/simulator/esx"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// The simulator's own CreateImportSpec fails on most vendors' descriptors. This one follows DSP0243, and the API's
// OvfCreateImportSpecParams and OvfFileItem. It makes no vApp, and leaves out the hardware that no test looks at.

func init() {
	addMethod("CreateImportSpec", method{reads: true, needs: importSpecNeeds, perform: createImportSpec})
}

// nvramKey is the setting that names the file of a VM's firmware.
const nvramKey = "nvram"

// importSpecNeeds: pyVmomi, the parameters of CreateImportSpec; API, OvfCreateImportSpecParams.networkMapping.
func importSpecNeeds(c *call) []need {
	request := c.request.(*types.CreateImportSpec)
	needs := []need{{request.ResourcePool, "VApp.Import"}, {request.Datastore, "Datastore.AllocateSpace"}}
	for _, mapping := range request.Cisp.GetOvfCreateImportSpecParams().NetworkMapping {
		needs = append(needs, need{mapping.Network, "Network.Assign"})
	}
	return needs
}

// importSpec is the answer while it is built.
type importSpec struct {
	*call
	image     descriptor
	params    *types.OvfCreateImportSpecParams
	datastore *simulator.Datastore

	result  types.OvfCreateImportSpecResult
	config  types.VirtualMachineConfigSpec
	devices object.VirtualDeviceList
}

func createImportSpec(c *call) (any, *refusal) {
	request := c.request.(*types.CreateImportSpec)
	s := &importSpec{call: c, params: request.Cisp.GetOvfCreateImportSpecParams()}
	s.datastore = c.registry.Get(request.Datastore).(*simulator.Datastore)
	switch err := xml.Unmarshal([]byte(request.OvfDescriptor), &s.image); {
	case err != nil:
		s.fail(&types.OvfXmlFormat{}, "The OVF cannot be read: %v.", err)
	case s.image.Collection != nil:
		s.fail(&types.OvfUnsupportedElement{}, "Unsupported element 'VirtualSystemCollection'.")
	case s.image.System.Hardware == nil:
		s.fail(&types.OvfMissingElement{}, "The OVF has no virtual hardware.")
	default:
		s.describeVM()
		s.addProperties()
		s.addHardware()
		s.addSettings()
	}
	if len(s.result.Error) == 0 {
		s.result.ImportSpec = &types.VirtualMachineImportSpec{ConfigSpec: s.config}
	}
	return s.result, nil
}

func (s *importSpec) fail(fault types.BaseMethodFault, format string, args ...any) {
	s.result.Error = append(s.result.Error, *refuse(fault, format, args...))
}

func (s *importSpec) describeVM() {
	system := s.image.System
	name, version := s.params.EntityName, esx.HardwareVersion
	for _, product := range system.Products {
		name = cmp.Or(name, product.Product)
	}
	families := strings.Fields(strings.ReplaceAll(system.Hardware.Families, ",", " "))
	if len(families) > 0 && strings.HasPrefix(families[0], "vmx-") {
		version = slices.Max(families)
	}
	s.config = types.VirtualMachineConfigSpec{
		Name: cmp.Or(name, system.ID), Version: version, GuestId: cmp.Or(system.Guest.Type, "otherGuest"), Annotation: system.Notes,
		Files:   &types.VirtualMachineFileInfo{VmPathName: "[" + s.datastore.Name + "]"},
		NumCPUs: 1, NumCoresPerSocket: new(int32(1)), MemoryMB: 32,
	}
}

// addProperties: each product has its own class and instance, and only a VM in a collection has a ${reference}. DSP0243.
// A password has a type of its own. API, VAppPropertyInfo.type. Reports give the warning of a value that no property takes.
func (s *importSpec) addProperties() {
	add := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}
	vApp, values := &types.VAppConfigSpec{}, map[string]string{}
	for _, value := range s.params.PropertyMapping {
		values[value.Key] = value.Value
	}
	var sections, keys []string
	for i, product := range s.image.System.Products {
		section := product.Class + "." + product.Instance
		if slices.Contains(sections, section) {
			s.fail(&types.OvfDuplicateElement{}, "Duplicate element 'ProductSection'.")
		}
		sections = append(sections, section)
		vApp.Product = append(vApp.Product, types.VAppProductSpec{ArrayUpdateSpec: add, Info: &types.VAppProductInfo{
			Key: int32(i), ClassId: product.Class, InstanceId: product.Instance, Name: product.Product,
		}})
		for _, property := range product.Properties {
			key := product.keyOf(property)
			info := &types.VAppPropertyInfo{
				Key: int32(len(keys)), ClassId: product.Class, InstanceId: product.Instance, Id: property.Key, Type: property.Type,
				UserConfigurable: property.UserConfigurable, DefaultValue: textOf(property.Default), Value: values[key],
			}
			if isTrue(property.Password) {
				info.Type = "password"
			}
			if slices.Contains(keys, key) || strings.HasPrefix(info.DefaultValue, "${") && !strings.Contains(info.DefaultValue, ":") {
				s.fail(&types.OvfProperty{}, "Invalid property '%s'.", key)
			}
			keys, vApp.Property = append(keys, key), append(vApp.Property, types.VAppPropertySpec{ArrayUpdateSpec: add, Info: info})
		}
	}
	s.config.VAppConfig = vApp
	for _, value := range s.params.PropertyMapping {
		if !slices.Contains(keys, value.Key) {
			s.result.Warning = append(s.result.Warning, *refuse(&types.OvfUnknownEntity{}, "The property '%s' is not in the OVF.", value.Key))
		}
	}
}

func (s *importSpec) addHardware() {
	items := s.image.itemsIn(s.params.DeploymentOption)
	// A device may come before its controller.
	controllers := map[string]types.BaseVirtualController{}
	for _, item := range items {
		if controller := s.controllerOf(item); controller != nil {
			s.devices = append(s.devices, controller)
			controllers[cmp.Or(item.InstanceID, item.DraftID)] = controller.(types.BaseVirtualController)
		}
	}
	for _, item := range items {
		switch controller := controllers[item.Parent]; {
		case item.ResourceType == cimCPU:
			s.config.NumCPUs = int32(item.VirtualQuantity)
		case item.ResourceType == cimMemory:
			s.config.MemoryMB = item.VirtualQuantity
		case item.ResourceType == cimEthernet:
			s.addNIC(item)
		case item.ResourceType != cimDisk && item.ResourceType != cimCD:
		case controller == nil:
			s.fail(&types.OvfMissingHardware{}, "The device '%s' has no controller.", item.InstanceID)
		case item.ResourceType == cimDisk:
			s.addDisk(item, controller)
		default:
			s.addDrive(item, controller)
		}
	}
	s.config.DeviceChange, _ = s.devices.ConfigSpec(types.VirtualDeviceConfigSpecOperationAdd)
}

// controllerOf is nil for any other item.
func (s *importSpec) controllerOf(item hardwareItem) (controller types.BaseVirtualDevice) {
	var err error
	switch item.ResourceType {
	case cimIDE:
		controller, err = s.devices.CreateIDEController()
	case cimSCSI:
		controller, err = s.devices.CreateSCSIController(strings.ToLower(item.ResourceSubType))
	case cimSATA:
		controller, err = s.devices.CreateSATAController()
	}
	if err != nil {
		s.fail(&types.OvfUnsupportedSubType{}, "%v.", err)
	}
	return controller
}

func (s *importSpec) addNIC(item hardwareItem) {
	standard := &types.VirtualEthernetCardNetworkBackingInfo{}
	standard.DeviceName = "VM Network"
	var backing types.BaseVirtualDeviceBackingInfo = standard
	for _, mapping := range s.params.NetworkMapping {
		if mapping.Name != item.Connection {
			continue
		}
		switch network := s.registry.Get(mapping.Network).(type) {
		case *mo.Network:
			standard.DeviceName = network.Name
		case *simulator.DistributedVirtualPortgroup:
			uuid := property(s.registry.Get(*network.Config.DistributedVirtualSwitch), "uuid").(string)
			backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{
				Port: types.DistributedVirtualSwitchPortConnection{PortgroupKey: network.Key, SwitchUuid: uuid},
			}
		}
	}
	nic, err := s.devices.CreateEthernetCard(strings.ToLower(item.ResourceSubType), backing)
	if err != nil {
		s.fail(&types.OvfUnsupportedSubType{}, "%v.", err)
		return
	}
	nic.GetVirtualDevice().Key = s.devices.NewKey()
	s.devices = append(s.devices, nic)
}

func (s *importSpec) addDisk(item hardwareItem, controller types.BaseVirtualController) {
	disk := s.devices.CreateDisk(controller, s.datastore.Self, "")
	bytes, file := s.image.diskAt(item.HostResource)
	disk.CapacityInKB = bytes / 1024
	// The host names the file, in the VM's own folder.
	backing := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
	backing.FileName = s.config.Files.VmPathName
	backing.ThinProvisioned = new(cmp.Or(s.params.DiskProvisioning, "thin") == "thin")
	s.addDevice(disk, cimDisk, file)
}

func (s *importSpec) addDrive(item hardwareItem, controller types.BaseVirtualController) {
	drive, _ := s.devices.CreateCdrom(controller)
	file := s.image.fileAt(item.HostResource)
	if file != nil {
		number := len(s.devices.SelectByType(drive))
		s.devices.InsertIso(drive, fmt.Sprintf("[%s] %s/_deviceImage%d.iso", s.datastore.Name, s.config.Name, number))
	}
	s.addDevice(drive, cimCD, file)
}

func (s *importSpec) addDevice(device types.BaseVirtualDevice, cimType int32, file *ovf.File) {
	s.askFor(file, fmt.Sprintf("%s:%d", s.devices.Type(device), len(s.devices.SelectByType(device))), cimType)
	device.GetVirtualDevice().Key = s.devices.NewKey()
	s.devices = append(s.devices, device)
}

// addSettings: reports have the firmware's file among those to upload, as one that the client creates.
func (s *importSpec) addSettings() {
	for _, setting := range s.image.System.Hardware.Settings {
		if setting.Key == nvramKey {
			s.askFor(s.image.fileAt(setting.Value), nvramKey, cimOther)
			setting.Value = s.config.Name + ".nvram"
		}
		s.config.ExtraConfig = append(s.config.ExtraConfig, &types.OptionValue{Key: setting.Key, Value: setting.Value})
	}
}

// askFor lists a device's file, if it has one. A file that no device uses is never asked for.
func (s *importSpec) askFor(file *ovf.File, device string, cimType int32) {
	if file == nil {
		return
	}
	s.result.FileItem = append(s.result.FileItem, types.OvfFileItem{
		DeviceId: "/" + s.config.Name + "/" + device, Path: file.Href, Size: int64(file.Size), CimType: cimType, Create: cimType != cimDisk,
		CompressionMethod: textOf(file.Compression), ChunkSize: int64(*cmp.Or(file.ChunkSize, new(0))),
	})
}
