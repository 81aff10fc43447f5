package vsphere_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_datastore_info"
	"settle/modules/vmware_guest_disk_info"
	"settle/modules/vmware_guest_find"
	"settle/modules/vmware_guest_info"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_guest_tools_wait"
	"settle/modules/vmware_vm_info"
	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// readQuietly runs a module that must succeed with no change and no warning.
func (s *site) readQuietly(module ansible.Module, options ...lab.Args) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, module, s.args().With(options...)).Expect(s.t, lab.Args{"failed": false, "changed": false, "warnings": nil})
}

// under puts a path before each of the expected ones.
func under(prefix string, values lab.Args) lab.Args {
	moved := lab.Args{}
	for path, value := range values {
		moved[prefix+"."+path] = value
	}
	return moved
}

func textOrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (vm recordedVM) summary() lab.Args {
	config, guest := vm.Config, vm.Guest
	summary := lab.Args{
		"hw_name": vm.Name, "moid": vm.Self.Value, "hw_product_uuid": config.Uuid, "instance_uuid": config.InstanceUuid,
		"hw_power_status": vm.Runtime.PowerState, "hw_is_template": false, "hw_version": config.Version, "annotation": config.Annotation,
		"hw_processor_count": config.Hardware.NumCPU, "hw_cores_per_socket": config.Hardware.NumCoresPerSocket,
		"hw_memtotal_mb": config.Hardware.MemoryMB, "hw_folder": vm.folder, "hw_esxi_host": vm.host, "hw_cluster": vm.cluster,
		"hw_guest_id": textOrNull(vm.Summary.Guest.GuestId), "hw_guest_full_name": textOrNull(vm.Summary.Guest.GuestFullName),
		"guest_tools_status": guest.ToolsRunningStatus, "guest_tools_version": guest.ToolsVersion, "ipv4": textOrNull(guest.IpAddress),
		"hw_datastores": each(vm.Datastore, func(ref vspherelab.Ref) string { return vm.names[ref.Value] }),
		"hw_files.0":    config.Files.VmPathName, "hw_interfaces.#": len(vm.nics()), "snapshots.#": len(vm.snapshots()),
		"advanced_settings.@keys.#": len(config.ExtraConfig), "advanced_settings.nvram": vm.setting("nvram"),
	}
	for i, card := range vm.nics() {
		summary[fmt.Sprintf("hw_eth%d.[label,macaddress,addresstype]", i)] = []string{labelOf(card), card.MacAddress, card.AddressType}
	}
	return summary
}

func (vm recordedVM) setting(key string) any {
	i := slices.IndexFunc(vm.Config.ExtraConfig, func(setting types.BaseOptionValue) bool { return setting.GetOptionValue().Key == key })
	return vm.Config.ExtraConfig[i].GetOptionValue().Value
}

// snapshots follows the recording's only chain.
func (vm recordedVM) snapshots() (chain []types.VirtualMachineSnapshotTree) {
	if vm.Snapshot == nil {
		return nil
	}
	for level := vm.Snapshot.RootSnapshotList; len(level) > 0; level = level[0].ChildSnapshotList {
		chain = append(chain, level[0])
	}
	return chain
}

func (s *site) expectPyVmomiNames(value gjson.Result) {
	s.t.Helper()
	value.ForEach(func(key, member gjson.Result) bool {
		if name := member.String(); key.Str == "_vimtype" && !strings.HasPrefix(name, "vim.") && !strings.HasPrefix(name, "vmodl.") {
			s.t.Errorf("the type %s keeps the API's name", name)
		}
		if member.Type == gjson.JSON {
			s.expectPyVmomiNames(member)
		}
		return true
	})
}

func TestRecordedVMsAreDescribed(t *testing.T) {
	forEachRecordedVM(t, func(s *site, vm recordedVM) {
		s.readQuietly(vmwareguestinfo.Module, vm.identity()).Expect(s.t, under("instance", vm.summary()))
		whole := s.readQuietly(vmwareguestinfo.Module, lab.Args{"uuid": vm.Config.Uuid, "schema": "vsphere", "type_names": "pyvmomi"})
		s.expectPyVmomiNames(whole.Get("instance"))
		whole.Expect(s.t, under("instance", lab.Args{
			"_moId": vm.Self.Value, "config.sgxInfo._vimtype": "vim.vm.SgxInfo", "config.changeVersion": vm.Config.ChangeVersion,
			"config.hardware.device.#.key": each(vm.devices, func(device types.BaseVirtualDevice) int32 { return device.GetVirtualDevice().Key }),
			"summary.storage.committed":    vm.Summary.Storage.Committed, "runtime.host": "vim.HostSystem:" + vm.Runtime.Host.Value,
		}))
		s.readQuietly(vmwareguestinfo.Module, vm.identity(), lab.Args{"schema": "vsphere", "properties": []string{"runtime.host.parent.name"}}).
			Expect(s.t, lab.Args{"instance.runtime.host.parent.name": vm.cluster})
		for _, id := range []lab.Args{{"name": vm.Name}, {"uuid": vm.Config.InstanceUuid, "use_instance_uuid": true}} {
			s.readQuietly(vmwareguestfind.Module, id).Expect(s.t, lab.Args{"folders": []string{vm.folder}})
		}
		if vm.Guest.ToolsRunningStatus == "guestToolsRunning" {
			s.readQuietly(vmwareguesttoolswait.Module, vm.identity(), lab.Args{"timeout": 5}).Expect(s.t, under("instance", vm.summary()))
		}
	})
}

func TestRecordedDevicesAndSnapshotsAreDescribed(t *testing.T) {
	forEachRecordedVM(t, func(s *site, vm recordedVM) {
		disks := s.readQuietly(vmwareguestdiskinfo.Module, vm.identity()).Expect(s.t, lab.Args{"guest_disk_info.@keys.#": len(vm.disks())})
		for i, disk := range vm.disks() {
			backing, slot := backingOf(disk), vm.slotOf(&disk.VirtualDevice)
			disks.Expect(s.t, under(fmt.Sprint("guest_disk_info.", i), lab.Args{
				"key": disk.Key, "label": labelOf(disk), "capacity_in_kb": disk.CapacityInKB, "capacity_in_bytes": disk.CapacityInBytes,
				"unit_number": disk.UnitNumber, "controller_bus_number": slot["controller_number"], "controller_type": slot["controller_type"],
				"backing_filename": backing.FileName, "backing_datastore": vm.names[backing.Datastore.Value], "backing_uuid": backing.Uuid,
				"backing_thinprovisioned": backing.ThinProvisioned, "backing_eagerlyscrub": backing.EagerlyScrub,
				"backing_disk_mode": backing.DiskMode, "iolimit_limit": disk.StorageIOAllocation.Limit, "shares_limit": disk.Shares.Shares,
			}))
		}
		nics := s.readQuietly(vmwareguestnetwork.Module, vm.identity(), lab.Args{"gather_network_info": true})
		nics.Expect(s.t, lab.Args{"network_info.#": len(vm.nics())})
		for _, card := range vm.nics() {
			nics.Expect(s.t, under(fmt.Sprintf("network_info.#(label==%q)", labelOf(card)), lab.Args{
				"mac_address": card.MacAddress, "network_name": vm.networkOf(card), "unit_number": card.UnitNumber, "device_type": "vmxnet3",
				"connected": card.Connectable.Connected, "start_connected": card.Connectable.StartConnected,
				"allow_guest_ctl": card.Connectable.AllowGuestControl, "wake_onlan": card.WakeOnLanEnabled,
				"switch": textOrNull(vm.switches[vm.networkOf(card)]),
			}))
		}
		snapshots := s.readQuietly(vmwareguestsnapshotinfo.Module, vm.identity())
		if vm.Snapshot == nil {
			snapshots.Expect(s.t, lab.Args{"guest_snapshots": lab.Args{}})
			return
		}
		snapshots.Expect(s.t, lab.Args{"guest_snapshots.snapshots.#": 6})
		for i, snapshot := range vm.snapshots() {
			shown := lab.Args{
				"id": snapshot.Id, "name": snapshot.Name, "description": snapshot.Description, "state": snapshot.State,
				"creation_time": snapshot.CreateTime.Format("2006-01-02T15:04:05.000000+00:00"), "quiesced": snapshot.Quiesced,
			}
			snapshots.Expect(s.t, lab.Args{fmt.Sprint("guest_snapshots.snapshots.", i): shown})
			if snapshot.Snapshot == *vm.Snapshot.CurrentSnapshot {
				snapshots.Expect(s.t, lab.Args{"guest_snapshots.current_snapshot": shown})
			}
		}
	})
}

func TestRecordedVMsAreListed(t *testing.T) {
	s := recorded(t)
	listed := s.readQuietly(vmwarevminfo.Module, lab.Args{"show_allocated": true, "show_attribute": true}).Expect(t, lab.Args{"virtual_machines.#": 7})
	for _, vm := range s.recordedVMs() {
		var storage int64
		for _, disk := range vm.disks() {
			storage += disk.CapacityInBytes
		}
		want := lab.Args{
			"guest_name": vm.Name, "guest_fullname": vm.Config.GuestFullName, "power_state": vm.Runtime.PowerState,
			"ip_address": vm.Guest.IpAddress, "uuid": vm.Config.Uuid, "instance_uuid": vm.Config.InstanceUuid, "attributes": lab.Args{},
			"datacenter": vspherelab.RecordedDatacenter, "cluster": vm.cluster, "esxi_hostname": vm.host, "resource_pool": vm.pool,
			"folder": vm.folder, "mac_address": each(vm.nics(), func(card *types.VirtualVmxnet3) string { return card.MacAddress }),
			"datastore_url": []lab.Args{{"name": vm.Config.DatastoreUrl[0].Name, "url": vm.Config.DatastoreUrl[0].Url}},
			"allocated":     lab.Args{"cpu": vm.Config.Hardware.NumCPU, "memory": vm.Config.Hardware.MemoryMB, "storage": storage},
		}
		for _, card := range vm.Guest.Net {
			addresses := map[bool][]string{false: {}, true: {}}
			if card.IpConfig != nil {
				for _, address := range card.IpConfig.IpAddress {
					isV6 := strings.Contains(address.IpAddress, ":")
					addresses[isV6] = append(addresses[isV6], fmt.Sprintf("%s/%d", address.IpAddress, address.PrefixLength))
				}
			}
			want["vm_network."+card.MacAddress] = lab.Args{"ipv4": addresses[false], "ipv6": addresses[true]}
		}
		listed.Expect(t, under(fmt.Sprintf("virtual_machines.#(moid==%q)", vm.Self.Value), want))
	}
	s.readQuietly(vmwarevminfo.Module, lab.Args{"folder": "/SDDC-Datacenter/vm/Management VMs"}).Expect(t, lab.Args{"virtual_machines.#": 6})
}

func TestRecordedDatastoresAreListed(t *testing.T) {
	s := recorded(t)
	var datastores []mo.Datastore
	s.readAll("Datastore", &datastores)
	summaries := s.readQuietly(vmwaredatastoreinfo.Module, lab.Args{"cluster": "Cluster-1", "gather_vmfs_mount_info": true, "gather_nfs_mount_info": true})
	whole := s.readQuietly(vmwaredatastoreinfo.Module, lab.Args{"datacenter": vspherelab.RecordedDatacenter, "schema": "vsphere"})
	s.expectPyVmomiNames(whole.Expect(t, lab.Args{"datastores.#": 2}).Get("datastores"))
	for _, datastore := range datastores {
		one, summary := fmt.Sprintf("datastores.#(name==%q)", datastore.Name), datastore.Summary
		summaries.Expect(t, lab.Args{"datastores.#": 2, one: lab.Args{
			"name": summary.Name, "type": "vsan", "url": summary.Url, "accessible": true, "maintenanceMode": summary.MaintenanceMode,
			"multipleHostAccess": summary.MultipleHostAccess, "datastore_cluster": "N/A", "capacity": summary.Capacity,
			"freeSpace": summary.FreeSpace, "uncommitted": summary.Uncommitted,
			"provisioned": summary.Capacity - summary.FreeSpace + summary.Uncommitted,
		}})
		whole.Expect(t, under(one, lab.Args{
			"info._vimtype": "vim.host.VsanDatastoreInfo", "info.containerId": datastore.Info.GetDatastoreInfo().ContainerId, "vm.#": len(datastore.Vm),
		}))
	}
}

func TestRecordedVMsBecomeHosts(t *testing.T) {
	s := recorded(t)
	command := s.inventoryCommand(lab.OldestAnsible(t), `with_path: true, properties: [all], enable_backward_compatibility: false,
		subproperties: [{property: runtime.host, subelements: [name]}]`)
	everything, warnings := vspherelab.ListInventory(t, command)
	usual, more := vspherelab.ListInventory(t, s.inventoryCommand(lab.OldestAnsible(t)))
	if warnings+more != "" {
		t.Errorf("there are warnings: %s %s", warnings, more)
	}
	usual.Expect(t, lab.Args{"_meta.hostvars.@keys.#": 7, "poweredOn.hosts.#": 7})
	for _, vm := range s.recordedVMs() {
		name := vm.Name + "_" + vm.Config.Uuid
		shared := lab.Args{
			"name": vm.Name, "ansible_host": textOrNull(vm.Guest.IpAddress), "config.instanceUuid": vm.Config.InstanceUuid,
			"config.hardware.numCPU": vm.Config.Hardware.NumCPU, "guest.hostName": textOrNull(vm.Guest.HostName),
		}
		usual.Expect(t, under("_meta.hostvars."+name, shared))
		usual.Expect(t, lab.Args{fmt.Sprintf("%s.hosts.#(==%q)", vm.Config.GuestId, name): name})
		everything.Expect(t, under("_meta.hostvars."+name, shared.With(lab.Args{
			"path": s.nameOf(s.Client.ServiceContent.RootFolder) + vm.folder, "runtime.host.name": vm.host, "config.hardware.device.#": len(vm.devices),
		})))
	}
}
