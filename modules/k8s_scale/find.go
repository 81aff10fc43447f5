package k8sscale

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/selector"
	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
)

var errUnscalable = errors.New("cannot be scaled, since its kind has no scale subresource")

// find reads all the objects, so that a task that names a wrong one writes nothing.
func (j job) find(ctx context.Context) (targets []*target, err error) {
	documents, err := j.Load(ctx, j.Run, manifest.Defaults{
		APIVersion: j.APIVersion, Kind: j.Kind, Name: optional.ValueOr(j.Name, ""), Namespace: optional.ValueOr(j.Namespace, ""),
	})
	if err != nil {
		return nil, err
	}
	finder := kinds.NewFinder(j.Session)
	for _, document := range documents {
		found, err := j.findFor(ctx, finder, document)
		if err != nil {
			return nil, err
		}
		targets = append(targets, found...)
	}
	targets = lists.LastOfEach(targets, func(t *target) string { return t.Subject() + t.Ref.API })
	// A file that deploys an application has its Service and its ConfigMap too.
	unscalable := func(t *target) bool { return errors.Is(t.fault, errUnscalable) }
	if others := lists.Keep(targets, unscalable); len(others) > 0 && len(others) < len(targets) {
		j.Run.Warn("These cannot be scaled, and were left alone: %s.", phrase.List(lists.Map(others, (*target).Subject)))
		targets = slices.DeleteFunc(targets, unscalable)
	}
	for _, t := range targets {
		predicted := ansible.IsMissing(t.fault) && j.Run.CheckMode
		if t.fault != nil && !predicted && (!j.ContinueOnError || unscalable(t)) {
			return nil, t.fault
		}
	}
	return targets, nil
}

func (j job) findFor(ctx context.Context, finder *kinds.Finder, document manifest.Document) ([]*target, error) {
	sought, name := document.Sought(), document.Name()
	if kind, known := builtIn(sought); known && !isWorkload(kind) && kind.Name != "Job" {
		t := &target{Found: kinds.Found{Kind: kind, Ref: kind.Collection(sought.Namespace).Named(name)}}
		t.fault = ansible.Failf(ansible.OpValidate, "%s %w", t.Subject(), errUnscalable)
		return []*target{t}, nil
	}
	if name == "" {
		return j.list(ctx, finder, document)
	}
	t := &target{}
	if t.Found, t.fault = finder.Existing(ctx, sought, name); t.fault == nil {
		t.fault = t.readScale(ctx, j.read)
	} else if t.Kind.Name == "" {
		t.Kind.Name, t.Ref = sought.Kind, kube.Ref{Namespace: sought.Namespace, Name: name}
	}
	return []*target{t}, nil
}

func builtIn(sought kinds.Sought) (kinds.Kind, bool) {
	kind := lists.First(kinds.BuiltIn(), func(k kinds.Kind) bool {
		return k.Name == sought.Kind && (sought.APIVersion == k.APIVersion() || sought.APIVersion == k.Version)
	})
	return kind, kind.Name != ""
}

func (j job) list(ctx context.Context, finder *kinds.Finder, document manifest.Document) (targets []*target, err error) {
	if len(j.LabelSelectors) == 0 {
		return nil, ansible.Failf(ansible.OpValidate, "%s has no name; give name or label_selectors, "+
			"since without either every %s would be scaled", document.Where, document.Sought().Kind)
	}
	var objects []kube.Object
	kind, err := finder.Use(ctx, document.Sought(), func(kind kinds.Kind) (err error) {
		query := kube.Query{Ref: kind.Collection(document.Namespace()), Labels: j.selector().String()}
		objects, _, err = kube.List(ctx, j.Client, query, kind.Typed)
		return err
	})
	if unknown := kinds.Unknown(err); unknown != nil && !unknown.Misnamed() {
		return []*target{{Found: kinds.Found{Kind: kinds.Kind{Name: document.Sought().Kind}}, fault: ansible.Missing(err)}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the objects of kind %s: %w", document.Sought().Kind, err)
	}
	for _, object := range slices.DeleteFunc(objects, kube.Object.Terminating) {
		ref := kind.Collection(object.Text("metadata.namespace")).Named(object.Name())
		t := &target{Found: kinds.Found{Kind: kind, Ref: ref, Object: object}}
		t.fault = t.readScale(ctx, j.read)
		targets = append(targets, t)
	}
	return targets, nil
}

func (o *options) selector() labels.Selector {
	// Validate has refused a bad one.
	parsed, _ := selector.Labels(o.LabelSelectors)
	return parsed
}

func (o *options) selects(object kube.Object) bool {
	held := labels.Set{}
	for key, value := range object.Get("metadata.labels").Map() {
		held[key] = value.Str
	}
	return o.selector().Matches(held)
}
