package k8s

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
)

// checkBulk refuses a delete with no name if an empty value, and not the user, has made it so wide.
func (t *task) checkBulk(it *item) error {
	want := t.want
	if t.selector.Empty() && !want.deletesAll() {
		return nil
	}
	const harm = "delete more than is meant"
	if _, listed := it.metadata()["name"]; listed || want.Name != nil {
		return fmt.Errorf("the name is empty, so the task could %s; give one, or leave it out", harm)
	}
	if want.LabelSelectors != nil && t.selector.Empty() {
		return fmt.Errorf("label_selectors is empty, so the task could %s; give a selector, or leave it out", harm)
	}
	return want.nulls.Refuse(harm, "name", "label_selectors", "resource_definition", "src", "template")
}

// matches lists what a delete with no name takes. The kind's scope decides how much that is, so the server confirms it.
func (t *task) matches(ctx context.Context, it *item) ([]kinds.Found, error) {
	t.Run.Step(ansible.OpLookup)
	kind, err := t.finder.Confirm(ctx, it.Sought())
	if err != nil {
		return nil, t.unlessKindIsGone(err)
	}
	if err := t.checkScope(it, kind); err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	query := kube.Query{Ref: kind.Collection(it.Namespace()), Labels: t.selector.String()}
	found, _, err := kube.List(ctx, t.Client, query, func(object kube.Object) kinds.Found {
		ref := kind.Collection(object.Text("metadata.namespace")).Named(object.Name())
		return kinds.Found{Kind: kind, Ref: ref, Object: kind.Typed(object)}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the objects of the kind %s: %w", kind.Name, err)
	}
	// An extension's server may ignore the selector.
	return lists.Keep(found, func(match kinds.Found) bool {
		_, deleted := t.predicted[addressOf(match)]
		return !deleted && t.selector.Matches(labelsOf(match.Object.Tree()))
	}), nil
}

func (t *task) checkScope(it *item, kind kinds.Kind) error {
	_, listed := it.metadata()["namespace"]
	blank := it.Namespace() == "" && (listed || t.want.Namespace != nil || slices.Contains(t.want.nulls, "namespace"))
	switch {
	case kind.Namespaced && blank:
		return errors.New("the namespace is empty, so the task could delete in every namespace; give one")
	case kind.Namespaced && it.Namespace() == "" && t.want.deletesAll():
		return fmt.Errorf("a %s belongs to a namespace, and delete_all works in one; give namespace", kind.Name)
	case !kind.Namespaced && (blank || it.Namespace() != "") && t.selector.Empty():
		return fmt.Errorf("a %s belongs to no namespace, so delete_all would take all in the cluster; "+
			"if that is meant, leave namespace out", kind.Name)
	}
	return nil
}

// listAll makes an item of each object that delete_all takes. All are deleted before any is waited for.
func (t *task) listAll(ctx context.Context) error {
	all := t.items[0]
	found, err := t.matches(ctx, all)
	t.items = lists.Map(found, func(match kinds.Found) *item { return &item{Document: all.Document, listed: &match, late: true} })
	return err
}

func (t *task) removeMatches(ctx context.Context, it *item) error {
	found, err := t.matches(ctx, it)
	if err != nil {
		return err
	}
	var replies []shown.Object
	for _, match := range found {
		reply, err := t.removeListed(ctx, it, match)
		if err != nil {
			return err
		}
		replies = append(replies, t.want.Object(reply))
		it.Result = replies
	}
	return nil
}
