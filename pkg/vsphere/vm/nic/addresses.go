package nic

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/optional"
)

// Addresses is the part of an entry that only guest customization uses.
type Addresses struct {
	// Type and TypeV6 are dhcp, static or empty.
	Type, TypeV6 string
	// V4 and V6 are the static addresses, if there are any.
	V4, V6                         netip.Prefix
	Gateway, GatewayV6, DNSServers []string
	Domain                         string
}

// ReadAddresses checks and parses an entry's addresses. It is not part of Validate, since a bad address
// matters only to a run that makes the VM or customizes its guest.
func ReadAddresses(n *Network) error {
	var problems [5]error
	n.v4, problems[0] = staticAddress("type", n.Type, "ip", optional.ValueOr(n.IP, ""), "netmask", n.Netmask, 32)
	n.v6, problems[1] = staticAddress("typev6", n.TypeV6, "ipv6", optional.ValueOr(n.IPv6, ""), "netmaskv6", n.NetmaskV6, 128)
	n.Gateway, problems[2] = ReadIPList("gateway", n.Gateway)
	n.GatewayV6, problems[3] = ReadIPList("gatewayv6", n.GatewayV6)
	n.DNSServers, problems[4] = ReadIPList("dns_servers", n.DNSServers)
	return errors.Join(problems[:]...)
}

// IsUnfilled reports whether an entry's only address is an empty text, as a role writes for one that it was not given.
func IsUnfilled(n *Network) bool {
	return (n.IP != nil || n.IPv6 != nil) && strings.TrimSpace(optional.ValueOr(n.IP, "")+optional.ValueOr(n.IPv6, "")) == ""
}

// AddressesOf gives what ReadAddresses has read of each entry.
func AddressesOf(networks []Network) []Addresses {
	return lists.Map(networks, func(n Network) Addresses {
		return Addresses{
			Type: n.Type, TypeV6: n.TypeV6, V4: n.v4, V6: n.v6,
			Gateway: n.Gateway, GatewayV6: n.GatewayV6, DNSServers: n.DNSServers, Domain: n.Domain,
		}
	})
}

// Given reports whether there is anything for guest customization to apply.
func (a Addresses) Given() bool {
	return a.V4.IsValid() || a.V6.IsValid() || a.Domain != "" || len(a.Gateway)+len(a.GatewayV6)+len(a.DNSServers) > 0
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

// Words splits a list's items at spaces and commas, and drops the empty ones.
func Words(items []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(items, " "), ",", " "))
}

// ReadIPList splits a list as Words does, and checks that each item is an IP address.
func ReadIPList(option string, items []string) ([]string, error) {
	for _, item := range Words(items) {
		if _, err := netip.ParseAddr(item); err != nil {
			return nil, fmt.Errorf("%s must hold IP addresses (got %s)", option, item)
		}
	}
	return Words(items), nil
}
