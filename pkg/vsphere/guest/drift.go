package guest

import (
	"fmt"
	"slices"

	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/customize"
)

// Drift is an option that the VM does not meet, and that the task leaves so.
type Drift struct {
	Option string `json:"option" doc:"The option, such as hardware.memory_mb."`
	Wanted any    `json:"wanted" masked:"true" doc:"What the task gives, or null for something to remove."`
	Actual any    `json:"actual" masked:"true" doc:"What the VM has, or null for something that it lacks."`
}

// driftOf is the result's drift. If it is nil, the result does not have the key.
func driftOf(made *plan) (drift []Drift) {
	if made.listsDrift {
		drift = []Drift{}
	}
	for _, found := range made.Drift {
		drift = append(drift, Drift{Option: found.Option, Wanted: found.After, Actual: found.Before})
	}
	return drift
}

// unappliedOptions warns of each option that a power state leaves unmet. It plans the edits, and keeps none of their writes.
func unappliedOptions(want *Options, seen *observed) change.Set {
	edits := planEdits(want.withoutBadValues(), seen, seen.VM)
	set := change.Set{Drift: edits.Drift, Needs: change.Needs{Versions: edits.Needs.Versions}}
	onlyPower := fmt.Sprintf("State %s changes only the power of an existing VM", want.State)
	var warned []string
	for _, write := range edits.Writes {
		if write.Op == change.OpCustomize {
			warned = append(warned, customize.OptionExistingVM)
			set.Warn("%s has no effect on %s. %s; add reconfigure: true to apply it.", customize.OptionExistingVM, edits.target.Path, onlyPower)
			continue
		}
		for _, found := range write.Differences {
			warned = append(warned, found.Option)
			set.Drifts(edits.target, found, onlyPower+"; add reconfigure: true to apply it.")
		}
	}
	for _, problem := range edits.Problems {
		if !slices.Contains(warned, problem.Option) {
			set.Warn("%s: %s. %s.", edits.target.Path, problem.Sentence(), onlyPower)
		}
	}
	set.Warnings = append(set.Warnings, edits.Warnings...)
	return set
}
