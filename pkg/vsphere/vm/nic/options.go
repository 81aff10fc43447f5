// Package nic compares a VM's network cards with the networks option, and gives the changes.
package nic

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Network is one entry of the networks option.
type Network struct {
	Name              string `option:"name" doc:"The standard, distributed or NSX network. One of name and vlan is needed."`
	VLAN              string `option:"vlan" doc:"A distributed portgroup's VLAN id, or its name."`
	Switch            string `option:"dvswitch_name" doc:"The distributed switch, if several have such a portgroup."`
	DeviceType        string `option:"device_type" choices:"vmxnet3,vmxnet2,e1000,e1000e,pcnet32,sriov,pvrdma" doc:"The NIC's model, which cannot change. Left out, a new NIC is vmxnet3."`
	MAC               MAC    `option:"mac" doc:"The NIC's address. Left out, vSphere picks one for a new NIC."`
	State             string `option:"state" doc:"Not needed, since every entry is a NIC that is to exist. absent is refused, since this module removes no NIC."`
	Connected         *bool  `option:"connected" doc:"Whether the NIC is connected while the VM runs."`
	StartConnected    *bool  `option:"start_connected" doc:"Whether it connects at power-on. Left out, a new NIC does."`
	AllowGuestControl *bool  `option:"allow_guest_control" doc:"Whether the guest may connect and disconnect it. Left out, it may for a new NIC."`
	WakeOnLAN         *bool  `option:"wake_on_lan" doc:"Whether it can wake the guest. Left out, a new NIC can."`

	PhysicalFunction string `option:"physical_function_backing" doc:"For sriov, the PCI id of the host's adapter."`
	VirtualFunction  string `option:"virtual_function_backing" doc:"For sriov, the PCI id of the virtual function."`
	GuestMTU         *bool  `option:"allow_guest_os_mtu_change" doc:"For sriov, whether the guest may change the MTU. Left out, it may for a new NIC."`

	Type       string   `option:"type" choices:"dhcp,static" doc:"How customization sets up IPv4. Left out, it is static if ip is given."`
	IP         *string  `option:"ip" doc:"The static IPv4 address, with netmask or as address/length."`
	Netmask    string   `option:"netmask" doc:"Its mask, dotted or as a length."`
	Gateway    []string `option:"gateway" doc:"The IPv4 gateway."`
	TypeV6     string   `option:"typev6" choices:"dhcp,static" doc:"How customization sets up IPv6. Left out, it is static if ipv6 is given."`
	IPv6       *string  `option:"ipv6" doc:"The static IPv6 address, with netmaskv6 or as address/length."`
	NetmaskV6  string   `option:"netmaskv6" doc:"Its prefix length."`
	GatewayV6  []string `option:"gatewayv6" doc:"The IPv6 gateway."`
	DNSServers []string `option:"dns_servers" doc:"DNS servers for this NIC, on Windows. Left out, those of customization."`
	Domain     string   `option:"domain" doc:"The DNS domain for this NIC, on Windows. Left out, that of customization."`

	// v4 and v6 are the static addresses, if there are any.
	v4, v6 netip.Prefix
	// single says that the entry is made from the options of an Adapter, whose names differ, and whose VLAN is always an id.
	single bool
}

// MAC is an Ethernet address in vSphere's form.
type MAC string

// UnmarshalText reads 12 hex digits in any letter case, grouped by colons, dashes or dots.
func (m *MAC) UnmarshalText(text []byte) error {
	typed := strings.TrimSpace(string(text))
	if typed == "" {
		return nil
	}
	raw, err := hex.DecodeString(strings.NewReplacer(":", "", "-", "", ".", "").Replace(typed))
	if _, number := strconv.ParseUint(typed, 10, 64); err != nil || len(raw) != 6 || number == nil && typed[0] != '0' {
		return errors.New("must be a MAC address such as 00:50:56:aa:bb:cc, in quotes so that YAML does not read it as a number")
	}
	*m = MAC(net.HardwareAddr(raw).String())
	return nil
}

// Validate checks that the entry names a network, and does not ask to remove the NIC.
func (n *Network) Validate() error {
	n.VLAN = strings.TrimSpace(n.VLAN)
	var problems []error
	if !n.namesNetwork() {
		problems = append(problems, errors.New("one of name, vlan is required"))
	}
	// Older playbooks say new, as vmware_guest_network once did.
	if !slices.Contains([]string{"", "present", "new"}, strings.ToLower(strings.TrimSpace(n.State))) {
		problems = append(problems, fmt.Errorf("state must be present, since this module removes no NIC; connected and start_connected unplug one (got %s)", n.State))
	}
	return errors.Join(problems...)
}

func (n *Network) namesNetwork() bool {
	return n.Name != "" || n.VLAN != ""
}

// Option names the entry with that index in messages and in the diff.
func Option(index int) string {
	return fmt.Sprintf("networks[%d]", index)
}
