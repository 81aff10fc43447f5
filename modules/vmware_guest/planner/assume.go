package planner

import (
	"cmp"
	"path"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
)

// AssumeMissing lets check mode go on with a plan whose only problems are missing things. The writes that it adds
// have no request, since check mode sends none.
func (p *Plan) AssumeMissing(want *Options, seen *Observed) {
	missing := p.Problems
	p.Problems = nil
	if seen.VM == nil && len(p.Writes) == 0 {
		p.assumeNewVM(want)
	}
	for _, problem := range missing {
		op := change.OpReconfig
		switch option, _, _ := splitPath(problem.Option); {
		case option == change.OpCustomValues:
			op = change.OpCustomValues
		case seen.VM == nil || option == "resource_pool":
			// The write that makes or moves the VM is planned already.
			continue
		}
		if !p.Plans(op) {
			p.add(change.Set{Writes: []change.Write{{Op: op}}})
		}
	}
}

// assumeNewVM stands in for a creation whose plan stopped at a missing folder, source or pool.
func (p *Plan) assumeNewVM(want *Options) {
	folder := optional.ValueOr(want.Folder, "")
	var set change.Set
	set.Differ("state", StateAbsent, StatePresent)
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
	p.Target.Path = cmp.Or(p.Target.Path, path.Join(folder, want.Name))
	p.add(set)
}
