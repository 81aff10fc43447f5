package k8s

import (
	"context"
	"net/http"

	"settle/modules/k8s/update"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/optional"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// address is the same for all the ways to name one object.
type address struct{ group, kind, namespace, name string }

func addressOf(found kinds.Found) address {
	return address{found.Kind.Group, found.Kind.Name, found.Ref.Namespace, found.Ref.Name}
}

// rehearseCreation makes the dry run of check mode.
func (t *task) rehearseCreation(ctx context.Context, it *item, change *update.Change) (*update.Change, error) {
	if !t.Run.CheckMode {
		return change, nil
	}
	err := change.RehearseCreation(ctx)
	if err != nil && t.excuses(it, err) {
		return change.Predict(), nil
	}
	return change, err
}

// lacking matches how admission says that a namespace, a ServiceAccount, a role or a class does not exist.
var lacking = pattern.Lazy(`"([^"]+)" not found|with name (\S+) was found`)

// excuses reports whether check mode goes on after a refused dry run, since an earlier document or task may cure it.
func (t *task) excuses(it *item, refusal error) bool {
	if !t.Run.CheckMode {
		return false
	}
	if update.IsInvalid(refusal) && t.definitionOf(it.Sought()).Exists() {
		t.Run.Warn("Check mode could not validate %s, since the server does not have its new schema yet: %v.", describe(it.Document), refusal)
		return true
	}
	found := lacking().FindStringSubmatch(refusal.Error())
	if found == nil || !web.HasStatus(refusal, http.StatusForbidden, http.StatusNotFound) {
		return false
	}
	name := found[1] + found[2]
	if name == it.Name() && !kube.IsForbidden(refusal) && !kube.LacksNamespace(refusal) {
		// The object itself has gone since it was read.
		return false
	}
	for planned := range t.predicted {
		isNamespace := planned.kind == "Namespace" || planned.kind == "Project"
		if planned.name == name && isNamespace == kube.LacksNamespace(refusal) {
			return true
		}
	}
	t.Run.WarnUnvalidated(refusal)
	return true
}

// predictUnread is for a src that an earlier task may write.
func (t *task) predictUnread(out *result, missing error) error {
	op := t.way.Method
	if t.want.State == absent {
		op = methodDelete
	}
	t.report(out, nil, nil)
	return t.Run.Predict(op, optional.ValueOr(t.want.Src, ""), missing)
}
