package guest

import (
	"cmp"
	"net"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

const optionExistingVM = "customization.existing_vm"

// Customization is the customization option.
type Customization struct {
	ExistingVM *bool    `option:"existing_vm" doc:"Customize a VM that exists, which must be off. This happens on every run, unless a customization is still pending."`
	Hostname   string   `option:"hostname" doc:"The guest's name. Left out, it is made from the VM's. Windows takes 15 characters, which must not all be digits."`
	Domain     string   `option:"domain" doc:"The DNS domain, which also leads the search list."`
	DNSServers []string `option:"dns_servers" doc:"The DNS servers."`
	DNSSuffix  []string `option:"dns_suffix" doc:"The DNS search list."`
	Timezone   string   `option:"timezone" doc:"For Linux a name such as Europe/Paris, and for Windows an index such as 105."`

	HWClockUTC *bool  `option:"hwclockUTC" doc:"For Linux, whether the hardware clock is in UTC."`
	ScriptText string `option:"script_text" doc:"For Linux, a script to run before and after customization."`

	Password            string   `option:"password,secret" doc:"For Windows, the administrator's password."`
	Autologon           *bool    `option:"autologon" doc:"For Windows, whether the administrator is logged on after customization. Needs password."`
	AutologonCount      *int32   `option:"autologoncount" min:"0" doc:"For Windows, how many times. Left out, once."`
	FullName            string   `option:"fullname" doc:"For Windows, the owner's name. Left out, it is Administrator."`
	OrgName             string   `option:"orgname" doc:"For Windows, the organization. Left out, it is ACME."`
	ProductID           string   `option:"productid" doc:"For Windows, the product key."`
	JoinDomain          string   `option:"joindomain" doc:"For Windows, the domain to join. Needs domainadmin and domainadminpassword."`
	DomainAdmin         string   `option:"domainadmin" doc:"For Windows, the user who joins the domain."`
	DomainAdminPassword string   `option:"domainadminpassword,secret" doc:"For Windows, that user's password."`
	DomainOU            string   `option:"domain_ou" doc:"For Windows, the organizational unit to join. Needs vCenter 8.0 U2."`
	JoinWorkgroup       string   `option:"joinworkgroup" doc:"For Windows, the workgroup to join instead of a domain."`
	RunOnce             []string `option:"runonce" doc:"For Windows, commands to run at the first logon."`
}

// Validate reads the DNS lists.
func (c *Customization) Validate() (err error) {
	if len(c.DNSSuffix) > 0 {
		c.DNSSuffix = words(c.DNSSuffix)
	}
	if len(c.DNSServers) > 0 {
		c.DNSServers, err = addresses("dns_servers", c.DNSServers)
	}
	return err
}

// describesInline reports whether the options themselves say how to set up the guest.
func (o *Options) describesInline() bool {
	inline := o.Customization
	inline.ExistingVM = nil
	return len(o.badValuesFor(useGuest, useLinux, useWindows)) > 0 || !reflect.ValueOf(inline).IsZero() ||
		slices.ContainsFunc(o.Networks, func(n Network) bool { return n.addressed() })
}

func (o *Options) describesGuest() bool {
	return o.CustomizationSpec != "" || o.describesInline()
}

func (p *planner) skipsCustomization() bool {
	if p.want.SkipCustomization && (p.want.describesGuest() || isTrue(p.want.Customization.ExistingVM)) {
		p.warn("skip_customization is true, so customization, customization_spec and the addresses in networks have no effect.")
	}
	return p.want.SkipCustomization
}

func (p *planner) cloneCustomization() *types.CustomizationSpec {
	if p.skipsCustomization() || !p.want.describesGuest() && len(p.want.Networks) == 0 && !isTrue(p.want.Customization.ExistingVM) {
		return nil
	}
	if p.makesTemplate() {
		return nil
	}
	return p.customizationSpec()
}

// makesTemplate warns that a template is not customized. A customization that is staged on one would stay pending,
// and leave the NICs of its clones disconnected.
func (p *planner) makesTemplate() bool {
	if isTrue(p.want.IsTemplate) {
		p.warn("A template is not customized, so customization, customization_spec and the addresses in networks have no effect with is_template: true.")
	}
	return isTrue(p.want.IsTemplate)
}

func customizationPending(vm *vsphere.VM) bool {
	return vm.Config != nil && vm.Config.Tools != nil && vm.Config.Tools.PendingCustomization != ""
}

// customizationAhead reports whether the guest will be customized when it next starts.
func (p *planner) customizationAhead() bool {
	return customizationPending(p.vm) || p.planned(opCustomize)
}

func (p *planner) customizeExisting() {
	const option = optionExistingVM
	if !isTrue(p.want.Customization.ExistingVM) {
		p.warnOfGuestDrift()
		return
	}
	if p.skipsCustomization() || !p.staysTemplate() && p.makesTemplate() {
		return
	}
	switch {
	case customizationPending(p.vm):
		p.warn("A customization is already pending on the VM, and vSphere takes no other until that has run.")
		return
	case p.staysTemplate():
		p.refuse(option, "cannot apply to a template")
	case !p.seen.vcenter:
		p.refuse(option, "needs vCenter")
		return
	}
	p.needOff(option)
	request := &types.CustomizeVM_Task{This: p.vm.Self, Spec: valueOr(p.customizationSpec(), types.CustomizationSpec{})}
	p.add(step{op: opCustomize, request: request, changes: map[string]any{"customization": true}, effect: func(vm *vsphere.VM) (ansible.Effect, error) {
		switch {
		case vm == nil:
			return ansible.NoEffect, errVMGone
		case customizationPending(vm):
			return ansible.FullEffect, nil
		}
		return ansible.NoEffect, nil
	}})
}

// customizationSpec is nil until a saved one has been read.
func (p *planner) customizationSpec() *types.CustomizationSpec {
	nics := len(devicesOf[nic](p.devices))
	if name := p.want.CustomizationSpec; name != "" {
		p.differ("customization", nil, "as saved in "+name)
		return p.savedCustomization(nics)
	}
	p.use(useGuest)
	want := &p.want.Customization
	spec := &types.CustomizationSpec{
		Identity: p.guestIdentity(),
		GlobalIPSettings: types.CustomizationGlobalIPSettings{
			DnsServerList: p.shownList("customization.dns_servers", want.DNSServers), DnsSuffixList: p.shownList("customization.dns_suffix", want.DNSSuffix),
		},
	}
	p.shown("customization.timezone", want.Timezone)
	p.shown("customization.domain", want.Domain)
	if want.Domain != "" {
		others := keep(want.DNSSuffix, func(suffix string) bool { return suffix != want.Domain })
		spec.GlobalIPSettings.DnsSuffixList = append([]string{want.Domain}, others...)
	}
	networks := p.want.Networks
	if len(networks) == 0 && nics > 0 {
		if p.origin == existingVM {
			p.refuse("networks", "must list each NIC, since customization replaces the guest's addresses")
		}
		networks = make([]Network, nics)
	}
	for i := range networks {
		spec.NicSettingMap = append(spec.NicSettingMap, types.CustomizationAdapterMapping{Adapter: p.adapter(networkOption(i), &networks[i])})
	}
	return spec
}

func (p *planner) adapter(option string, network *Network) types.CustomizationIPSettings {
	global := &p.want.Customization
	var settings types.CustomizationIPSettings
	settings.Ip, settings.SubnetMask = p.addressV4(option, network)
	settings.Gateway = p.shownList(option+".gateway", network.Gateway)
	settings.IpV6Spec = &types.CustomizationIPSettingsIpV6AddressSpec{
		Ip: []types.BaseCustomizationIpV6Generator{p.addressV6(option, network)}, Gateway: p.shownList(option+".gatewayv6", network.GatewayV6),
	}
	settings.DnsDomain = cmp.Or(p.shown(option+".domain", network.Domain), global.Domain)
	settings.DnsServerList = p.shownList(option+".dns_servers", network.DNSServers)
	if len(settings.DnsServerList) == 0 {
		settings.DnsServerList = global.DNSServers
	}
	return settings
}

func (p *planner) addressV4(option string, network *Network) (source types.BaseCustomizationIpGenerator, mask string) {
	if v4 := network.v4; v4.IsValid() {
		p.differ(option+".ip", nil, v4.String())
		return &types.CustomizationFixedIp{IpAddress: v4.Addr().String()}, net.IP(net.CIDRMask(v4.Bits(), 32)).String()
	}
	if network.Type == "static" {
		p.refuse(option+".type", "static needs ip and netmask")
	}
	return &types.CustomizationDhcpIpGenerator{}, ""
}

func (p *planner) addressV6(option string, network *Network) types.BaseCustomizationIpV6Generator {
	if v6 := network.v6; v6.IsValid() {
		p.differ(option+".ipv6", nil, v6.String())
		return &types.CustomizationFixedIpV6{IpAddress: v6.Addr().String(), SubnetMask: int32(v6.Bits())}
	}
	if network.TypeV6 == "static" {
		p.refuse(option+".typev6", "static needs ipv6 and netmaskv6")
	}
	return &types.CustomizationDhcpIpV6Generator{}
}

// shown puts a value that the guest gets in the diff, if it is given, and returns it.
func (p *planner) shown(option, value string) string {
	if value != "" {
		p.differ(option, nil, value)
	}
	return value
}

func (p *planner) shownList(option string, values []string) []string {
	p.shown(option, strings.Join(values, ", "))
	return values
}
