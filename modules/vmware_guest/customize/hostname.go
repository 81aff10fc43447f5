package customize

import (
	"cmp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// windowsNameLength is NetBIOS's limit.
const windowsNameLength = 15

func (b *builder) vmName() string {
	return cmp.Or(b.want.Name, vsphere.Unescape(b.target.VM.Name))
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

func (b *builder) linuxName() *types.CustomizationFixedName {
	return b.hostName(hostCharacters(firstLabel(cmp.Or(b.want.Customization.Hostname, b.vmName()))))
}

// windowsName cuts only a name that is made from the VM's, and only outside a domain. In one, a second guest of the
// same name would take over the first one's account.
func (b *builder) windowsName(domain string) *types.CustomizationFixedName {
	asked := firstLabel(b.want.Customization.Hostname)
	whole := hostCharacters(cmp.Or(asked, b.vmName()))
	name := whole[:min(len(whole), windowsNameLength)]
	switch {
	case name == whole:
	case asked != "" || domain != "":
		b.Refuse("customization.hostname", "must be given with at most %d characters, since Windows would cut %s to %s",
			windowsNameLength, whole, name)
		name = whole
	default:
		b.Warn("The guest's name is cut to %s, since Windows takes %d characters; give customization.hostname to choose it.", name, windowsNameLength)
	}
	if name != "" && strings.Trim(name, "0123456789") == "" {
		b.Refuse("customization.hostname", "must not be all digits for Windows, and it would be %s", name)
	}
	return b.hostName(name)
}

// checkSavedName covers a saved specification that takes the guest's name from the VM's, and joins a domain.
func (b *builder) checkSavedName(sysprep *types.CustomizationSysprep) {
	_, fromVM := sysprep.UserData.ComputerName.(*types.CustomizationVirtualMachineName)
	if fromVM && sysprep.Identification.JoinDomain != "" && len(hostCharacters(b.vmName())) > windowsNameLength {
		b.Refuse("customization_spec", "%s joins a domain under the VM's name, and Windows would cut %s; "+
			"give customization.hostname, of at most %d characters", b.want.Saved, b.vmName(), windowsNameLength)
	}
}

func (b *builder) hostName(name string) *types.CustomizationFixedName {
	asked := firstLabel(b.want.Customization.Hostname)
	if name == "" {
		b.Refuse("customization.hostname", "is needed, with at least one letter from a to z or a digit")
	} else if asked != "" && asked != name {
		b.Refuse("customization.hostname", "may hold only the letters a to z, digits and hyphens; give a name such as %s", name)
	}
	b.Differ("customization.hostname", nil, name)
	return &types.CustomizationFixedName{Name: name}
}
