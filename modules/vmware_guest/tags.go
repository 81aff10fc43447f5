package vmwareguest

import (
	"context"
	"slices"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/ansible"
	"settle/pkg/plan"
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

// writes gives the steps as one write, or none.
func (p *tagPlan) writes() []change.Write {
	if len(p.steps) == 0 {
		return nil
	}
	after := tagging.Labels(tagging.After(p.object.Attached, p.steps...))
	difference := plan.Difference{Option: optionTags, After: after}
	if p.object.Ref.Value != "" {
		difference.Before = tagging.Labels(p.object.Attached)
	}
	return []change.Write{{
		Op: optionTags, Differences: []plan.Difference{difference}, Changes: map[string]any{optionTags: after}, Procedure: p.apply,
	}}
}

// planTags plans the tags beside a plan. Under a power state that applies no options, it only compares them.
func (j *job) planTags(ctx context.Context, made *planner.Plan) error {
	willExist := j.want.State != planner.StateAbsent && (j.seen.VM != nil || len(made.Writes) > 0)
	if len(j.want.Tags) == 0 || !willExist {
		return nil
	}
	steps, err := j.tagSteps(ctx, made.Target.Path)
	if j.seen.VM == nil || j.seen.Created || j.want.Edits() {
		j.tags.steps = steps
		if j.run.CheckMode && ansible.IsMissing(err) {
			j.run.WarnUnvalidated(err)
			made.Writes = append(made.Writes, change.Write{Op: tagging.OpAttach, Target: made.Target.Path})
			return nil
		}
		return err
	}
	j.tags.steps = nil
	made.LeaveTags(j.want, change.Removed((&tagPlan{j.tags.object, steps}).writes()), err)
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

// withTags copies a plan's writes, and adds the tags as soon as the VM exists, so that a policy that goes by tags
// holds from a new VM's first start.
func (j *job) withTags(writes []change.Write) []change.Write {
	tagged, at := j.tags.writes(), 0
	if len(tagged) > 0 && j.seen.VM == nil {
		at = 1
	}
	return slices.Concat(writes[:at], tagged, writes[at:])
}

func (p *tagPlan) apply(ctx context.Context) error {
	err := p.object.Apply(ctx, p.object.Session.Run, p.steps)
	if err == nil {
		p.steps = nil
	}
	return err
}
