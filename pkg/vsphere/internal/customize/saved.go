package customize

import (
	"net/netip"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/nic"
)

// savedSpec gives the saved specification, with what it prompts for taken from the options.
// It is nil until that has been read.
func (b *builder) savedSpec(nics int) *types.CustomizationSpec {
	if b.target.SavedSpec == nil {
		b.Needs.SavedSpec = true
		return nil
	}
	saved := *b.target.SavedSpec
	_, cloudInit := saved.Identity.(*types.CustomizationCloudinitPrep)
	if !cloudInit && len(saved.NicSettingMap) != nics {
		b.Refuse("customization_spec", "%s sets up %d NICs, but the VM has %d", b.want.Saved, len(saved.NicSettingMap), nics)
	}
	unused := b.want.Customization
	if identity := b.answerName(saved.Identity); identity != nil {
		saved.Identity, unused.Hostname = identity, ""
	}
	networks := slices.Concat(nic.AddressesOf(b.want.Networks), make([]nic.Addresses, len(saved.NicSettingMap)))
	saved.NicSettingMap = slices.Clone(saved.NicSettingMap)
	for i := range saved.NicSettingMap {
		b.answerAddresses(nic.Option(i), &networks[i], &saved.NicSettingMap[i].Adapter)
	}
	if saysAnything(unused, networks) {
		b.Warn("customization_spec is used as it is saved, so customization and the addresses in networks give only what it prompts for.")
	}
	return &saved
}

// answerName gives a copy of an identity that prompts for the guest's name, with that name. For any other it is nil.
func (b *builder) answerName(identity types.BaseCustomizationIdentitySettings) types.BaseCustomizationIdentitySettings {
	switch identity := identity.(type) {
	case *types.CustomizationLinuxPrep:
		if _, prompts := identity.HostName.(*types.CustomizationUnknownName); prompts {
			answered := *identity
			answered.HostName = b.linuxName()
			return &answered
		}
	case *types.CustomizationSysprep:
		b.checkSavedName(identity)
		if _, prompts := identity.UserData.ComputerName.(*types.CustomizationUnknownName); prompts {
			answered := *identity
			answered.UserData.ComputerName = b.windowsName(identity.Identification.JoinDomain)
			return &answered
		}
	}
	return nil
}

// answerAddresses fills in the addresses that an adapter prompts for, and clears from network what it has taken.
func (b *builder) answerAddresses(option string, network *nic.Addresses, adapter *types.CustomizationIPSettings) {
	const missing = "is needed, or %s: dhcp, since customization_spec %s prompts for this address"
	if _, prompts := adapter.Ip.(*types.CustomizationUnknownIpGenerator); prompts {
		b.UsesGuest = true
		if !network.V4.IsValid() && network.Type != "dhcp" {
			b.Refuse(option+".ip", missing, "type", b.want.Saved)
		}
		adapter.Ip, adapter.SubnetMask = b.addressV4(option, network)
		if len(network.Gateway) > 0 || !network.V4.IsValid() {
			adapter.Gateway = b.showList(option+".gateway", network.Gateway)
		}
		network.V4, network.Gateway = netip.Prefix{}, nil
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
	b.UsesGuest = true
	if !network.V6.IsValid() && network.TypeV6 != "dhcp" {
		b.Refuse(option+".ipv6", missing, "typev6", b.want.Saved)
	}
	adapter.IpV6Spec = &types.CustomizationIPSettingsIpV6AddressSpec{Ip: slices.Clone(adapter.IpV6Spec.Ip), Gateway: adapter.IpV6Spec.Gateway}
	adapter.IpV6Spec.Ip[i] = b.addressV6(option, network)
	if len(network.GatewayV6) > 0 {
		adapter.IpV6Spec.Gateway = b.showList(option+".gatewayv6", network.GatewayV6)
	}
	network.V6, network.GatewayV6 = netip.Prefix{}, nil
}
