package guest

import (
	"net/netip"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// savedCustomization gives the saved specification, with what it prompts for taken from the options.
// It is nil until that has been read.
func (p *planner) savedCustomization(nics int) *types.CustomizationSpec {
	if p.seen.savedSpec == nil {
		p.needs.savedSpec = true
		return nil
	}
	saved := *p.seen.savedSpec
	_, cloudInit := saved.Identity.(*types.CustomizationCloudinitPrep)
	if !cloudInit && len(saved.NicSettingMap) != nics {
		p.refuse("customization_spec", "%s sets up %d NICs, but the VM has %d", p.want.CustomizationSpec, len(saved.NicSettingMap), nics)
	}
	rest := p.want.Customization
	rest.ExistingVM = nil
	if identity := p.answerName(saved.Identity); identity != nil {
		saved.Identity, rest.Hostname = identity, ""
	}
	networks := slices.Concat(p.want.Networks, make([]Network, len(saved.NicSettingMap)))
	saved.NicSettingMap = slices.Clone(saved.NicSettingMap)
	for i := range saved.NicSettingMap {
		p.answerAddresses(networkOption(i), &networks[i], &saved.NicSettingMap[i].Adapter)
	}
	if !reflect.ValueOf(rest).IsZero() || slices.ContainsFunc(networks, func(n Network) bool { return n.addressed() }) {
		p.warn("customization_spec is used as it is saved, so customization and the addresses in networks give only what it prompts for.")
	}
	return &saved
}

// answerName gives a copy of an identity that prompts for the guest's name, with that name. For any other it is nil.
func (p *planner) answerName(identity types.BaseCustomizationIdentitySettings) types.BaseCustomizationIdentitySettings {
	switch identity := identity.(type) {
	case *types.CustomizationLinuxPrep:
		if _, prompts := identity.HostName.(*types.CustomizationUnknownName); prompts {
			answered := *identity
			answered.HostName = p.linuxName()
			return &answered
		}
	case *types.CustomizationSysprep:
		if _, prompts := identity.UserData.ComputerName.(*types.CustomizationUnknownName); prompts {
			answered := *identity
			answered.UserData.ComputerName = p.windowsName()
			return &answered
		}
	}
	return nil
}

// answerAddresses fills in the addresses that an adapter prompts for, and clears from network what it has taken.
func (p *planner) answerAddresses(option string, network *Network, adapter *types.CustomizationIPSettings) {
	const missing = "is needed, or %s: dhcp, since customization_spec %s prompts for this address"
	if _, prompts := adapter.Ip.(*types.CustomizationUnknownIpGenerator); prompts {
		p.use(useGuest)
		if !network.v4.IsValid() && network.Type != "dhcp" {
			p.refuse(option+".ip", missing, "type", p.want.CustomizationSpec)
		}
		adapter.Ip, adapter.SubnetMask = p.addressV4(option, network)
		if len(network.Gateway) > 0 || !network.v4.IsValid() {
			adapter.Gateway = p.shownList(option+".gateway", network.Gateway)
		}
		network.v4, network.Gateway = netip.Prefix{}, nil
	}
	if adapter.IpV6Spec == nil {
		return
	}
	i := slices.IndexFunc(adapter.IpV6Spec.Ip, func(source types.BaseCustomizationIpV6Generator) bool {
		_, prompts := source.(*types.CustomizationUnknownIpV6Generator)
		return prompts
	})
	if i < 0 {
		return
	}
	p.use(useGuest)
	if !network.v6.IsValid() && network.TypeV6 != "dhcp" {
		p.refuse(option+".ipv6", missing, "typev6", p.want.CustomizationSpec)
	}
	adapter.IpV6Spec = &types.CustomizationIPSettingsIpV6AddressSpec{Ip: slices.Clone(adapter.IpV6Spec.Ip), Gateway: adapter.IpV6Spec.Gateway}
	adapter.IpV6Spec.Ip[i] = p.addressV6(option, network)
	if len(network.GatewayV6) > 0 {
		adapter.IpV6Spec.Gateway = p.shownList(option+".gatewayv6", network.GatewayV6)
	}
	network.v6, network.GatewayV6 = netip.Prefix{}, nil
}
