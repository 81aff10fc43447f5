package k8s

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/plan"
)

const methodDelete = "delete"

// remove deletes the item's object, or with no name those that match the selectors.
func (t *task) remove(ctx context.Context, it *item) error {
	it.Method, it.awaited = methodDelete, []kinds.Found{}
	switch {
	case it.listed != nil:
		reply, err := t.removeListed(ctx, it, *it.listed)
		it.Result = t.want.Object(reply)
		return err
	case it.Name() != "":
		return t.removeNamed(ctx, it)
	case t.selector.Empty():
		t.Run.Warn("Nothing was deleted, since %s gives no name. To delete several objects, use label_selectors or delete_all.", it.Where)
		return nil
	}
	return t.removeMatches(ctx, it)
}

func (t *task) removeNamed(ctx context.Context, it *item) error {
	var reply kube.Object
	read := func(ctx context.Context) (kinds.Found, error) {
		seen := t.see(ctx, it, false)
		if _, deleted := t.predicted[addressOf(seen.Found)]; deleted {
			seen.Found.Object = kube.Object{}
		}
		if object := seen.Found.Object; object.Exists() && !t.selector.Matches(labelsOf(object.Tree())) {
			it.Msg = seen.Found.Subject() + " is filtered by label_selectors, and stays, since it does not match them."
			seen.Found.Object = kube.Object{}
		}
		return seen.Found, t.unlessKindIsGone(seen.err)
	}
	err := plan.Converge(ctx, t.Run, read, func(found kinds.Found) (plan.Plan, error) {
		return t.planDelete(it, found, &reply, plan.Preempted), nil
	})
	it.Result = t.want.Object(reply)
	return err
}

// removeListed leaves alone an object that has taken the name since the list was read.
func (t *task) removeListed(ctx context.Context, it *item, found kinds.Found) (reply kube.Object, err error) {
	read := func(context.Context) (kinds.Found, error) { return found, nil }
	err = plan.Converge(ctx, t.Run, read, func(found kinds.Found) (plan.Plan, error) {
		return t.planDelete(it, found, &reply, func(error) error { return plan.ErrUnneeded }), nil
	})
	return reply, err
}

// unlessKindIsGone passes over a kind that is not served at all, since it then has no objects.
func (t *task) unlessKindIsGone(err error) error {
	if unknown := kinds.Unknown(err); unknown == nil || unknown.Misnamed() {
		return err
	}
	t.Run.Warn("There was nothing to delete, since %v.", err)
	return nil
}

// planDelete deletes by UID. replaced takes the error of a delete that has met another object of the same name.
func (t *task) planDelete(it *item, found kinds.Found, reply *kube.Object, replaced func(error) error) plan.Plan {
	if *reply = found.Object; !found.Object.Exists() {
		return plan.Plan{}
	}
	if found.Object.Terminating() && !t.want.DeleteOptions.hastens(found.Object) {
		it.awaited = append(it.awaited, found)
		return plan.Plan{}
	}
	body, pinned := t.want.DeleteOptions.body(found.Object)
	request := kube.Request{Method: http.MethodDelete, Ref: found.Ref, Query: url.Values{}, Body: body}
	write := kube.Writer{Client: t.Client, Ref: found.Ref, Op: methodDelete, Before: found.Object}.Delete()
	write.Target = found.Subject()
	write.Do = func(ctx context.Context) (err error) {
		*reply, err = t.Write(ctx, request)
		return err
	}
	write.Recover = func(_ context.Context, err error) error {
		worded := ansible.Fail(methodDelete, fmt.Errorf("cannot delete %s: %w", found.Subject(), err))
		switch {
		case kube.IsNotFound(err):
			return plan.ErrUnneeded
		case kube.IsConflict(err) && !pinned:
			return replaced(worded)
		}
		return worded
	}
	write.Made = func(context.Context) { t.noteDeleted(it, found, *reply) }
	if t.Run.CheckMode {
		write.Prepare = func(ctx context.Context) (err error) {
			// The server reads the options of a delete from its body, if it has one.
			body["dryRun"] = []string{"All"}
			if *reply, err = t.DryRun(ctx, request); err != nil && !kube.RefusesDryRun(err) {
				return write.Recover(ctx, err)
			}
			return nil
		}
	}
	return plan.Of(write)
}

func (t *task) noteDeleted(it *item, found kinds.Found, reply kube.Object) {
	if t.Run.CheckMode {
		t.predicted[addressOf(found)] = kube.Object{}
	}
	// The server answers with a Status once the object has gone.
	if reply.Text("kind") != "Status" {
		it.awaited = append(it.awaited, found)
	}
	if isDefinition(found.Kind) {
		t.ahead.discard()
		t.finder.Forget()
	}
}

// hastens reports that a second delete would shorten the time that an object has to stop.
func (o *deleteOptions) hastens(object kube.Object) bool {
	return o != nil && o.GracePeriodSeconds != nil && *o.GracePeriodSeconds < object.Get("metadata.deletionGracePeriodSeconds").Int()
}

// body gives the server's DeleteOptions, and whether the user has set preconditions.
func (o *deleteOptions) body(object kube.Object) (body jsontree.Tree, pinned bool) {
	conditions := jsontree.Tree{}
	if object.UID() != "" {
		conditions["uid"] = object.UID()
	}
	body = jsontree.Tree{"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": conditions}
	if o == nil {
		return body, false
	}
	if o.PropagationPolicy != "" {
		body["propagationPolicy"] = o.PropagationPolicy
	}
	if o.GracePeriodSeconds != nil {
		body["gracePeriodSeconds"] = *o.GracePeriodSeconds
	}
	if o.Preconditions == nil {
		return body, false
	}
	for key, value := range map[string]*string{"uid": o.Preconditions.UID, "resourceVersion": o.Preconditions.ResourceVersion} {
		if value != nil {
			conditions[key], pinned = *value, true
		}
	}
	return body, pinned
}
