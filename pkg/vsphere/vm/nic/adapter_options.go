package nic

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/ansible"
)

// Adapter holds the options of vmware_guest_network. Unlike a Network, it finds its NIC by address or label, and can remove it.
type Adapter struct {
	State string `option:"state" default:"present" choices:"present,absent" doc:"Whether the NIC exists. Absent needs mac_address or label."`
	MAC   MAC    `option:"mac_address" doc:"The NIC's address. If no NIC has it, the one with label gets it, or else a NIC is added."`
	Label string `option:"label" doc:"The NIC's label, such as Network adapter 2. If no NIC has it, one is added. vSphere picks the labels, so for any other form the NIC is found by its network."`
	Force bool   `option:"force" default:"false" doc:"Without mac_address or label, add a NIC even if one is on that network. Each run then adds another."`

	NetworkName string `option:"network_name" excludes:"vlan_id" doc:"The standard, distributed or NSX network. A new NIC needs this or vlan_id. Left out, an existing NIC stays on its network."`
	VLAN        *int32 `option:"vlan_id" min:"0" doc:"The VLAN id of a standard or distributed portgroup that the VM's host reaches."`
	Switch      string `option:"switch" doc:"The switch, if several have such a portgroup."`

	DeviceType ansible.Defaulted[string] `option:"device_type" default:"vmxnet3" doc:"The model of a new NIC: vmxnet3, vmxnet2, e1000, e1000e, pcnet32, sriov or pvrdma."`
	Protocol   string                    `option:"pvrdma_device_protocol" doc:"For pvrdma on hardware versions 14 to 19, rocev1 or rocev2. Left out, a new NIC has rocev2."`
	DirectPath ansible.Defaulted[bool]   `option:"directpath_io" default:"false" doc:"For vmxnet3, allow Universal Pass-through. Left out, an existing NIC stays as it is."`

	Connected      ansible.Defaulted[bool] `option:"connected" default:"true" doc:"Whether the NIC is connected while the VM runs. Left out, an existing NIC stays as it is."`
	StartConnected ansible.Defaulted[bool] `option:"start_connected" default:"true" doc:"Whether it connects at power-on. Left out, an existing NIC stays as it is."`
	GuestControl   ansible.Defaulted[bool] `option:"guest_control" default:"true" doc:"Whether the guest may connect and disconnect it. Left out, an existing NIC stays as it is."`
	WakeOnLAN      ansible.Defaulted[bool] `option:"wake_onlan" default:"false" doc:"Whether it can wake the guest. Left out, an existing NIC stays as it is."`

	PhysicalFunction string                  `option:"physical_function_backing" doc:"For sriov, the PCI id of the host's adapter."`
	VirtualFunction  string                  `option:"virtual_function_backing" doc:"For sriov, the PCI id of the virtual function."`
	GuestMTU         ansible.Defaulted[bool] `option:"allow_guest_os_mtu_change" default:"true" doc:"For sriov, whether the guest may change the MTU. Left out, an existing NIC stays as it is."`
}

// Check tidies the options, and refuses those that no VM could meet.
func (a *Adapter) Check() error {
	a.Label, a.DeviceType.Value = strings.Join(strings.Fields(a.Label), " "), strings.ToLower(strings.TrimSpace(a.DeviceType.Value))
	a.Protocol = strings.ToLower(strings.TrimSpace(a.Protocol))
	switch named := a.MAC != "" || a.Label != ""; {
	case a.State == stateAbsent && !named:
		return errors.New("state absent needs mac_address or label")
	case a.State == stateAbsent:
	case !named && a.NetworkName == "" && a.VLAN == nil:
		return errors.New("one of network_name, vlan_id, mac_address, label is required")
	case a.MAC == "00:00:00:00:00:00", a.MAC != "" && strings.ContainsAny(string(a.MAC[1:2]), "13579bdf"):
		return fmt.Errorf("mac_address %s is all zeros or a multicast address, which no NIC can have", a.MAC)
	case !slices.Contains(models(), a.DeviceType.Value):
		return fmt.Errorf("device_type must be one of %s (got %s)", strings.Join(models(), ", "), a.DeviceType.Value)
	case !slices.Contains([]string{"", "rocev1", "rocev2"}, a.Protocol):
		return fmt.Errorf("pvrdma_device_protocol must be rocev1 or rocev2 (got %s)", a.Protocol)
	}
	return nil
}

// Removes reports whether the task is to remove the NIC.
func (a *Adapter) Removes() bool {
	return a.State == stateAbsent
}

// entry gives the options as an entry of the networks option. Without defaults, it has only the switches that the task gives.
func (a *Adapter) entry(defaults bool) *Network {
	value := func(option ansible.Defaulted[bool]) *bool {
		if !defaults && !option.Given {
			return nil
		}
		return &option.Value
	}
	entry := &Network{
		single: true, Name: a.NetworkName, Switch: a.Switch, MAC: a.MAC, PhysicalFunction: a.PhysicalFunction, VirtualFunction: a.VirtualFunction,
		Connected: value(a.Connected), StartConnected: value(a.StartConnected), AllowGuestControl: value(a.GuestControl), WakeOnLAN: value(a.WakeOnLAN),
	}
	if a.GuestMTU.Given && !a.GuestMTU.Value {
		entry.GuestMTU = &a.GuestMTU.Value
	}
	if a.VLAN != nil {
		entry.VLAN = strconv.Itoa(int(*a.VLAN))
	}
	return entry
}

// unitOfLabel is the unit whose NIC vSphere gives that label. It is nil for a label that vSphere gives no ordinary NIC.
func unitOfLabel(label string) *int32 {
	digits, usual := strings.CutPrefix(strings.ToLower(label), "network adapter ")
	number, err := strconv.Atoi(digits)
	if !usual || err != nil || number < 1 || number > mostNICs {
		return nil
	}
	return new(int32(firstUnit + number - 1))
}
