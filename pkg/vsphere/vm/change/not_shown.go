package change

import "settle/pkg/plan"

// notShown has a type of its own, so that no text of a user's equals it.
type notShown string

// NotShown is the Before of a value that vSphere takes and never gives back. Its write leaves no trace on the VM.
const NotShown notShown = "(not shown)"

// IsNotShown reports whether a difference is that of such a value.
func IsNotShown(found plan.Difference) bool {
	return found.Before == NotShown
}
