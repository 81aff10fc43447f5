package customize

import (
	"cmp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
)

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
