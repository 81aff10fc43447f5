// Package vmx plans the texts that a VM's configuration carries: its notes, advanced settings and vApp properties.
package vmx

import (
	"cmp"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
)

// PlanAnnotation compares the VM's notes.
func PlanAnnotation(wanted *string, target change.Target) (set change.Set) {
	if wanted != nil && !settings.SameText(*wanted, target.Config.Annotation) {
		if err := masked.Refuse("annotation", *wanted); err != nil {
			set.Refuse("", "%v", err)
		}
		set.Differ(change.OpAnnotation, target.Config.Annotation, *wanted)
		set.Spec.Annotation = cmp.Or(*wanted, vsphere.Blank)
	}
	return set
}
