package customize

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/nic"
)

// savedSpec gives the saved specification, with the options in place of what it has or prompts for.
// It is nil until that has been read.
func (b *builder) savedSpec(nics int) *types.CustomizationSpec {
	if b.target.SavedSpec == nil {
		b.Needs.SavedSpec = b.want.Saved
		return nil
	}
	saved := *b.target.SavedSpec
	if _, cloudInit := saved.Identity.(*types.CustomizationCloudinitPrep); cloudInit {
		b.checkNothingBesideCloudInit()
		return &saved
	}
	if len(saved.NicSettingMap) != nics {
		b.Refuse("customization_spec", "%s sets up %d NICs, but the VM has %d", b.want.Saved, len(saved.NicSettingMap), nics)
	}
	switch identity := saved.Identity.(type) {
	case *types.CustomizationLinuxPrep:
		saved.Identity = b.savedLinux(*identity)
	case *types.CustomizationSysprep:
		saved.Identity = b.savedWindows(*identity)
	default:
		b.refuseBesideSaved("customization.hostname", b.want.Customization.Hostname != "")
		b.checkWindowsOptions()
	}
	b.setNetworks(&saved)
	return &saved
}

func (b *builder) savedLinux(identity types.CustomizationLinuxPrep) *types.CustomizationLinuxPrep {
	want := &b.want.Customization
	b.useLinux()
	if _, prompts := identity.HostName.(*types.CustomizationUnknownName); prompts || want.Hostname != "" {
		identity.HostName = b.linuxName()
	}
	identity.Domain, identity.TimeZone = cmp.Or(want.Domain, identity.Domain), cmp.Or(want.Timezone, identity.TimeZone)
	identity.HwClockUTC, identity.ScriptText = cmp.Or(want.HWClockUTC, identity.HwClockUTC), cmp.Or(want.ScriptText, identity.ScriptText)
	return &identity
}

func (b *builder) savedWindows(identity types.CustomizationSysprep) *types.CustomizationSysprep {
	b.checkWindowsOptions()
	if _, prompts := identity.UserData.ComputerName.(*types.CustomizationUnknownName); prompts || b.want.Customization.Hostname != "" {
		identity.UserData.ComputerName = b.windowsName(identity.Identification.JoinDomain)
	}
	b.checkSavedName(&identity)
	return &identity
}

// checkWindowsOptions refuses those that would change Sysprep's saved answers, which depend on each other.
func (b *builder) checkWindowsOptions() {
	b.useWindows()
	b.refuseBesideSaved("customization.timezone", b.want.Customization.Timezone != "")
	for _, key := range b.want.Customization.windowsKeys() {
		b.refuseBesideSaved("customization."+key, true)
	}
}

// checkNothingBesideCloudInit refuses every option for the guest, since cloud-init's data are not edited.
func (b *builder) checkNothingBesideCloudInit() {
	b.refuseBesideSaved("customization", saysAnything(b.want.Customization, nil))
	networks := nic.AddressesOf(b.want.Networks)
	if i := slices.IndexFunc(networks, nic.Addresses.Given); i >= 0 {
		b.refuseBesideSaved("an address in "+nic.Option(i), true)
	}
}

func (b *builder) refuseBesideSaved(option string, given bool) {
	if given {
		b.Refuse(option, "cannot go with customization_spec %s; leave it out, and save the value in that specification", b.want.Saved)
	}
}
