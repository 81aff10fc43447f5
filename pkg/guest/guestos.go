package guest

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// windowsNameLength is NetBIOS's limit.
const windowsNameLength = 15

func (p *planner) isWindows() bool {
	id := strings.ToLower(cmp.Or(p.want.GuestID, p.config.GuestId))
	reported := p.vm.Guest != nil && p.vm.Guest.GuestFamily == string(types.VirtualMachineGuestOsFamilyWindowsGuest)
	return strings.HasPrefix(id, "win") || strings.HasPrefix(id, "other") && reported
}

// guestIdentity is the part of a customization that depends on the guest's family.
func (p *planner) guestIdentity() types.BaseCustomizationIdentitySettings {
	want := &p.want.Customization
	if p.isWindows() {
		if want.HWClockUTC != nil || want.ScriptText != "" {
			p.warn("The guest is Windows, so customization.hwclockUTC and script_text have no effect.")
		}
		p.use(useWindows)
		return p.sysprep()
	}
	p.use(useLinux)
	windowsText := want.Password + want.FullName + want.OrgName + want.ProductID + want.JoinDomain + want.JoinWorkgroup +
		want.DomainAdmin + want.DomainAdminPassword + want.DomainOU
	if windowsText != "" || want.Autologon != nil || want.AutologonCount != nil || len(want.RunOnce) > 0 {
		p.warn("The guest is not Windows, so the Windows options of customization, password among them, have no effect.")
	}
	return &types.CustomizationLinuxPrep{
		HostName: p.linuxName(), Domain: want.Domain, TimeZone: want.Timezone,
		HwClockUTC: want.HWClockUTC, ScriptText: want.ScriptText,
	}
}

func (p *planner) vmName() string {
	return cmp.Or(p.want.Name, vsphere.Unescape(p.vm.Name))
}

// hostCharacters drops what a host name cannot hold.
func hostCharacters(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return -1
	}, name)
}

func firstLabel(name string) string {
	label, _, _ := strings.Cut(name, ".")
	return label
}

func (p *planner) linuxName() *types.CustomizationFixedName {
	return p.hostName(hostCharacters(firstLabel(cmp.Or(p.want.Customization.Hostname, p.vmName()))))
}

func (p *planner) windowsName() *types.CustomizationFixedName {
	asked := firstLabel(p.want.Customization.Hostname)
	whole := hostCharacters(cmp.Or(asked, p.vmName()))
	name := whole[:min(len(whole), windowsNameLength)]
	if asked == "" && name != whole {
		p.warn("The guest's name is cut to %s, since Windows takes %d characters; give customization.hostname to choose it.", name, windowsNameLength)
	}
	if name != "" && strings.Trim(name, "0123456789") == "" {
		p.refuse("customization.hostname", "must not be all digits for Windows, and it would be %s", name)
	}
	return p.hostName(name)
}

func (p *planner) hostName(name string) *types.CustomizationFixedName {
	asked := firstLabel(p.want.Customization.Hostname)
	if name == "" {
		p.refuse("customization.hostname", "is needed, with at least one letter from a to z or a digit")
	} else if asked != "" && asked != name {
		p.warn("customization.hostname becomes %s, which is as much of it as the guest takes.", name)
	}
	p.differ("customization.hostname", nil, name)
	return &types.CustomizationFixedName{Name: name}
}

func password(text string) *types.CustomizationPassword {
	if text == "" {
		return nil
	}
	return &types.CustomizationPassword{Value: text, PlainText: true}
}

func (p *planner) sysprep() *types.CustomizationSysprep {
	want := &p.want.Customization
	sysprep := &types.CustomizationSysprep{
		UserData: types.CustomizationUserData{
			ComputerName: p.windowsName(), ProductId: want.ProductID,
			FullName: cmp.Or(want.FullName, "Administrator"), OrgName: cmp.Or(want.OrgName, "ACME"),
		},
		GuiUnattended:  types.CustomizationGuiUnattended{Password: password(want.Password), AutoLogon: isTrue(want.Autologon)},
		Identification: p.membership(),
	}
	if isTrue(want.Autologon) && want.Password == "" {
		p.refuse("customization.autologon", "needs password, or the customization fails in the guest")
	}
	if isTrue(want.Autologon) {
		sysprep.GuiUnattended.AutoLogonCount = valueOr(want.AutologonCount, 1)
	} else if want.AutologonCount != nil {
		p.warn("customization.autologoncount has no effect without autologon.")
	}
	zone, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(want.Timezone), "0"), 10, 32)
	if sysprep.GuiUnattended.TimeZone = int32(zone); err != nil {
		p.refuse("customization.timezone", "must be a number for Windows, such as 85 for GMT (got %s)", want.Timezone)
	}
	if len(want.RunOnce) > 0 {
		sysprep.GuiRunOnce = &types.CustomizationGuiRunOnce{CommandList: want.RunOnce}
	}
	return sysprep
}

// membership is the domain or the workgroup that a Windows guest joins.
func (p *planner) membership() types.CustomizationIdentification {
	want := &p.want.Customization
	if want.JoinDomain == "" {
		if want.DomainAdmin+want.DomainAdminPassword+want.DomainOU != "" {
			p.warn("customization.domainadmin, domainadminpassword and domain_ou have no effect without joindomain.")
		}
		return types.CustomizationIdentification{JoinWorkgroup: p.shown("customization.joinworkgroup", want.JoinWorkgroup)}
	}
	if want.JoinWorkgroup != "" {
		p.warn("customization.joinworkgroup has no effect beside joindomain.")
	}
	if want.DomainAdmin == "" || want.DomainAdminPassword == "" {
		p.badValues = append(p.badValues, ansible.Problem{Path: "customization.joindomain", Text: "customization.joindomain needs domainadmin and domainadminpassword"})
	}
	if want.DomainOU != "" && p.seen.apiVersion.Before("8.0.2") {
		p.refuse("customization.domain_ou", "needs vCenter 8.0 U2, and this one has the API version %s. "+
			"Leave it out, and create the computer's account in that unit beforehand", p.seen.apiVersion)
	}
	return types.CustomizationIdentification{
		JoinDomain: p.shown("customization.joindomain", want.JoinDomain), DomainOU: p.shown("customization.domain_ou", want.DomainOU),
		DomainAdmin: want.DomainAdmin, DomainAdminPassword: password(want.DomainAdminPassword),
	}
}
