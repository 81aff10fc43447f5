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

// isWindows goes by the guest id. For an id that names no family, it goes by what the guest reports.
func isWindows(want Options, target change.Target) bool {
	id, guest := strings.ToLower(cmp.Or(want.GuestID, target.Config.GuestId)), target.VM.Guest
	reported := guest != nil && guest.GuestFamily == string(types.VirtualMachineGuestOsFamilyWindowsGuest)
	return strings.HasPrefix(id, "win") || strings.HasPrefix(id, "other") && reported
}

// guestIdentity is the part of a customization that depends on the guest's family.
func (b *builder) guestIdentity() types.BaseCustomizationIdentitySettings {
	want := &b.want.Customization
	if isWindows(b.want, b.target) {
		b.useWindows()
		return b.sysprep()
	}
	b.useLinux()
	return &types.CustomizationLinuxPrep{
		HostName: b.linuxName(), Domain: want.Domain, TimeZone: want.Timezone,
		HwClockUTC: want.HWClockUTC, ScriptText: want.ScriptText,
	}
}

func (b *builder) useWindows() {
	b.UsesWindows = true
	if want := &b.want.Customization; want.HWClockUTC != nil || want.ScriptText != "" {
		b.Warn("The guest is Windows, so customization.hwclockUTC and script_text have no effect.")
	}
}

func (b *builder) useLinux() {
	b.UsesLinux = true
	if len(b.want.Customization.windowsKeys()) > 0 {
		b.Warn("The guest is not Windows, so the Windows options of customization, password among them, have no effect.")
	}
}
