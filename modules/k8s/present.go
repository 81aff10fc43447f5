package k8s

import (
	"context"
	"fmt"

	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready"
	"settle/pkg/plan"
)

// patientTries is how many races an item loses before it counts as contended.
const patientTries = 3

// ensure creates or updates the item's object.
func (t *task) ensure(ctx context.Context, it *item) error {
	var change *update.Change
	tries := 0
	read := func(ctx context.Context) (_ *update.Change, err error) {
		tries++
		change, err = t.decide(ctx, it, tries > patientTries)
		return change, err
	}
	err := plan.Converge(ctx, t.Run, read, func(change *update.Change) (plan.Plan, error) {
		if change == nil || !change.Drifts {
			return plan.Plan{}, nil
		}
		return plan.Of(change.Write()), nil
	})
	if err != nil || change == nil {
		return err
	}
	t.note(it, change)
	if it.requested && !t.Run.CheckMode {
		return t.completeProject(ctx, it, change)
	}
	return nil
}

// note keeps what a change has come to, for the result and for the later items.
func (t *task) note(it *item, change *update.Change) {
	found := change.Found
	it.Method, it.Result = change.Method(), t.want.Object(change.After)
	if it.Method != update.Create && t.Run.DiffMode {
		it.Diff, it.subject = new(t.want.Diff(t.Run, found.Object, change.After)), found.Subject()
	}
	found.Object = change.After
	if found.Ref.Name != "" && (!found.Object.Terminating() || !it.releases()) {
		it.awaited = []kinds.Found{found}
	}
	if !change.Drifts {
		return
	}
	if t.Run.CheckMode && found.Ref.Name != "" {
		t.predicted[addressOf(found)] = change.After
	}
	if t.Run.CheckMode && change.Unrehearsed != nil {
		t.Run.Warn("Check mode could only guess that %s would change: %v.", found.Subject(), change.Unrehearsed)
	}
	if isDefinition(found.Kind) {
		t.definitions = append(t.definitions, change.After)
		t.ahead.discard()
		t.finder.Forget()
	}
}

// decide gives nil for an object that is missing and is not to be made.
func (t *task) decide(ctx context.Context, it *item, contended bool) (*update.Change, error) {
	seen := t.see(ctx, it, contended)
	if t.expectsKind(seen.err) {
		if err := t.awaitKind(ctx, it.Sought(), t.goal.Limit); err != nil {
			return nil, err
		}
		t.Run.Step(ansible.OpLookup)
		seen = t.look(ctx, it, contended)
	}
	if unknown := kinds.Unknown(seen.err); unknown != nil {
		return t.decideWithoutKind(it, seen, unknown)
	}
	if earlier, planned := t.predicted[addressOf(seen.Found)]; planned {
		seen.Found.Object = earlier
		return seen.Predict(), nil
	}
	switch object := seen.Found.Object; {
	case t.want.State == present && isRequested(seen):
		return t.requestProject(ctx, it, seen)
	case seen.err != nil && object.Exists() && t.excuses(it, seen.err):
		return seen.Predict(), nil
	case seen.err != nil:
		return nil, seen.err
	case !object.Exists() && t.want.State == patched:
		t.skipMissing(it, seen.Found.Subject()+" does not exist")
		return nil, nil
	case object.Terminating() && t.want.State == present && (seen.change == nil || !seen.change.Drifts):
		return t.remake(ctx, it, seen.Job)
	case object.Exists():
		// Without a dry run, only the write itself can tell.
		seen.change.Drifts = seen.change.Drifts || seen.change.Unrehearsed != nil && !t.Run.CheckMode
		return seen.change, nil
	}
	return t.create(ctx, it, seen.Job)
}

func (t *task) skipMissing(it *item, why string) {
	it.Warnings = []string{why + ", and state: patched creates nothing."}
	t.Run.Warn("%s", it.Warnings[0])
}

func (t *task) create(ctx context.Context, it *item, job update.Job) (*update.Change, error) {
	change, err := job.Creation()
	if err != nil {
		return nil, err
	}
	return t.rehearseCreation(ctx, it, change)
}

// remake waits until an object that is being deleted has gone, with or without wait.
func (t *task) remake(ctx context.Context, it *item, job update.Job) (*update.Change, error) {
	leaving := job.Found
	job.Found.Object = kube.Object{}
	if t.Run.CheckMode {
		t.Run.Warn("%s is being deleted. A real run waits until it is gone, and makes it again.", leaving.Subject())
		return job.Predict(), nil
	}
	t.beginWait()
	if last, err := ready.Gone(ctx, t.Session, leaving, t.goal); err != nil {
		it.Result = t.want.Object(last)
		return nil, fmt.Errorf("cannot make %s again, since the old one is still being deleted: %w", leaving.Subject(), err)
	}
	return job.Creation()
}
