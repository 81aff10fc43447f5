package vmx

import (
	"slices"

	"settle/pkg/vsphere/vm/change"
)

// The values of update_password.
const (
	OnCreate = "on_create"
	Always   = "always"
)

// sendsUnshown reports whether to send a value that vSphere does not show, and if so records it.
// policy is the entry's update_password.
func sendsUnshown(set *change.Set, target change.Target, option, wanted, policy string) bool {
	switch {
	case target.Origin != change.Existing:
	case policy == Always:
		set.Warn("%s cannot be compared, since vSphere does not show it. "+
			"update_password: always sends it whenever the options are applied.", option)
	default:
		if policy == "" && wanted != "" {
			set.Warn("%s is not sent, since vSphere does not show it and the VM may have it. "+
				"Give the entry update_password: always to send it, or on_create to end this warning.", option)
		}
		return false
	}
	set.Differ(option, change.NotShown, wanted)
	return true
}

// WithPolicy copies both kinds of entry, and gives each that update_password.
func WithPolicy(properties []VAppProperty, advanced []Setting, policy string) ([]VAppProperty, []Setting) {
	properties, advanced = slices.Clone(properties), slices.Clone(advanced)
	for i := range properties {
		properties[i].UpdatePassword = policy
	}
	for i := range advanced {
		advanced[i].UpdatePassword = policy
	}
	return properties, advanced
}
