// Package settings plans the keys and texts that a VM carries: its notes, advanced settings, custom attributes and vApp properties.
package settings

import (
	"cmp"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// sameText compares as text comes back from the server, whose XML parser may have evened out the line ends.
func sameText(a, b string) bool {
	return lineEnds.Replace(a) == lineEnds.Replace(b)
}

// PlanAnnotation compares the VM's notes.
func PlanAnnotation(wanted *string, target change.Target) (set change.Set) {
	if wanted != nil && !sameText(*wanted, target.Config.Annotation) {
		if err := RefuseMask("annotation", *wanted); err != nil {
			set.Refuse("", "%v", err)
		}
		set.Differ(change.OpAnnotation, target.Config.Annotation, *wanted)
		set.Spec.Annotation = cmp.Or(*wanted, vsphere.Blank)
	}
	return set
}
