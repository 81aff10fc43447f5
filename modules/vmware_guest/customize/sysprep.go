package customize

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
)

func password(text string) *types.CustomizationPassword {
	if text == "" {
		return nil
	}
	return &types.CustomizationPassword{Value: text, PlainText: true}
}

func (b *builder) sysprep() *types.CustomizationSysprep {
	want := &b.want.Customization
	sysprep := &types.CustomizationSysprep{
		UserData: types.CustomizationUserData{
			ComputerName: b.windowsName(want.JoinDomain), ProductId: want.ProductID,
			FullName: cmp.Or(want.FullName, "Administrator"), OrgName: cmp.Or(want.OrgName, "ACME"),
		},
		GuiUnattended:  types.CustomizationGuiUnattended{Password: password(want.Password), AutoLogon: optional.IsTrue(want.Autologon)},
		Identification: b.membership(),
	}
	if optional.IsTrue(want.Autologon) && want.Password == "" {
		b.Refuse("customization.autologon", "needs password, or the customization fails in the guest")
	}
	if optional.IsTrue(want.Autologon) {
		sysprep.GuiUnattended.AutoLogonCount = optional.ValueOr(want.AutologonCount, 1)
	} else if want.AutologonCount != nil {
		b.Warn("customization.autologoncount has no effect without autologon.")
	}
	zone, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(want.Timezone), "0"), 10, 32)
	sysprep.GuiUnattended.TimeZone = int32(zone)
	if err != nil {
		b.Refuse("customization.timezone", "must be a number for Windows, such as 85 for GMT (got %s)", want.Timezone)
	}
	if len(want.RunOnce) > 0 {
		sysprep.GuiRunOnce = &types.CustomizationGuiRunOnce{CommandList: want.RunOnce}
	}
	return sysprep
}

// membership is the domain or the workgroup that a Windows guest joins.
func (b *builder) membership() types.CustomizationIdentification {
	want := &b.want.Customization
	if want.JoinDomain == "" {
		if want.DomainAdmin+want.DomainAdminPassword+want.DomainOU != "" {
			b.Warn("customization.domainadmin, domainadminpassword and domain_ou have no effect without joindomain.")
		}
		return types.CustomizationIdentification{JoinWorkgroup: b.show("customization.joinworkgroup", want.JoinWorkgroup)}
	}
	if want.JoinWorkgroup != "" {
		b.Warn("customization.joinworkgroup has no effect beside joindomain.")
	}
	if want.DomainAdmin == "" || want.DomainAdminPassword == "" {
		b.BadValues = append(b.BadValues, ansible.Problem{Path: "customization.joindomain", Text: "customization.joindomain needs domainadmin and domainadminpassword"})
	}
	if want.DomainOU != "" && b.target.APIVersion.Before("8.0.2") {
		b.Refuse("customization.domain_ou", "needs vCenter 8.0 U2, and this one has the API version %s. "+
			"Leave it out, and create the computer's account in that unit beforehand", b.target.APIVersion)
	}
	return types.CustomizationIdentification{
		JoinDomain: b.show("customization.joindomain", want.JoinDomain), DomainOU: b.show("customization.domain_ou", want.DomainOU),
		DomainAdmin: want.DomainAdmin, DomainAdminPassword: password(want.DomainAdminPassword),
	}
}
