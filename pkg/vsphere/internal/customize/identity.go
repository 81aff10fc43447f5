package customize

import (
	"cmp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/change"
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
		if want.HWClockUTC != nil || want.ScriptText != "" {
			b.Warn("The guest is Windows, so customization.hwclockUTC and script_text have no effect.")
		}
		b.UsesWindows = true
		return b.sysprep()
	}
	b.UsesLinux = true
	windowsText := want.Password + want.FullName + want.OrgName + want.ProductID + want.JoinDomain + want.JoinWorkgroup +
		want.DomainAdmin + want.DomainAdminPassword + want.DomainOU
	if windowsText != "" || want.Autologon != nil || want.AutologonCount != nil || len(want.RunOnce) > 0 {
		b.Warn("The guest is not Windows, so the Windows options of customization, password among them, have no effect.")
	}
	return &types.CustomizationLinuxPrep{
		HostName: b.linuxName(), Domain: want.Domain, TimeZone: want.Timezone,
		HwClockUTC: want.HWClockUTC, ScriptText: want.ScriptText,
	}
}
