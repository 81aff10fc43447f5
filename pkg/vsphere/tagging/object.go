package tagging

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/web"
)

// Object is something whose tags a task changes.
type Object struct {
	Session *vsphere.Session
	Catalog *Catalog
	Ref     vsphere.Ref
	// Path names it in the result's ops.
	Path string
	// Attached are its tags as far as they are known, after a failed step too.
	Attached []*Tag
}

// Read sets Attached to the tags that the object has now. Unlike OnObjects, it fails if the object does not exist.
func (o *Object) Read(ctx context.Context) error {
	var ids []string
	err := o.Session.ReadREST(ctx, association("list-attached-tags", map[string]any{"object_id": idOf(o.Ref)}), &ids)
	switch {
	case web.HasStatus(err, http.StatusForbidden, http.StatusNotFound):
		return fmt.Errorf("there is no %s %s, or this user may not read it: %w", o.Ref.Type, o.Ref.Value, err)
	case err != nil:
		return fmt.Errorf("cannot read the tags of %s: %w", o.Ref.Value, err)
	}
	o.Attached = o.Catalog.withIDs(ids)
	return nil
}

// Writes gives a write for each step, from the tags that the object has now.
func (o *Object) Writes(steps []Step) (writes []plan.Write) {
	for i, step := range steps {
		before, after := After(o.Attached, steps[:i]...), After(o.Attached, steps[:i+1]...)
		writes = append(writes, plan.Write{
			Op: step.Op, Target: o.Path + ": " + step.String(),
			Differences: []plan.Difference{{Option: "tags", Before: Labels(before), After: Labels(after)}},
			Do:          func(ctx context.Context) error { return o.perform(ctx, step) },
			Verify: func(ctx context.Context) (ansible.Effect, error) {
				err := o.Read(ctx)
				return step.effectOn(o.Attached), err
			},
			Made: func(context.Context) { o.Attached = after },
		})
	}
	return writes
}

// Apply makes the steps' writes, for a module that has them beside its plan.
func (o *Object) Apply(ctx context.Context, run *ansible.Run, steps []Step) error {
	for _, write := range o.Writes(steps) {
		if err := write.Apply(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) String() string {
	detach, attach := phrase.List(Labels(s.Detach)), phrase.List(Labels(s.Attach))
	if s.Op == OpReplace {
		return detach + " by " + attach
	}
	return detach + attach
}

func (s Step) effectOn(attached []*Tag) ansible.Effect {
	detached, stillMissing := len(Without(s.Detach, attached)), len(Without(s.Attach, attached))
	switch {
	case detached == len(s.Detach) && stillMissing == 0:
		return ansible.FullEffect
	case detached == 0 && stillMissing == len(s.Attach):
		return ansible.NoEffect
	}
	return ansible.PartialEffect
}

func (o *Object) perform(ctx context.Context, step Step) error {
	runlog.State(ctx, step.Op+" "+step.String())
	switch step.Op {
	case OpAttach:
		return o.send(ctx, "attach", step.Attach)
	case OpDetach:
		return o.send(ctx, "detach", step.Detach)
	}
	return o.replace(ctx, step)
}

// replace takes two calls, since vCenter refuses the new tag while the old one is there. If it cannot finish, it puts
// the old one back. That is safe when only a reply was lost, since vCenter then refuses the old tag in turn.
func (o *Object) replace(ctx context.Context, step Step) error {
	err := o.send(ctx, "detach", step.Detach)
	if ansible.IsRefused(err) {
		return err
	}
	if err == nil {
		err = o.send(ctx, "attach", step.Attach)
	}
	if err == nil {
		return nil
	}
	if ansible.IsRefused(err) {
		// The detach was made, so the ledger must not take the whole step as refused.
		err = errors.New(err.Error())
	}
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	old := phrase.List(Labels(step.Detach))
	if o.send(ctx, "attach", step.Detach) != nil {
		return fmt.Errorf("%w. Attaching %s again failed too, so the object may have no tag of that category; run the task again", err, old)
	}
	return fmt.Errorf("%w. The object keeps %s", err, old)
}

// send makes a bulk call. That is not atomic, and reports its failures inside a reply that succeeded.
func (o *Object) send(ctx context.Context, verb string, some []*Tag) error {
	action := map[string]string{"attach": "attach-multiple-tags-to-object", "detach": "detach-multiple-tags-from-object"}[verb]
	ids := lists.Map(some, func(tag *Tag) string { return tag.ID })
	var reply struct {
		Success bool
		Errors  tags.BatchErrors `json:"error_messages"`
	}
	err := o.Session.WriteREST(ctx, association(action, map[string]any{"object_id": idOf(o.Ref), "tag_ids": ids}), &reply)
	if err == nil && reply.Success {
		return nil
	}
	if err == nil {
		reasons := []string{"vCenter reports a failure"}
		for _, failure := range reply.Errors {
			reasons = append(reasons, failure.Message)
		}
		err = errors.New(phrase.Abridge(reasons, ": ", 4))
	}
	if web.HasStatus(err, http.StatusForbidden) || strings.Contains(strings.ToLower(err.Error()), "permission") {
		err = fmt.Errorf("%w; it takes the privileges %sAttachTag on the tag and %[2]sObjectAttachable on the object", err, privilegePrefix)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, phrase.List(Labels(some)), err)
}
