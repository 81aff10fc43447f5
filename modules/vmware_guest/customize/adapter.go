package customize

import (
	"cmp"
	"net"
	"net/netip"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/nic"
)

const (
	typeDHCP   = "dhcp"
	typeStatic = "static"

	unanswered = "is needed, or %s: dhcp, since customization_spec %s prompts for this address"
)

// dhcpAdapter is what a NIC gets where neither the options nor a saved specification say anything.
func dhcpAdapter() types.CustomizationAdapterMapping {
	return types.CustomizationAdapterMapping{Adapter: types.CustomizationIPSettings{Ip: &types.CustomizationDhcpIpGenerator{}, IpV6Spec: dhcpV6()}}
}

func dhcpV6() *types.CustomizationIPSettingsIpV6AddressSpec {
	return &types.CustomizationIPSettingsIpV6AddressSpec{Ip: []types.BaseCustomizationIpV6Generator{&types.CustomizationDhcpIpV6Generator{}}}
}

// setAdapters gives a copy of the mappings that has what the options say. vSphere deals mappings out by the NICs' slots.
func (b *builder) setAdapters(mappings []types.CustomizationAdapterMapping) []types.CustomizationAdapterMapping {
	mappings = slices.Clone(mappings)
	networks, places := nic.AddressesOf(b.want.Networks), nic.PlacesBySlot(b.want.Networks, b.target.Config.Hardware.Device)
	for i := len(networks); i < len(mappings); i++ {
		networks, places = append(networks, nic.Addresses{}), append(places, i)
	}
	for i, place := range places {
		if place < len(mappings) {
			b.setAdapter(nic.Option(i), &networks[i], &mappings[place].Adapter)
		}
	}
	return mappings
}

func (b *builder) setAdapter(option string, network *nic.Addresses, adapter *types.CustomizationIPSettings) {
	global := &b.want.Customization
	b.setV4(option, network, adapter)
	b.setV6(option, network, adapter)
	adapter.DnsDomain = cmp.Or(b.show(option+".domain", network.Domain), global.Domain, adapter.DnsDomain)
	adapter.DnsServerList = firstList(b.showList(option+".dns_servers", network.DNSServers), global.DNSServers, adapter.DnsServerList)
}

func (b *builder) setV4(option string, network *nic.Addresses, adapter *types.CustomizationIPSettings) {
	_, prompts := adapter.Ip.(*types.CustomizationUnknownIpGenerator)
	_, dhcp := adapter.Ip.(*types.CustomizationDhcpIpGenerator)
	switch v4 := network.V4; {
	case v4.IsValid():
		b.Differ(option+".ip", nil, v4.String())
		adapter.Ip = &types.CustomizationFixedIp{IpAddress: v4.Addr().String()}
		adapter.SubnetMask = net.IP(net.CIDRMask(v4.Bits(), 32)).String()
		if !prompts && len(network.Gateway) == 0 {
			b.checkSavedGateways(option, v4, adapter.Gateway)
		}
	case network.Type == typeDHCP && !dhcp:
		adapter.Ip, adapter.SubnetMask, adapter.Gateway = &types.CustomizationDhcpIpGenerator{}, "", nil
	case prompts:
		b.Refuse(option+".ip", unanswered, "type", b.want.Saved)
	case network.Type == typeStatic && dhcp:
		b.Refuse(option+".type", "static needs ip and netmask")
	}
	adapter.Gateway = firstList(b.showList(option+".gateway", network.Gateway), adapter.Gateway)
}

// checkSavedGateways refuses to keep a gateway that was saved for an address in another subnet.
func (b *builder) checkSavedGateways(option string, address netip.Prefix, gateways []string) {
	for _, gateway := range gateways {
		if parsed, err := netip.ParseAddr(gateway); err == nil && !address.Contains(parsed) {
			b.Refuse(option+".gateway", "is needed, since customization_spec %s has %s, which %s does not reach", b.want.Saved, gateway, address)
		}
	}
}

func (b *builder) setV6(option string, network *nic.Addresses, adapter *types.CustomizationIPSettings) {
	if adapter.IpV6Spec == nil && !network.V6.IsValid() && network.TypeV6 == "" && len(network.GatewayV6) == 0 {
		return
	}
	spec := *cmp.Or(adapter.IpV6Spec, dhcpV6())
	prompt := indexOf[*types.CustomizationUnknownIpV6Generator](spec.Ip)
	var source types.BaseCustomizationIpV6Generator
	switch v6 := network.V6; {
	case v6.IsValid():
		b.Differ(option+".ipv6", nil, v6.String())
		source = &types.CustomizationFixedIpV6{IpAddress: v6.Addr().String(), SubnetMask: int32(v6.Bits())}
	case network.TypeV6 == typeDHCP:
		source = &types.CustomizationDhcpIpV6Generator{}
	case prompt >= 0:
		b.Refuse(option+".ipv6", unanswered, "typev6", b.want.Saved)
	case network.TypeV6 == typeStatic && indexOf[*types.CustomizationDhcpIpV6Generator](spec.Ip) >= 0:
		b.Refuse(option+".typev6", "static needs ipv6 and netmaskv6")
	}
	switch {
	case source == nil:
	case prompt >= 0:
		spec.Ip = slices.Clone(spec.Ip)
		spec.Ip[prompt] = source
	default:
		spec.Ip = []types.BaseCustomizationIpV6Generator{source}
	}
	spec.Gateway = firstList(b.showList(option+".gatewayv6", network.GatewayV6), spec.Gateway)
	adapter.IpV6Spec = &spec
}

// indexOf finds the first source of addresses that has that type.
func indexOf[T any](sources []types.BaseCustomizationIpV6Generator) int {
	return slices.IndexFunc(sources, func(source types.BaseCustomizationIpV6Generator) bool {
		_, is := source.(T)
		return is
	})
}

// firstList is the first of the lists that is not empty.
func firstList(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
