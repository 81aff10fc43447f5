package vmwareguest

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/change"
)

const optionTags = "tags"

// tagPlan is the part of a run that the Automation API carries out.
type tagPlan struct {
	// object is nil until the tags have been read, and has no Ref until the VM exists.
	object *tagging.Object
	// steps are those still to make.
	steps []tagging.Step
}

// writes stands for the steps among a plan's writes, for the diff, the result and the advice on a rerun. It is never sent.
func (p tagPlan) writes() []change.Write {
	if len(p.steps) == 0 {
		return nil
	}
	after := tagging.Labels(tagging.After(p.object.Attached, p.steps...))
	difference := change.Difference{Option: optionTags, After: after}
	if p.object.Ref.Value != "" {
		difference.Before = tagging.Labels(p.object.Attached)
	}
	return []change.Write{{Op: optionTags, Differences: []change.Difference{difference}, Changes: map[string]any{optionTags: after}}}
}

// planTags plans the tags beside a plan. Under a power state that applies no options, it only compares them.
func (j *job) planTags(ctx context.Context, made *plan) error {
	willExist := j.want.State != stateAbsent && (j.seen.VM != nil || len(made.Writes) > 0)
	if len(j.want.Tags) == 0 || !willExist {
		return nil
	}
	steps, err := j.tagSteps(ctx, made.target.Path)
	if j.seen.VM == nil || j.seen.created || j.want.edits() {
		j.tags.steps = steps
		if j.run.CheckMode && ansible.IsMissing(err) {
			j.run.WarnUnvalidated(err)
			made.add(change.Set{Writes: []change.Write{{Op: tagging.OpAttach}}})
			return nil
		}
		return err
	}
	j.tags.steps = nil
	if ansible.IsMissing(err) {
		made.leaveProblem(j.want, change.Problem{Text: err.Error(), Missing: true})
	} else if err != nil {
		made.Warn("The tags cannot be compared: %v. %s.", err, onlyPower(j.want))
	}
	for _, found := range change.Removed(tagPlan{j.tags.object, steps}.writes()) {
		made.leaveDifference(j.want, found)
	}
	return nil
}

func (j *job) tagSteps(ctx context.Context, path string) ([]tagging.Step, error) {
	names, err := tagging.ParseNames(optionTags, j.want.Tags)
	if err != nil {
		return nil, ansible.Fail(ansible.OpArgs, err)
	}
	if err := j.readTags(ctx); err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	object := j.tags.object
	object.Path = path
	wanted, err := object.Catalog.Resolve(names)
	if err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	steps, err := tagging.Plan(vsphere.KindVM, tagging.Add, wanted, object.Attached)
	return steps, ansible.Fail(ansible.OpValidate, err)
}

// readTags reads the catalog once, and the VM's tags once it exists.
func (j *job) readTags(ctx context.Context) error {
	if j.tags.object == nil {
		catalog, err := tagging.ReadCatalog(ctx, j.session)
		if err != nil {
			return err
		}
		j.tags.object = &tagging.Object{Session: j.session, Catalog: catalog}
	}
	if j.seen.VM == nil || j.tags.object.Ref.Value != "" {
		return nil
	}
	j.tags.object.Ref = j.seen.VM.Self
	return j.tags.object.Read(ctx)
}

// applyTags comes before the writes to the VM, so that a policy that goes by tags holds from a new VM's first start.
// It returns the writes that are left, since check mode must first record the one that makes the VM.
func (j *job) applyTags(ctx context.Context, writes []change.Write) (left []change.Write, err error) {
	if len(j.tags.steps) == 0 {
		return writes, nil
	}
	if j.runner.VM == nil {
		if err := j.runner.Apply(ctx, writes[:1], j); err != nil {
			return nil, err
		}
		writes = writes[1:]
	}
	done := j.tags.writes()
	if err := j.tags.object.Apply(ctx, j.run, j.tags.steps); err != nil {
		return nil, err
	}
	j.tags.steps, j.runner.Done = nil, append(j.runner.Done, done...)
	return writes, nil
}
