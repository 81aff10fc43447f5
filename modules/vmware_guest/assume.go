package vmwareguest

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
)

// Check mode makes nothing, so what an earlier task of the play would make is missing. The task then predicts its
// change, and warns that it could not validate it.

// cannotMakeVM reports whether the VM is missing, and the task is one that needs it to exist.
func (j *job) cannotMakeVM() bool {
	want := j.want
	if j.seen.VM != nil || want.State == stateAbsent {
		return false
	}
	// A real run goes on, to say which options a new VM needs.
	describesNone := j.run.CheckMode && want.Template == "" && want.GuestID == ""
	return !want.creates() || describesNone
}

// predictForMissingVM ends such a task. Outside check mode it fails.
func (j *job) predictForMissingVM() error {
	missing, op := j.seen.Missing(), change.OpPower
	if !ansible.IsMissing(missing) {
		return missing
	}
	if j.want.creates() {
		missing = fmt.Errorf("%w, and this task has no template or guest_id to make it from", missing)
	}
	if j.want.State == statePresent {
		op = change.OpReconfig
	}
	return j.run.Predict(op, j.want.Subject(), missing)
}

// assumeMissing lets check mode go on with a plan whose only problems are missing things. The writes that it adds
// have no request, since check mode sends none.
func (j *job) assumeMissing(made *plan) {
	isOther := func(problem change.Problem) bool { return !problem.Missing }
	if !j.run.CheckMode || len(made.Problems) == 0 || slices.ContainsFunc(made.Problems, isOther) {
		return
	}
	j.run.WarnUnvalidated(made.Err())
	missing := made.Problems
	made.Problems = nil
	if j.seen.VM == nil && len(made.Writes) == 0 {
		made.assumeNewVM(j.want)
	}
	for _, problem := range missing {
		op := change.OpReconfig
		switch option, _, _ := splitPath(problem.Option); {
		case option == change.OpCustomValues:
			op = change.OpCustomValues
		case j.seen.VM == nil || option == "resource_pool":
			// The write that makes or moves the VM is planned already.
			continue
		}
		if !made.Plans(op) {
			made.add(change.Set{Writes: []change.Write{{Op: op}}})
		}
	}
}

// assumeNewVM stands in for a creation whose plan stopped at a missing folder, source or pool.
func (p *plan) assumeNewVM(want *options) {
	folder := optional.ValueOr(want.Folder, "")
	var set change.Set
	set.Differ("state", stateAbsent, statePresent)
	set.Differ("name", nil, want.Name)
	set.Differ("folder", nil, optional.OrNil(folder))
	set.Differ("template", nil, optional.OrNil(want.Template))
	op := change.OpClone
	if want.Template == "" {
		op = change.OpCreate
	}
	set.Add(change.Write{Op: op})
	if want.startsNewVM() {
		set.Differ(change.OpPower, nil, "poweredon")
		set.Add(change.Write{Op: change.OpPower})
	}
	p.target.Path = cmp.Or(p.target.Path, path.Join(folder, want.Name))
	p.add(set)
}
