package k8s

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready"
	"settle/pkg/web"
)

// newKindLimit is how long a task that does not wait gives the server to serve a kind that it has defined.
const newKindLimit = 10 * time.Second

func isDefinition(kind kinds.Kind) bool {
	return kind.Group == "apiextensions.k8s.io" && kind.Name == "CustomResourceDefinition"
}

// servedBy lists the versions of a CustomResourceDefinition's kind.
func servedBy(definition kube.Object) (served []kinds.Sought) {
	for _, version := range definition.Get("spec.versions.#(served==true)#.name").Array() {
		served = append(served, kinds.Sought{
			APIVersion: definition.Text("spec.group") + "/" + version.Str, Kind: definition.Text("spec.names.kind"),
		})
	}
	return served
}

func defines(definition kube.Object, sought kinds.Sought) bool {
	names := definition.Get("spec.names.[kind,plural,singular,shortNames].@flatten").Array()
	return slices.ContainsFunc(names, func(name gjson.Result) bool { return name.Str == sought.Kind }) &&
		slices.ContainsFunc(servedBy(definition), func(served kinds.Sought) bool {
			return served.APIVersion == sought.APIVersion || path.Base(served.APIVersion) == sought.APIVersion
		})
}

// definitionOf gives the latest definition of a kind that the task has written, which may not exist.
func (t *task) definitionOf(sought kinds.Sought) kube.Object {
	for _, definition := range slices.Backward(t.definitions) {
		if defines(definition, sought) {
			return definition
		}
	}
	return kube.Object{}
}

// expectsKind reports that err is about a kind which is worth waiting for.
func (t *task) expectsKind(err error) bool {
	unknown := kinds.Unknown(err)
	return unknown != nil && !t.Run.CheckMode && t.want.State == present &&
		(t.definitionOf(unknown.Sought).Exists() || t.waits && !unknown.Misnamed())
}

func (t *task) awaitKind(ctx context.Context, sought kinds.Sought, limit time.Duration) error {
	t.beginWait()
	goal, deadline := t.goal, time.Now().Add(limit)
	// Until the server has taken up a new version, it has the kind only under the old ones.
	lacksVersion := func(err error) bool {
		unknown := kinds.Unknown(err)
		return unknown != nil && unknown.Misnamed() && t.definitionOf(sought).Exists() && time.Now().Before(deadline)
	}
	return web.Retry(ctx, lacksVersion, func() error {
		goal.Limit = max(time.Until(deadline), 0)
		_, err := ready.Kind(ctx, t.finder, sought, goal)
		return err
	})
}

// awaitNewKinds lets the next task use them. It starts within milliseconds, when the server may not serve them yet.
func (t *task) awaitNewKinds(ctx context.Context) error {
	if t.Run.CheckMode || t.definitions == nil {
		return nil
	}
	deadline := time.Now().Add(min(t.goal.Limit, newKindLimit))
	for _, definition := range t.definitions {
		served := servedBy(definition)
		if served == nil || definition.Terminating() {
			continue
		}
		if err := t.awaitKind(ctx, served[len(served)-1], max(time.Until(deadline), 0)); err != nil {
			t.Run.Warn("The CustomResourceDefinition %s is written, but its kind is not served yet: %v.", definition.Name(), err)
		}
	}
	return context.Cause(ctx)
}

// decideWithoutKind is for a kind that the server does not have.
func (t *task) decideWithoutKind(it *item, seen sight, unknown *kinds.UnknownError) (*update.Change, error) {
	definition := t.definitionOf(it.Sought())
	switch {
	case !definition.Exists() && unknown.Misnamed(), t.want.State == present && !t.Run.CheckMode:
		return nil, seen.err
	case t.want.State == patched:
		t.skipMissing(it, describe(it.Document)+" does not exist, since "+unknown.Error())
		return nil, nil
	case !definition.Exists():
		t.Run.WarnUnvalidated(seen.err)
	}
	kind := kinds.Kind{Name: it.Sought().Kind, Group: path.Dir(it.Sought().APIVersion), Namespaced: it.Namespace() != ""}
	if definition.Exists() {
		kind.Namespaced = definition.Text("spec.scope") == "Namespaced"
	}
	ref, err := kind.Object(it.Namespace(), cmp.Or(it.Name(), seen.Found.Ref.Name))
	if err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	seen.Found = kinds.Found{Kind: kind, Ref: ref}
	seen.Found.Object = t.predicted[addressOf(seen.Found)]
	return seen.Predict(), nil
}
