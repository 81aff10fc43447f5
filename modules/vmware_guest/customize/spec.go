package customize

import (
	"cmp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere/vm/change"
)

// spec is nil until a saved one has been read.
func (b *builder) spec(nics int) *types.CustomizationSpec {
	b.UsesGuest = true
	if name := b.want.Saved; name != "" {
		b.Differ("customization", nil, "as saved in "+name)
		return b.savedSpec(nics)
	}
	spec := &types.CustomizationSpec{Identity: b.guestIdentity()}
	if len(b.want.Networks) == 0 && nics > 0 && b.target.Origin == change.Existing {
		b.Refuse("networks", "must list each NIC, since customization replaces the guest's addresses")
	}
	for range cmp.Or(len(b.want.Networks), nics) {
		spec.NicSettingMap = append(spec.NicSettingMap, dhcpAdapter())
	}
	b.setNetworks(spec)
	return spec
}

// setNetworks gives a specification the DNS settings and the addresses that the options have.
func (b *builder) setNetworks(spec *types.CustomizationSpec) {
	want, global := &b.want.Customization, &spec.GlobalIPSettings
	global.DnsServerList = firstList(b.showList("customization.dns_servers", want.DNSServers), global.DnsServerList)
	global.DnsSuffixList = firstList(b.showList("customization.dns_suffix", want.DNSSuffix), global.DnsSuffixList)
	b.show("customization.timezone", want.Timezone)
	if b.show("customization.domain", want.Domain) != "" {
		others := lists.Keep(global.DnsSuffixList, func(suffix string) bool { return suffix != want.Domain })
		global.DnsSuffixList = append([]string{want.Domain}, others...)
	}
	spec.NicSettingMap = b.setAdapters(spec.NicSettingMap)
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
