package hardware

import (
	"cmp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// platform plans firmware and the security features that build on it.
func platform(want Hardware, target change.Target) (set change.Set) {
	flags := &target.Config.Flags
	if plan.Differs(&set.Differences, "hardware.boot_firmware", optional.Given(want.BootFirmware), target.Config.Firmware) {
		set.Spec.Firmware = want.BootFirmware
		set.Include(checkFirmwareChange(want, target))
	}
	secureNow := optional.ValueOr(target.Config.BootOptions, types.VirtualMachineBootOptions{}).EfiSecureBootEnabled
	if secure := coldSwitch(&set, target, "hardware.secure_boot", want.SecureBoot, secureNow); secure != nil {
		set.Spec.BootOptions = &types.VirtualMachineBootOptions{EfiSecureBootEnabled: secure}
	}
	iommu, vbs := coldSwitch(&set, target, "hardware.iommu", want.IOMMU, flags.VvtdEnabled), coldSwitch(&set, target, "hardware.virt_based_security", want.VBS, flags.VbsEnabled)
	if iommu != nil || vbs != nil {
		set.Spec.Flags = &types.VirtualMachineFlagInfo{VvtdEnabled: cmp.Or(iommu, flags.VvtdEnabled), VbsEnabled: cmp.Or(vbs, flags.VbsEnabled)}
	}
	if plan.Differs(&set.Differences, "hardware.max_connections", want.MaxConnections, target.Config.MaxMksConnections) {
		set.Spec.MaxMksConnections = *want.MaxConnections
		if *want.MaxConnections == 0 {
			// The typed field cannot carry a zero; this is the setting behind it.
			set.Spec.ExtraConfig = append(set.Spec.ExtraConfig, &types.OptionValue{Key: "RemoteDisplay.maxConnections", Value: "0"})
		}
	}

	secure := optional.IsTrue(cmp.Or(want.SecureBoot, secureNow))
	if secure && cmp.Or(want.BootFirmware, target.Config.Firmware) != "efi" && (set.Spec.BootOptions != nil || set.Spec.Firmware != "") {
		set.Refuse("hardware.secure_boot", "needs boot_firmware: efi")
	}
	supported := secure && optional.IsTrue(cmp.Or(want.IOMMU, flags.VvtdEnabled)) && optional.IsTrue(cmp.Or(want.NestedVirt, target.Config.NestedHVEnabled))
	nestedChanges := want.NestedVirt != nil && *want.NestedVirt != optional.IsTrue(target.Config.NestedHVEnabled)
	touched := set.Spec.Flags != nil || set.Spec.BootOptions != nil || nestedChanges
	if optional.IsTrue(cmp.Or(want.VBS, flags.VbsEnabled)) && touched && !supported {
		set.Refuse("hardware.virt_based_security", "needs nested_virt, secure_boot and iommu")
	}
	return set
}

// checkFirmwareChange protects a guest that is installed, which boots only under the firmware that it was installed for.
func checkFirmwareChange(want Hardware, target change.Target) (set change.Set) {
	const option = "hardware.boot_firmware"
	now := cmp.Or(target.Config.Firmware, "bios")
	mayHaveGuest := target.Origin == change.CloneSource || len(device.Disks(target.Config.Hardware.Device)) > 0
	if mayHaveGuest && now != want.BootFirmware && !want.AllowFirmwareChange {
		set.RefuseCreationOnly(option, "would change from %s to %s, and the installed guest may then not boot; "+
			"leave it out, or give hardware.allow_firmware_change: true", now, want.BootFirmware)
		return set
	}
	set.NeedOff(target, option)
	return set
}

// PlanEncryption compares the encryption option.
func PlanEncryption(want Encryption, target change.Target) (set change.Set) {
	if plan.Differs(&set.Differences, "encryption.encrypted_vmotion", optional.Given(want.VMotion), target.Config.MigrateEncryption) {
		set.Spec.MigrateEncryption = want.VMotion
	}
	if want.FT != "" && target.APIVersion.Before("7.0.2") {
		const reason = "needs vSphere 7.0 U2, and this server has the API version %s"
		if want.FT == "required" {
			set.Refuse("encryption.encrypted_ft", reason, target.APIVersion)
		} else {
			set.Warn("encryption.encrypted_ft has no effect. It "+reason+".", target.APIVersion)
		}
		return set
	}
	const prefix = "ftEncryption"
	if plan.Differs(&set.Differences, "encryption.encrypted_ft", optional.Given(want.FT), strings.ToLower(strings.TrimPrefix(target.Config.FtEncryptionMode, prefix))) {
		set.Spec.FtEncryptionMode = prefix + strings.ToUpper(want.FT[:1]) + want.FT[1:]
	}
	return set
}

// PlanGuestID compares the guest's type, in any letter case.
func PlanGuestID(wanted string, target change.Target) (set change.Set) {
	if wanted == "" || strings.EqualFold(wanted, target.Config.GuestId) {
		return set
	}
	if target.Origin == change.CloneSource {
		set.Refuse("guest_id", "%s is not the template's, which is %s", wanted, target.Config.GuestId)
		return set
	}
	// An id that is not in the list is sent as it is: the server may be newer than the list.
	for _, known := range types.VirtualMachineGuestOsIdentifier("").Strings() {
		if strings.EqualFold(known, wanted) {
			wanted = known
		}
	}
	set.Differ("guest_id", target.Config.GuestId, wanted)
	set.NeedOff(target, "guest_id")
	set.Spec.GuestId = wanted
	return set
}
