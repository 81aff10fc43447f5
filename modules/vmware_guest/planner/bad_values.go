package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/modules/vmware_guest/cdrom"
	"settle/modules/vmware_guest/customize"
	"settle/modules/vmware_guest/hardware"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/power"
)

// Roles share one task between states, so a bad value is refused only by a run that would use it.

// use says which runs use a value.
type use int

const (
	useNever use = iota
	useAlways
	// useSettings is a run that makes the VM or applies the options to it.
	useSettings
	// useClone is a run that clones the VM.
	useClone
	// useAddresses is a run that makes the VM, or builds a guest customization from the options.
	useAddresses
	// useUnfilled is a run that builds one from the options alone, with no saved specification.
	useUnfilled
	// useGuest is a run that builds a guest customization from the options, and the next two only for that family.
	useGuest
	useLinux
	useWindows
)

// guestUses are those of the values that describe the guest.
var guestUses = []use{useAddresses, useUnfilled, useGuest, useLinux, useWindows}

var optionPath = pattern.Lazy(`^(\w+)(?:\[(\d+)\])?(?:\.(\w+))?`)

// splitPath reads a path such as cdrom[1].type.
func splitPath(path string) (option string, index int, key string) {
	parts := optionPath().FindStringSubmatch(path)
	if parts == nil {
		return "", 0, ""
	}
	_, _ = fmt.Sscan(parts[2], &index)
	return parts[1], index, parts[3]
}

// Defer keeps the bad values until it is known which of them the run uses.
func (o *Options) Defer(problems []ansible.Problem) {
	o.badValues = problems
}

func (o *Options) deferError(path, prefix string, err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		o.badValues = append(o.badValues, ansible.Problem{Path: path, Text: prefix + line})
	}
}

func (o *Options) useOf(path string) use {
	usedIf := func(used bool, when use) use {
		if used {
			return when
		}
		return useNever
	}
	switch option, i, key := splitPath(path); option {
	case "customization":
		return useOfCustomization(key)
	case "networks":
		if slices.Contains([]string{"type", "ip", "netmask", "gateway", "typev6", "ipv6", "netmaskv6", "gatewayv6", "dns_servers", "domain"}, key) {
			if i < len(o.Networks) && nic.IsUnfilled(&o.Networks[i]) {
				return useUnfilled
			}
			return useAddresses
		}
	case "cdrom":
		return usedIf(key != "type" && key != "iso_path" || cdrom.Uses(&o.CDROMs[i], key), useSettings)
	case "nvdimm":
		return usedIf(key != "size_mb" || o.NVDIMM.State == StatePresent, useSettings)
	case "linked_clone", "convert", "snapshot_src", "template":
		return useClone
	case "wait_for_ip_address_timeout":
		return usedIf(o.WaitForIP && o.State != StateAbsent, useAlways)
	case "wait_for_customization_timeout":
		return usedIf(o.WaitForCustomization && o.State != StateAbsent, useAlways)
	case "state_change_timeout":
		return usedIf(o.State == power.StateShutdown || o.Downtime == downtimeGraceful && o.Edits() || softensPowerCut(o), useAlways)
	case "name", "moid", "folder", "datacenter", "username", "password":
		return useAlways
	}
	return useSettings
}

func useOfCustomization(key string) use {
	switch key {
	case "existing_vm":
		return useSettings
	case "", "hostname", "domain", "dns_servers", "dns_suffix", "timezone":
		return useGuest
	case "hwclockUTC", "script_text":
		return useLinux
	}
	return useWindows
}

// badValuesFor lists the bad values of those uses.
func (o *Options) badValuesFor(uses ...use) []ansible.Problem {
	return lists.Keep(o.badValues, func(bad ansible.Problem) bool { return slices.Contains(uses, o.useOf(bad.Path)) })
}

// usesOf gives the uses of a run, but for those that only its plan can tell.
func (o *Options) usesOf(exists bool) []use {
	switch {
	case !exists && o.Creates() && o.Template != "":
		return []use{useAlways, useSettings, useAddresses, useClone}
	case !exists && o.Creates():
		return []use{useAlways, useSettings, useAddresses}
	case exists && o.Edits():
		return []use{useAlways, useSettings}
	}
	return []use{useAlways}
}

// certainBadValues lists the bad values that the run uses whether or not the VM exists.
func (o *Options) certainBadValues() []ansible.Problem {
	ifMissing := o.usesOf(false)
	return o.badValuesFor(lists.Keep(o.usesOf(true), func(one use) bool { return slices.Contains(ifMissing, one) })...)
}

// describeBadValues words them. It leaves out what an entry lacks only because a bad value in it was left unset.
func describeBadValues(problems []ansible.Problem) (texts []string) {
	for _, bad := range problems {
		follows := slices.ContainsFunc(problems, func(other ansible.Problem) bool { return strings.HasPrefix(other.Path, bad.Path+".") })
		if !follows && !slices.Contains(texts, bad.Text) {
			texts = append(texts, bad.Text)
		}
	}
	return texts
}

// RefuseBadValues fails for the bad values that a run uses, as far as that follows from whether the VM exists.
func (o *Options) RefuseBadValues(exists bool) error {
	return refuseBadValues(o.badValuesFor(o.usesOf(exists)...))
}

// RefuseBadValues fails for the bad values that only the plan shows to be used.
func (p *Plan) RefuseBadValues() error {
	return refuseBadValues(p.badValues)
}

// WarnOfBadValues is for a plan that has passed both refusals, and so uses none of them.
func (p *Plan) WarnOfBadValues(want *Options) {
	for _, text := range describeBadValues(want.badValues) {
		p.Warn("%s. This run does not use that value, so it goes on.", text)
	}
}

func refuseBadValues(problems []ansible.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return ansible.Fail(ansible.OpArgs, errors.New("invalid options: "+strings.Join(describeBadValues(problems), "; ")))
}

// noteBadValues makes the plan refuse the bad values that a customization uses, and returns its change set.
func (p *Plan) noteBadValues(want *Options, made customize.Result) change.Set {
	for kind, used := range []bool{
		useAddresses: made.UsesGuest, useUnfilled: made.UsesGuest && want.CustomizationSpec == "",
		useGuest: made.UsesGuest, useLinux: made.UsesLinux, useWindows: made.UsesWindows,
	} {
		if used {
			p.badValues = append(p.badValues, want.badValuesFor(use(kind))...)
		}
	}
	p.badValues = append(p.badValues, made.BadValues...)
	return made.Set
}

// withoutBadValues leaves out each text, and each list of devices or settings, that holds a bad value, and so cannot be compared with a VM.
func (o *Options) withoutBadValues() *Options {
	sound := *o
	// The other bad values may point into a list that is left out.
	sound.badValues = o.badValuesFor(guestUses...)
	for _, bad := range o.badValuesFor(useSettings) {
		switch option, _, _ := splitPath(bad.Path); option {
		case "annotation":
			sound.Annotation = nil
		case "guest_id":
			sound.GuestID = ""
		case "resource_pool":
			sound.ResourcePool = ""
		case "disk":
			sound.Disks = nil
		case "cdrom":
			sound.CDROMs = nil
		case "nvdimm":
			sound.NVDIMM = hardware.NVDIMM{}
		case "networks":
			sound.Networks = nil
		case "vapp_properties":
			sound.VAppProperties = nil
		case "advanced_settings":
			sound.AdvancedSettings = nil
		case "customvalues":
			sound.CustomValues = nil
		}
	}
	return &sound
}
