package customize

import (
	"cmp"
	"net"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/nic"
)

// spec is nil until a saved one has been read.
func (b *builder) spec(nics int) *types.CustomizationSpec {
	if name := b.want.Saved; name != "" {
		b.Differ("customization", nil, "as saved in "+name)
		return b.savedSpec(nics)
	}
	b.UsesGuest = true
	want := &b.want.Customization
	spec := &types.CustomizationSpec{
		Identity: b.guestIdentity(),
		GlobalIPSettings: types.CustomizationGlobalIPSettings{
			DnsServerList: b.showList("customization.dns_servers", want.DNSServers), DnsSuffixList: b.showList("customization.dns_suffix", want.DNSSuffix),
		},
	}
	b.show("customization.timezone", want.Timezone)
	b.show("customization.domain", want.Domain)
	if want.Domain != "" {
		others := change.Keep(want.DNSSuffix, func(suffix string) bool { return suffix != want.Domain })
		spec.GlobalIPSettings.DnsSuffixList = append([]string{want.Domain}, others...)
	}
	networks := nic.AddressesOf(b.want.Networks)
	if len(networks) == 0 && nics > 0 {
		if b.target.Origin == change.Existing {
			b.Refuse("networks", "must list each NIC, since customization replaces the guest's addresses")
		}
		networks = make([]nic.Addresses, nics)
	}
	for i := range networks {
		spec.NicSettingMap = append(spec.NicSettingMap, types.CustomizationAdapterMapping{Adapter: b.adapter(nic.Option(i), &networks[i])})
	}
	return spec
}

func (b *builder) adapter(option string, network *nic.Addresses) types.CustomizationIPSettings {
	global := &b.want.Customization
	var settings types.CustomizationIPSettings
	settings.Ip, settings.SubnetMask = b.addressV4(option, network)
	settings.Gateway = b.showList(option+".gateway", network.Gateway)
	settings.IpV6Spec = &types.CustomizationIPSettingsIpV6AddressSpec{
		Ip: []types.BaseCustomizationIpV6Generator{b.addressV6(option, network)}, Gateway: b.showList(option+".gatewayv6", network.GatewayV6),
	}
	settings.DnsDomain = cmp.Or(b.show(option+".domain", network.Domain), global.Domain)
	settings.DnsServerList = b.showList(option+".dns_servers", network.DNSServers)
	if len(settings.DnsServerList) == 0 {
		settings.DnsServerList = global.DNSServers
	}
	return settings
}

func (b *builder) addressV4(option string, network *nic.Addresses) (source types.BaseCustomizationIpGenerator, mask string) {
	if v4 := network.V4; v4.IsValid() {
		b.Differ(option+".ip", nil, v4.String())
		return &types.CustomizationFixedIp{IpAddress: v4.Addr().String()}, net.IP(net.CIDRMask(v4.Bits(), 32)).String()
	}
	if network.Type == "static" {
		b.Refuse(option+".type", "static needs ip and netmask")
	}
	return &types.CustomizationDhcpIpGenerator{}, ""
}

func (b *builder) addressV6(option string, network *nic.Addresses) types.BaseCustomizationIpV6Generator {
	if v6 := network.V6; v6.IsValid() {
		b.Differ(option+".ipv6", nil, v6.String())
		return &types.CustomizationFixedIpV6{IpAddress: v6.Addr().String(), SubnetMask: int32(v6.Bits())}
	}
	if network.TypeV6 == "static" {
		b.Refuse(option+".typev6", "static needs ipv6 and netmaskv6")
	}
	return &types.CustomizationDhcpIpV6Generator{}
}

// show puts a value that the guest gets in the diff, if it is given, and returns it.
func (b *builder) show(option, value string) string {
	if value != "" {
		b.Differ(option, nil, value)
	}
	return value
}

func (b *builder) showList(option string, values []string) []string {
	b.show(option, strings.Join(values, ", "))
	return values
}
