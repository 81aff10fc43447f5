package guest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Version is a virtual hardware version. Zero means that none is given.
type Version int

const latestVersion Version = -1

// UnmarshalText reads 19, vmx-19 or latest.
func (v *Version) UnmarshalText(text []byte) error {
	word := strings.ToLower(strings.TrimSpace(string(text)))
	if word == "latest" {
		*v = latestVersion
	} else if *v = parseVersion(word); *v <= 0 {
		return errors.New("must be a number such as 19, or latest")
	}
	return nil
}

func parseVersion(key string) Version {
	number, _ := strconv.Atoi(strings.TrimPrefix(key, "vmx-"))
	return Version(number)
}

func (v Version) key() string {
	return fmt.Sprintf("vmx-%02d", int(v))
}

// supportedVersions lists what the site can create or upgrade to, in order. It is empty until that has been read.
func (p *planner) supportedVersions() []Version {
	if p.site.compute == nil || p.site.compute.Browser == (vsphere.Ref{}) {
		p.refuse("hardware.version", "cannot be checked, since %s", p.unplacedWords())
		return nil
	}
	descriptors, read := p.seen.versions[p.site.compute.Browser]
	if !read {
		p.needs.versions = &p.site.compute.Browser
		return nil
	}
	host := refOf(p.site.host)
	if host == nil && p.origin == existingVM && !p.planned(opMarkVM) {
		host = p.vm.Runtime.Host
	}
	var versions []Version
	for _, descriptor := range descriptors {
		onHost := host == nil || len(descriptor.Host) == 0 ||
			slices.ContainsFunc(descriptor.Host, func(other vsphere.Ref) bool { return other.Value == host.Value })
		if onHost && (p.origin == blankVM && descriptor.CreateSupported || p.origin != blankVM && descriptor.UpgradeSupported) {
			versions = append(versions, parseVersion(descriptor.Key))
		}
	}
	if len(versions) == 0 {
		p.refuse("hardware.version", "cannot be met, since %s offers no hardware version", p.site.compute.Label())
	}
	slices.Sort(versions)
	return versions
}

// wantedVersion is zero if none is given, or if the latest is not known yet.
func (p *planner) wantedVersion() Version {
	if p.want.Hardware.Version != latestVersion {
		return p.want.Hardware.Version
	}
	return slices.Max(append(p.supportedVersions(), 0))
}

func (p *planner) initialVersion() {
	if wanted := p.wantedVersion(); wanted != 0 {
		p.differ("hardware.version", nil, wanted)
		p.spec.Version = wanted.key()
	}
}

func (p *planner) upgrade() {
	const option = "hardware.version"
	now, latest := parseVersion(p.config.Version), p.want.Hardware.Version == latestVersion
	if latest && p.staysTemplate() && p.site.compute == nil {
		p.warn("%s stays %d, since a template cannot be upgraded.", option, now)
		return
	}
	wanted := p.wantedVersion()
	switch {
	case wanted == 0 || wanted == now || latest && wanted < now:
		return
	case wanted < now && (p.want.Template != "" || p.config.Template):
		// The task that made a clone must also pass when it is run again.
		p.warn("%s stays %d, since it cannot go down to %d.", option, now, wanted)
		return
	case wanted < now:
		p.refuse(option, "cannot go down from %d to %d", now, wanted)
		return
	case p.staysTemplate():
		p.warn("%s stays %d, since a template cannot be upgraded. is_template: false makes it a VM.", option, now)
		return
	}
	if supported := p.supportedVersions(); len(supported) > 0 && !slices.Contains(supported, wanted) {
		p.refuse(option, "%d is not one that %s can upgrade to, which are %v", wanted, p.site.compute.Label(), supported)
	}
	p.needOff(option)
	p.differ(option, now, wanted)
	p.add(step{
		op: opUpgrade, request: &types.UpgradeVM_Task{This: p.vm.Self, Version: wanted.key()},
		changes: map[string]any{option: wanted},
	})
}
