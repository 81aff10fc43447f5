package planner

import (
	"fmt"
	"slices"
	"strings"

	"settle/modules/vmware_guest/customize"
	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

// DriftEntry is an option that the VM does not meet, and that the task leaves so.
type DriftEntry struct {
	Option string `json:"option" doc:"The option, such as hardware.memory_mb."`
	Wanted any    `json:"wanted" masked:"true" doc:"What the task gives, or null for something to remove."`
	Actual any    `json:"actual" masked:"true" doc:"What the VM has, or null for something that it lacks."`
}

// DriftOf is the result's drift. If it is nil, the result does not have the key.
func DriftOf(made *Plan) (drift []DriftEntry) {
	if made.listsDrift {
		drift = []DriftEntry{}
	}
	for _, found := range made.Drift {
		drift = append(drift, DriftEntry{Option: found.Option, Wanted: found.After, Actual: found.Before})
	}
	return drift
}

func onlyPower(want *Options) string {
	return fmt.Sprintf("State %s changes only the power of an existing VM", want.State)
}

// compareOptions records each option that a power state leaves unmet. It plans the edits, and keeps none of their writes.
func (p *Plan) compareOptions(want *Options, seen *Observed) {
	edits := planFor(seen.Server, seen.VM)
	if want.cutsPower() {
		// Whether a device is connected does not count in a VM that is about to be off.
		edits.Target.Power = change.Off
	}
	edits.addEdits(want.withoutBadValues(), seen)
	p.listsDrift, p.Drift = true, edits.Drift
	var named []string
	for _, write := range edits.Writes {
		if write.Op == change.OpCustomize {
			named = append(named, customize.OptionExistingVM)
			p.Warn("%s has no effect on %s. %s; give reconfigure: true to apply it.", customize.OptionExistingVM, p.Target.Path, onlyPower(want))
			continue
		}
		for _, found := range write.Differences {
			named = append(named, found.Option)
			p.compareOption(want, found, edits.Problems)
		}
	}
	for _, problem := range edits.Problems {
		if problem.Missing || !slices.Contains(named, problem.Option) {
			p.leaveProblem(want, problem)
		}
	}
	p.Warnings = append(p.Warnings, edits.Warnings...)
	p.Needs.Versions, p.Needs.Folder = edits.Needs.Versions, edits.Needs.Folder
	if len(p.Unmet) > 0 {
		// A failure must not rest on a guess about a network or a pool that has not been read.
		needs := edits.Needs
		p.Needs.Compute, p.Needs.Reach, p.Needs.Switches = needs.Compute, needs.Reach, needs.Switches
	}
}

func (p *Plan) compareOption(want *Options, found plan.Difference, problems []change.Problem) {
	i := slices.IndexFunc(problems, func(problem change.Problem) bool { return problem.CreationOnly && problem.Option == found.Option })
	lacks := func(problem change.Problem) bool {
		return problem.Missing && strings.HasPrefix(found.Option, problem.Option)
	}
	switch {
	case slices.ContainsFunc(problems, lacks):
		// The problem says it better.
	case change.IsNotShown(found):
		p.Warn("update_password: always has no effect on %s. %s; give reconfigure: true to apply it.", found.Option, onlyPower(want))
	case i >= 0:
		p.Drifts(p.Target, found, fmt.Sprintf("It %s.", problems[i].Text))
	case found.Unsure:
		p.Drifts(p.Target, found, "vSphere does not show it as it was given, so the VM may meet it all the same.")
	default:
		p.leaveDifference(want, found)
	}
}

// LeaveTags records how the VM's tags differ from those of a task that does not apply them. err is that of comparing them.
func (p *Plan) LeaveTags(want *Options, differences []plan.Difference, err error) {
	if ansible.IsMissing(err) {
		p.leaveProblem(want, change.Problem{Text: err.Error(), Missing: true})
	} else if err != nil {
		p.Warn("The tags cannot be compared: %v. %s.", err, onlyPower(want))
	}
	for _, found := range differences {
		p.leaveDifference(want, found)
	}
}

// leaveDifference records what reconfigure: true would apply. It fails the task, unless that asks for power alone.
func (p *Plan) leaveDifference(want *Options, found plan.Difference) {
	if want.Reconfigure != nil {
		p.Drifts(p.Target, found, onlyPower(want)+"; give reconfigure: true to apply it.")
		return
	}
	p.Drift, p.Unmet = append(p.Drift, found), append(p.Unmet, change.Words(found))
}

// leaveProblem records what reconfigure: true would refuse. A VM certainly lacks a network or a tag that does not exist.
func (p *Plan) leaveProblem(want *Options, problem change.Problem) {
	if problem.Missing && want.Reconfigure == nil {
		p.Unmet = append(p.Unmet, problem.Sentence())
		return
	}
	p.Warn("%s: %s. %s.", p.Target.Path, problem.Sentence(), onlyPower(want))
}

// unmetError is the failure of a power state on a VM that differs from the task's other options, or nil.
func (p *Plan) unmetError(want *Options) error {
	if len(p.Unmet) == 0 {
		return nil
	}
	return ansible.Failf(ansible.OpValidate,
		"%s differs from the task: %s. %s. Give reconfigure: true to apply that, or reconfigure: false for power alone",
		p.Target.Path, strings.Join(p.Unmet, "; "), onlyPower(want))
}
