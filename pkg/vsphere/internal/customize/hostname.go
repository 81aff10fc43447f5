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

func (b *builder) windowsName() *types.CustomizationFixedName {
	asked := firstLabel(b.want.Customization.Hostname)
	whole := hostCharacters(cmp.Or(asked, b.vmName()))
	name := whole[:min(len(whole), windowsNameLength)]
	if asked == "" && name != whole {
		b.Warn("The guest's name is cut to %s, since Windows takes %d characters; give customization.hostname to choose it.", name, windowsNameLength)
	}
	if name != "" && strings.Trim(name, "0123456789") == "" {
		b.Refuse("customization.hostname", "must not be all digits for Windows, and it would be %s", name)
	}
	return b.hostName(name)
}

func (b *builder) hostName(name string) *types.CustomizationFixedName {
	asked := firstLabel(b.want.Customization.Hostname)
	if name == "" {
		b.Refuse("customization.hostname", "is needed, with at least one letter from a to z or a digit")
	} else if asked != "" && asked != name {
		b.Warn("customization.hostname becomes %s, which is as much of it as the guest takes.", name)
	}
	b.Differ("customization.hostname", nil, name)
	return &types.CustomizationFixedName{Name: name}
}
