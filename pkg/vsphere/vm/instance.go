package vm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/settings"
)

// Instance is the summary of a VM, with community.vmware's keys and formats.
type Instance struct {
	ModuleHW            bool              `json:"module_hw" doc:"Always true."`
	Name                string            `json:"hw_name" doc:"The name, as vSphere stores it."`
	PowerStatus         string            `json:"hw_power_status" doc:"poweredOn, poweredOff or suspended."`
	GuestFullName       *string           `json:"hw_guest_full_name" doc:"The guest's system, as VMware Tools reports it."`
	GuestID             *string           `json:"hw_guest_id" doc:"The guest's type, as VMware Tools reports it."`
	ProductUUID         *string           `json:"hw_product_uuid" doc:"The BIOS UUID."`
	InstanceUUID        *string           `json:"instance_uuid" doc:"vCenter's UUID."`
	MOID                string            `json:"moid" doc:"The managed object id."`
	VimRef              string            `json:"vimref" doc:"That id with its type."`
	ProcessorCount      int32             `json:"hw_processor_count" doc:"Virtual CPUs."`
	CoresPerSocket      *int32            `json:"hw_cores_per_socket" doc:"Cores in each socket."`
	MemoryMB            int32             `json:"hw_memtotal_mb" doc:"Memory in MiB."`
	Version             string            `json:"hw_version" doc:"The hardware version, such as vmx-19."`
	IsTemplate          bool              `json:"hw_is_template" doc:"Whether it is a template."`
	Interfaces          []string          `json:"hw_interfaces" doc:"eth0, eth1 and so on. Each has a key such as hw_eth0, with addresstype, label, macaddress, macaddress_dash, ipaddresses, summary, portgroup_key and portgroup_portkey."`
	Datastores          []string          `json:"hw_datastores" doc:"The datastores that it uses."`
	Files               []string          `json:"hw_files" doc:"Its files."`
	Folder              *string           `json:"hw_folder" doc:"Its folder's path."`
	Host                *string           `json:"hw_esxi_host" doc:"Its host."`
	Cluster             *string           `json:"hw_cluster" doc:"Its cluster."`
	HAState             *bool             `json:"hw_guest_ha_state" doc:"Whether vSphere HA protects it."`
	ToolsStatus         *string           `json:"guest_tools_status" doc:"Whether VMware Tools runs."`
	ToolsVersion        *string           `json:"guest_tools_version" doc:"The version of VMware Tools."`
	Question            any               `json:"guest_question" doc:"The question that the VM is waiting on."`
	ConsolidationNeeded bool              `json:"guest_consolidation_needed" doc:"Whether its disks need consolidating."`
	IPv4                *string           `json:"ipv4" doc:"The guest's main address, if that is IPv4."`
	IPv6                *string           `json:"ipv6" doc:"The guest's main address, if that is IPv6."`
	Annotation          string            `json:"annotation" masked:"true" doc:"The notes. A password or a token in a URL is masked."`
	CustomValues        map[string]string `json:"customvalues" masked:"true" doc:"Custom attributes, by name. One whose name speaks of a secret is masked."`
	AdvancedSettings    map[string]any    `json:"advanced_settings" masked:"true" doc:"The advanced configuration. A setting whose key speaks of a secret is masked."`
	VNC                 map[string]any    `json:"vnc" masked:"true" doc:"Those of enabled, ip, port and password that are set. The password is masked."`
	Snapshots           []map[string]any  `json:"snapshots" doc:"Each snapshot's id, name, description, creation_time, state and quiesced."`
	CurrentSnapshot     map[string]any    `json:"current_snapshot" doc:"The snapshot that it runs from."`
	TPM                 map[string]any    `json:"tpm_info" doc:"tpm_present, and the key provider's provider_id."`

	// nics holds the hw_eth keys.
	nics map[string]any
}

// MarshalJSON adds a key for each NIC.
func (i *Instance) MarshalJSON() ([]byte, error) {
	type declared Instance
	fixed, err := json.Marshal((*declared)(i))
	if err != nil || len(i.nics) == 0 {
		return fixed, err
	}
	nics, err := json.Marshal(i.nics)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s,%s", fixed[:len(fixed)-1], nics[1:]), nil
}

// InstanceOf summarizes a VM, with its secrets masked.
func InstanceOf(inv *inventory.Inventory, vm *vsphere.VM) *Instance {
	config, guest := optional.ValueOr(vm.Config, types.VirtualMachineConfigInfo{}), optional.ValueOr(vm.Guest, types.GuestInfo{})
	summary := optional.ValueOr(vm.Summary.Guest, types.VirtualMachineGuestSummary{})
	instance := &Instance{
		ModuleHW: true, Name: vm.Name, PowerStatus: string(vm.Runtime.PowerState), MOID: vm.Self.Value, VimRef: plain.Link(vm.Self).String(),
		GuestFullName: optional.Given(summary.GuestFullName), GuestID: optional.Given(summary.GuestId),
		ProductUUID: optional.Given(config.Uuid), InstanceUUID: optional.Given(config.InstanceUuid),
		ProcessorCount: config.Hardware.NumCPU, CoresPerSocket: config.Hardware.NumCoresPerSocket, MemoryMB: config.Hardware.MemoryMB,
		Version: config.Version, IsTemplate: config.Template, Annotation: config.Annotation, Files: filesOf(vm),
		ToolsStatus: optional.Given(guest.ToolsRunningStatus), ToolsVersion: optional.Given(guest.ToolsVersion),
		Question: plain.Tree(vm.Runtime.Question), ConsolidationNeeded: vm.Runtime.ConsolidationNeeded,
		TPM: map[string]any{"tpm_present": vm.Summary.Config.TpmPresent, "provider_id": nil},
	}
	if config.KeyId != nil && config.KeyId.ProviderId != nil {
		instance.TPM["provider_id"] = config.KeyId.ProviderId.Id
	}
	if protection := vm.Runtime.DasVmProtection; protection != nil {
		instance.HAState = &protection.DasProtected
	}
	address := cmp.Or(UsableAddress(&guest), guest.IpAddress)
	if strings.Contains(address, ":") {
		instance.IPv6 = &address
	} else {
		instance.IPv4 = optional.Given(address)
	}
	instance.addPlace(inv, vm)
	instance.addSettings(inv, vm, config.ExtraConfig)
	instance.addNICs(device.NICs(config.Hardware.Device), guest.Net)
	snapshots := SnapshotFactsOf(vm)
	instance.Snapshots, instance.CurrentSnapshot = snapshots.Snapshots, snapshots.Current
	return instance
}

func (i *Instance) addPlace(inv *inventory.Inventory, vm *vsphere.VM) {
	at := change.PlacementOf(inv, vm)
	i.Host = optional.Given(at.Host.Label())
	if at.Compute.Is(vsphere.KindCluster) {
		i.Cluster = &at.Compute.Name
	}
	if at.Folder != nil {
		i.Folder = new(inv.Path(at.Folder))
	}
	i.Datastores = []string{}
	for _, datastore := range inv.Resolve(vm.Datastore) {
		i.Datastores = append(i.Datastores, datastore.Label())
	}
}

func (i *Instance) addSettings(inv *inventory.Inventory, vm *vsphere.VM, advanced []types.BaseOptionValue) {
	screen := settings.NewScreen(inv.Fields)
	i.CustomValues, i.AdvancedSettings, i.VNC = screen.Attributes(vm), map[string]any{}, map[string]any{}
	for _, entry := range advanced {
		setting := entry.GetOptionValue()
		i.AdvancedSettings[setting.Key] = screen.Value(setting.Key, setting.Value)
		name, isVNC := strings.CutPrefix(strings.ToLower(setting.Key), "remotedisplay.vnc.")
		if isVNC && slices.Contains([]string{"enabled", "ip", "port", "password"}, name) {
			i.VNC[name] = i.AdvancedSettings[setting.Key]
		}
	}
}

func (i *Instance) addNICs(cards []device.NIC, reported []types.GuestNicInfo) {
	i.Interfaces, i.nics = []string{}, map[string]any{}
	for index, card := range cards {
		base := card.GetVirtualEthernetCard()
		var port types.DistributedVirtualSwitchPortConnection
		if backing, ok := base.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); ok {
			port = backing.Port
		}
		var addresses []string
		for _, inGuest := range reported {
			if inGuest.DeviceConfigId > 0 && strings.EqualFold(inGuest.MacAddress, base.MacAddress) {
				addresses = append([]string{}, inGuest.IpAddress...)
			}
		}
		name := fmt.Sprintf("eth%d", index)
		i.Interfaces = append(i.Interfaces, name)
		i.nics["hw_"+name] = map[string]any{
			"addresstype": optional.OrNil(base.AddressType), "label": device.Describe(base).Label, "summary": device.Describe(base).Summary,
			"macaddress": optional.OrNil(base.MacAddress), "macaddress_dash": optional.OrNil(strings.ReplaceAll(base.MacAddress, ":", "-")),
			"ipaddresses": addresses, "portgroup_key": optional.OrNil(port.PortgroupKey), "portgroup_portkey": optional.OrNil(port.PortKey),
		}
	}
}

func filesOf(vm *vsphere.VM) []string {
	if vm.Config == nil {
		return []string{}
	}
	places, layout := vm.Config.Files, optional.ValueOr(vm.Layout, types.VirtualMachineFileLayout{})
	names := []string{places.VmPathName}
	for _, snapshot := range layout.Snapshot {
		names = append(names, lists.Keep(snapshot.SnapshotFile, func(name string) bool { return path.Ext(name) == ".vmsn" })...)
	}
	for _, name := range layout.ConfigFile {
		names = append(names, path.Join(path.Dir(places.VmPathName), name))
	}
	for _, name := range layout.LogFile {
		names = append(names, path.Join(places.LogDirectory, name))
	}
	for _, disk := range layout.Disk {
		names = append(names, disk.DiskFile...)
	}
	return names
}
