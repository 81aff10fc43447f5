package vsphere_test

import (
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// The functions here write a recorded VM's own configuration as the modules' options.

func (vm recordedVM) identity() lab.Args {
	return lab.Args{"name": vm.Name, "datacenter": vspherelab.RecordedDatacenter, "folder": vm.folder}
}

func (vm recordedVM) guestOptions() lab.Args {
	config := vm.Config
	var home object.DatastorePath
	home.FromString(config.Files.VmPathName)
	return vm.identity().With(lab.Args{
		"cluster": vm.cluster, "resource_pool": vm.pool, "datastore": home.Datastore,
		"guest_id": config.GuestId, "annotation": config.Annotation, "is_template": config.Template,
		"hardware": vm.hardwareOptions(), "nvdimm": lab.Args{"state": "absent", "label": "NVDIMM 1"},
		"encryption": lab.Args{
			"encrypted_vmotion": config.MigrateEncryption,
			"encrypted_ft":      strings.ToLower(strings.TrimPrefix(config.FtEncryptionMode, "ftEncryption")),
		},
		"disk": each(vm.disks(), vm.diskOptions), "cdrom": each(devicesOf[*types.VirtualCdrom](vm), vm.driveOptions),
		"networks": each(vm.nics(), vm.networkOptions), "vapp_properties": each(vm.vAppProperties(), propertyOptions),
		"advanced_settings": each(config.ExtraConfig, func(setting types.BaseOptionValue) lab.Args {
			return lab.Args{"key": setting.GetOptionValue().Key, "value": setting.GetOptionValue().Value}
		}),
	})
}

func each[T, V any](items []T, convert func(T) V) []V {
	converted := []V{}
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func (vm recordedVM) hardwareOptions() lab.Args {
	config, cpu, memory := vm.Config, vm.Config.CpuAllocation, vm.Config.MemoryAllocation
	return lab.Args{
		"num_cpus": config.Hardware.NumCPU, "num_cpu_cores_per_socket": config.Hardware.NumCoresPerSocket,
		"hotadd_cpu": config.CpuHotAddEnabled, "hotremove_cpu": config.CpuHotRemoveEnabled,
		"cpu_limit": cpu.Limit, "cpu_reservation": cpu.Reservation, "cpu_shares_level": cpu.Shares.Level,
		"memory_mb": config.Hardware.MemoryMB, "hotadd_memory": config.MemoryHotAddEnabled,
		"mem_limit": memory.Limit, "mem_reservation": memory.Reservation, "mem_shares_level": memory.Shares.Level,
		"memory_reservation_lock": config.MemoryReservationLockedToMax,
		"version":                 config.Version, "boot_firmware": config.Firmware, "secure_boot": config.BootOptions.EfiSecureBootEnabled,
		"nested_virt": config.NestedHVEnabled, "iommu": config.Flags.VvtdEnabled, "virt_based_security": config.Flags.VbsEnabled,
		"vpmc_enabled": config.VPMCEnabled, "max_connections": config.MaxMksConnections,
		"scsi": vm.slotOf(&vm.disks()[0].VirtualDevice)["controller_type"],
	}
}

func (vm recordedVM) diskOptions(disk *types.VirtualDisk) lab.Args {
	backing, format := backingOf(disk), "thick"
	if *backing.ThinProvisioned {
		format = "thin"
	} else if *backing.EagerlyScrub {
		format = "eagerzeroedthick"
	}
	return lab.Args{"size_kb": disk.CapacityInKB, "type": format, "disk_mode": backing.DiskMode, "datastore": vm.names[backing.Datastore.Value]}
}

func (vm recordedVM) slottedDiskOptions(disk *types.VirtualDisk) lab.Args {
	return vm.diskOptions(disk).With(vm.slotOf(&disk.VirtualDevice), lab.Args{"filename": backingOf(disk).FileName})
}

// guestDiskOptions is an entry of vmware_guest_disk.
func (vm recordedVM) guestDiskOptions(disk *types.VirtualDisk) lab.Args {
	controller := vm.devices.FindByKey(disk.ControllerKey).(types.BaseVirtualSCSIController).GetVirtualSCSIController()
	return vm.slottedDiskOptions(disk).With(lab.Args{
		"state": "present", "bus_sharing": controller.SharedBus, "sharing": backingOf(disk).Sharing == "sharingMultiWriter",
		"shares":  lab.Args{"level": disk.Shares.Level},
		"iolimit": lab.Args{"limit": disk.StorageIOAllocation.Limit, "shares": lab.Args{"level": disk.StorageIOAllocation.Shares.Level}},
	})
}

// driveOptions gives only the slot for a host's own drive and for a disconnected image, since no type stands for those.
func (vm recordedVM) driveOptions(drive *types.VirtualCdrom) lab.Args {
	options := vm.slotOf(&drive.VirtualDevice)
	if image, ok := drive.Backing.(*types.VirtualCdromIsoBackingInfo); ok && drive.Connectable.Connected {
		options["type"], options["iso_path"] = "iso", image.FileName
	}
	return options
}

func (vm recordedVM) networkOptions(card *types.VirtualVmxnet3) lab.Args {
	return lab.Args{
		"name": vm.networkOf(card), "device_type": "vmxnet3", "mac": card.MacAddress, "wake_on_lan": card.WakeOnLanEnabled,
		"connected": card.Connectable.Connected, "start_connected": card.Connectable.StartConnected,
		"allow_guest_control": card.Connectable.AllowGuestControl, "dvswitch_name": textOrNull(vm.switches[vm.networkOf(card)]),
	}
}

// guestNetworkOptions is a task of vmware_guest_network.
func (vm recordedVM) guestNetworkOptions(card *types.VirtualVmxnet3) lab.Args {
	return vm.identity().With(lab.Args{
		"cluster": vm.cluster, "label": labelOf(card), "mac_address": card.MacAddress, "network_name": vm.networkOf(card),
		"device_type": "vmxnet3", "directpath_io": card.UptCompatibilityEnabled, "wake_onlan": card.WakeOnLanEnabled,
		"connected": card.Connectable.Connected, "start_connected": card.Connectable.StartConnected,
		"guest_control": card.Connectable.AllowGuestControl, "switch": textOrNull(vm.switches[vm.networkOf(card)]),
	})
}

func propertyOptions(property types.VAppPropertyInfo) lab.Args {
	return lab.Args{
		"id": property.Id, "classId": property.ClassId, "instanceId": property.InstanceId, "type": property.Type,
		"category": property.Category, "label": property.Label, "description": property.Description,
		"value": property.Value, "defaultValue": property.DefaultValue, "userConfigurable": property.UserConfigurable,
	}
}
