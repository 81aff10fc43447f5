package guest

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
	IP         string   `option:"ip" doc:"The static IPv4 address, with netmask or as address/length."`
	Netmask    string   `option:"netmask" doc:"Its mask, dotted or as a length."`
	Gateway    []string `option:"gateway" doc:"The IPv4 gateway."`
	TypeV6     string   `option:"typev6" choices:"dhcp,static" doc:"How customization sets up IPv6. Left out, it is static if ipv6 is given."`
	IPv6       string   `option:"ipv6" doc:"The static IPv6 address, with netmaskv6 or as address/length."`
	NetmaskV6  string   `option:"netmaskv6" doc:"Its prefix length."`
	GatewayV6  []string `option:"gatewayv6" doc:"The IPv6 gateway."`
	DNSServers []string `option:"dns_servers" doc:"DNS servers for this NIC, on Windows. Left out, those of customization."`
	Domain     string   `option:"domain" doc:"The DNS domain for this NIC, on Windows. Left out, that of customization."`

	// v4 and v6 are the static addresses, if there are any.
	v4, v6 netip.Prefix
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
	if n.Name == "" && n.VLAN == "" {
		problems = append(problems, errors.New("one of name, vlan is required"))
	}
	// Older playbooks say new, as vmware_guest_network once did.
	if !slices.Contains([]string{"", statePresent, "new"}, strings.ToLower(strings.TrimSpace(n.State))) {
		problems = append(problems, fmt.Errorf("state must be present, since this module removes no NIC; connected and start_connected unplug one (got %s)", n.State))
	}
	return errors.Join(problems...)
}

// readAddresses reads what only guest customization uses.
func (n *Network) readAddresses() error {
	var problems [5]error
	n.v4, problems[0] = staticAddress("type", n.Type, "ip", n.IP, "netmask", n.Netmask, 32)
	n.v6, problems[1] = staticAddress("typev6", n.TypeV6, "ipv6", n.IPv6, "netmaskv6", n.NetmaskV6, 128)
	n.Gateway, problems[2] = addresses("gateway", n.Gateway)
	n.GatewayV6, problems[3] = addresses("gatewayv6", n.GatewayV6)
	n.DNSServers, problems[4] = addresses("dns_servers", n.DNSServers)
	return errors.Join(problems[:]...)
}

// addressed reports whether the entry says anything that only guest customization can apply.
func (n *Network) addressed() bool {
	return n.v4.IsValid() || n.v6.IsValid() || n.Domain != "" || len(n.Gateway)+len(n.GatewayV6)+len(n.DNSServers) > 0
}

func staticAddress(typeOption, kind, option, address, maskOption, mask string, bits int) (netip.Prefix, error) {
	address, length, _ := strings.Cut(strings.TrimSpace(address), "/")
	mask = strings.TrimPrefix(strings.TrimSpace(mask), "/")
	switch {
	case address == "" && mask == "":
		return netip.Prefix{}, nil
	case kind == "dhcp":
		return netip.Prefix{}, fmt.Errorf("%s dhcp cannot go with %s or %s", typeOption, option, maskOption)
	case address == "" || mask == "" && length == "":
		return netip.Prefix{}, fmt.Errorf("%s and %s need each other", option, maskOption)
	case mask == "":
		mask = length
	case length != "" && prefixLength(length) != prefixLength(mask):
		return netip.Prefix{}, fmt.Errorf("%s and %s give different masks", option, maskOption)
	}
	parsed, err := netip.ParseAddr(address)
	if err != nil || parsed.BitLen() != bits {
		return netip.Prefix{}, fmt.Errorf("%s is not an address of that IP version (got %s)", option, address)
	}
	prefix := netip.PrefixFrom(parsed, prefixLength(mask))
	if !prefix.IsValid() {
		return prefix, fmt.Errorf("%s is not a mask or a prefix length (got %s)", maskOption, mask)
	}
	return prefix, nil
}

// prefixLength reads a length or a mask. It is -1 for anything else.
func prefixLength(mask string) int {
	if length, err := strconv.Atoi(mask); err == nil {
		return length
	}
	if parsed, err := netip.ParseAddr(mask); err == nil {
		if length, bits := net.IPMask(parsed.AsSlice()).Size(); bits != 0 {
			return length
		}
	}
	return -1
}

// words splits a list's items at spaces too, and drops the empty ones.
func words(items []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(items, " "), ",", " "))
}

func addresses(option string, items []string) ([]string, error) {
	for _, item := range words(items) {
		if _, err := netip.ParseAddr(item); err != nil {
			return nil, fmt.Errorf("%s must hold IP addresses (got %s)", option, item)
		}
	}
	return words(items), nil
}
