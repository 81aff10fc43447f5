package hardware

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Version is a virtual hardware version. Zero means that none is given.
type Version int

const latestVersion Version = -1

// UnmarshalText reads 19, vmx-19 or latest.
func (v *Version) UnmarshalText(text []byte) error {
	word := strings.ToLower(strings.TrimSpace(string(text)))
	if word == "latest" {
		*v = latestVersion
		return nil
	}
	*v = Version(change.HardwareVersion(word))
	if *v <= 0 {
		return errors.New("must be a number such as 19, or latest")
	}
	return nil
}

func (v Version) key() string {
	return fmt.Sprintf("vmx-%02d", int(v))
}

// supportedVersions lists what the compute resource can create or upgrade to, in order. It is empty until that has been read.
func supportedVersions(set *change.Set, target change.Target) []Version {
	browser := inventory.Browser.Of(target.Placement.Compute)
	if browser == (vsphere.Ref{}) {
		set.Refuse("hardware.version", "cannot be checked, since %s", target.WhyUnplaced())
		return nil
	}
	descriptors, read := target.Versions[browser]
	if !read {
		set.Needs.Versions = &browser
		return nil
	}
	host := change.RefOf(target.Placement.Host)
	if host == nil && target.Origin == change.Existing && !target.LeavesTemplate {
		host = target.VM.Runtime.Host
	}
	var versions []Version
	for _, descriptor := range descriptors {
		onHost := host == nil || len(descriptor.Host) == 0 ||
			slices.ContainsFunc(descriptor.Host, func(other vsphere.Ref) bool { return other.Value == host.Value })
		if onHost && (target.Origin == change.Blank && descriptor.CreateSupported || target.Origin != change.Blank && descriptor.UpgradeSupported) {
			versions = append(versions, Version(change.HardwareVersion(descriptor.Key)))
		}
	}
	if len(versions) == 0 {
		set.Refuse("hardware.version", "cannot be met, since %s offers no hardware version", target.Placement.Compute.Label())
	}
	slices.Sort(versions)
	return versions
}

// wantedVersion is zero if none is given, or if the latest is not known yet.
func wantedVersion(set *change.Set, want Version, target change.Target) Version {
	if want != latestVersion {
		return want
	}
	return slices.Max(append(supportedVersions(set, target), 0))
}

// InitialVersion plans the version of a VM that is made without a template.
func InitialVersion(want Version, target change.Target) (set change.Set) {
	if wanted := wantedVersion(&set, want, target); wanted != 0 {
		set.Differ("hardware.version", nil, wanted)
		set.Spec.Version = wanted.key()
	}
	return set
}

// Upgrade plans a higher version. cloned says that the task names a template, whose version the VM then has.
func Upgrade(want Version, cloned bool, target change.Target) (set change.Set) {
	const option = "hardware.version"
	now, latest := Version(change.HardwareVersion(target.Config.Version)), want == latestVersion
	if latest && target.StaysTemplate && target.Placement.Compute == nil {
		set.Warn("%s stays %d, since a template cannot be upgraded.", option, now)
		return set
	}
	wanted := wantedVersion(&set, want, target)
	switch {
	case wanted == 0 || wanted == now || latest && wanted < now:
		return set
	case wanted < now && (cloned || target.Config.Template):
		// The task that made a clone must also pass when it is run again.
		set.Warn("%s stays %d, since it cannot go down to %d.", option, now, wanted)
		return set
	case wanted < now:
		set.Refuse(option, "cannot go down from %d to %d", now, wanted)
		return set
	case target.StaysTemplate && latest:
		// The task that made a template must also pass after its host has been upgraded.
		set.Warn("%s stays %d, since a template cannot be upgraded. is_template: false makes it a VM.", option, now)
		return set
	case target.StaysTemplate:
		set.RefuseCreationOnly(option, "cannot go from %d to %d on a template, unless is_template: false makes it a VM", now, wanted)
		return set
	}
	if supported := supportedVersions(&set, target); len(supported) > 0 && !slices.Contains(supported, wanted) {
		set.Refuse(option, "%d is not one that %s can upgrade to, which are %v", wanted, target.Placement.Compute.Label(), supported)
	}
	set.NeedOff(target, option)
	set.Differ(option, now, wanted)
	set.Add(change.Write{
		Op: change.OpUpgrade, Request: &types.UpgradeVM_Task{This: target.VM.Self, Version: wanted.key()},
		Changes: map[string]any{option: wanted},
	})
	return set
}
