// Package k8s creates, changes and deletes Kubernetes objects of any kind.
package k8s

import (
	"context"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/ready"
	"settle/pkg/kube/selector"
	"settle/pkg/web"
)

// Module is k8s.
var Module = kube.Define(docs, manage)

// task takes its items in order.
type task struct {
	*kube.Session
	want     *options
	finder   *kinds.Finder
	way      update.Way
	selector labels.Selector
	goal     ready.Goal
	waits    bool

	items []*item
	ahead readAhead
	// definitions are the CustomResourceDefinitions that the task has written, or in check mode would have.
	definitions []kube.Object
	// predicted has each object that check mode would have written, as it would be now.
	predicted map[address]kube.Object
}

// item is one document, and what has become of it.
type item struct {
	manifest.Document
	// invalid is what is wrong with it that the client can see.
	invalid error
	// filtered says that its labels do not match label_selectors.
	filtered bool
	// late says that its wait comes at the end of the task.
	late bool
	// listed is the object, if a list has named it and not the user.
	listed *kinds.Found
	// awaited are the objects that it still has to wait for.
	awaited []kinds.Found

	// requested says that its project was made through a ProjectRequest.
	requested bool

	begun bool
	outcome
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	t := &task{Session: s, want: want, finder: kinds.NewFinder(s), way: want.way(s.Run), predicted: map[address]kube.Object{}}
	t.goal, t.waits = want.Goal(s.Run)
	t.waits = t.waits && !s.Run.CheckMode
	// Validate has refused a bad one.
	t.selector, _ = selector.Labels(want.LabelSelectors)
	switch err := t.prepare(ctx); {
	case ansible.IsMissing(err) && s.Run.CheckMode:
		return t.predictUnread(out, err)
	case err != nil:
		out.refusedBy(err)
		return err
	}
	defer t.ahead.discard()
	failed, err := t.takeAll(ctx)
	t.report(out, failed, err)
	return err
}

// takeAll also gives the item that has failed the task.
func (t *task) takeAll(ctx context.Context) (*item, error) {
	for i, it := range t.items {
		if err := t.tolerate(ctx, it, t.take(ctx, it)); err != nil {
			return it, err
		}
		if it.Changed {
			t.ahead.discard()
		} else {
			t.readOn(ctx, t.items[i+1:])
		}
	}
	for _, it := range t.items {
		if err := t.tolerate(ctx, it, t.await(ctx, it)); err != nil {
			return it, err
		}
	}
	return nil, t.awaitNewKinds(ctx)
}

func (t *task) take(ctx context.Context, it *item) (err error) {
	it.begun = true
	earlier := t.Run.Changes()
	switch {
	case it.invalid != nil:
		return it.invalid
	case it.filtered:
		it.Msg = describe(it.Document) + " is filtered by label_selectors, since its definition does not match them."
	case t.want.State == absent:
		err = t.remove(ctx, it)
	default:
		err = t.ensure(ctx, it)
	}
	it.Changed = t.Run.Changes() > earlier
	if err != nil {
		it.awaited = nil
	}
	if err != nil || it.late {
		return err
	}
	return t.await(ctx, it)
}

// tolerate lets continue_on_error pass over an item's own failure, but not over a stopped run or a missing connection.
func (t *task) tolerate(ctx context.Context, it *item, err error) error {
	if err == nil || !t.want.ContinueOnError || ctx.Err() != nil || web.NotSent(err) || web.Status(err) == http.StatusUnauthorized {
		return err
	}
	it.Error = &failure{Msg: t.Run.Shown(err.Error()), Reason: http.StatusText(web.Status(err))}
	t.Run.Warn("continue_on_error has passed over a failure: %v.", err)
	return nil
}

// await waits until the item's objects are ready, or gone.
func (t *task) await(ctx context.Context, it *item) (err error) {
	awaited, started := it.awaited, time.Now()
	if it.awaited = nil; !t.waits || awaited == nil {
		return nil
	}
	defer func() { it.Duration = new(int(time.Since(started).Seconds())) }()
	for _, found := range awaited {
		switch {
		case !found.Object.Exists():
		case t.want.State == absent:
			t.beginWait()
			_, err = ready.Gone(ctx, t.Session, found, t.goal)
		default:
			if !ready.Met(found.Kind, found.Object, t.goal) {
				t.beginWait()
			}
			found.Object, err = ready.Object(ctx, t.Session, found, t.goal)
			it.Result = t.want.Object(found.Object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// beginWait drops what was read ahead, which a wait makes old.
func (t *task) beginWait() {
	t.ahead.discard()
	t.Run.Step(ansible.OpWait)
}
