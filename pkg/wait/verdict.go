package wait

import "fmt"

// Status is where a wait stands.
type Status int

// The zero Status is Pending.
const (
	// Pending means that the wait goes on.
	Pending Status = iota
	// Ready means that it has succeeded.
	Ready
	// Failed means that waiting cannot help.
	Failed
)

// Verdict is what one look at an object says. A pure function computes it, and a loop acts on it.
type Verdict struct {
	Status Status
	// Cause is a stable snake_case word. It says why the wait failed, or would fail if it timed out now.
	// For a wait that can succeed in several ways, it says in which.
	Cause string
	// Message says the same to a reader.
	Message string
}

// Done is the verdict of a wait that has succeeded.
var Done = Verdict{Status: Ready}

// NotYet is the verdict of a wait that goes on.
func NotYet(cause, format string, args ...any) Verdict {
	return Verdict{Pending, cause, fmt.Sprintf(format, args...)}
}

// Never is the verdict of a wait that cannot succeed.
func Never(cause, format string, args ...any) Verdict {
	return Verdict{Failed, cause, fmt.Sprintf(format, args...)}
}

// Over reports whether the wait ends here.
func (v Verdict) Over() bool { return v.Status != Pending }
