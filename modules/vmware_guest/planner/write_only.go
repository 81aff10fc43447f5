package planner

import (
	"slices"

	"settle/pkg/vsphere/vm/change"
)

// SendsUnshown reports whether one of the writes sends a value that vSphere never gives back, such as a vApp password.
func SendsUnshown(writes ...change.Write) bool {
	return slices.ContainsFunc(change.Removed(writes), change.IsNotShown)
}
