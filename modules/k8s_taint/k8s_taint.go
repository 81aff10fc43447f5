// Package k8staint is the module k8s_taint.
package k8staint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/plan"
)

// Module adds, changes and removes the taints of a node.
var Module = kube.Define(docs, manage)

type options struct {
	Name    string  `option:"name,required" doc:"The node."`
	State   string  `option:"state" default:"present" choices:"present,absent" doc:"Whether the node has the taints."`
	Taints  []taint `option:"taints,required" doc:"The taints. They are matched with the node's by key and effect."`
	Replace bool    `option:"replace" default:"false" doc:"With state present, also remove the node's other taints, except those that Kubernetes itself keeps."`
	kube.Connection
}

type taint struct {
	Key       string `option:"key,required,exact" doc:"The key, such as dedicated or example.com/gpu."`
	Value     any    `option:"value" doc:"The value, as text or a whole number. Left out, the taint has none. A removal does not look at it."`
	Effect    string `option:"effect,not_null" choices:"NoSchedule,PreferNoSchedule,NoExecute" doc:"What becomes of pods that do not tolerate the taint. Left out, it matches every effect of the key. A new taint needs one."`
	TimeAdded string `option:"timeAdded" aliases:"time_added" doc:"When the taint was added, such as 2026-01-31T12:00:00Z. Left out, a taint keeps the time that it has."`
}

type result struct {
	Result shown.Object `json:"result,omitzero" returned:"on success" doc:"The node, as the API server gives it. In check mode, with the taints that it would have."`
	shown.Refused
}

func (o *options) Subject() string { return "node " + o.Name }

func (o *options) Validate() error {
	if o.Name == "" {
		return errors.New("name is empty")
	}
	for i, later := range o.Taints {
		conflicts := func(earlier taint) bool {
			return earlier.Key == later.Key && earlier.value() != later.value() &&
				(earlier.Effect == later.Effect || earlier.Effect == "" || later.Effect == "")
		}
		if o.State == "present" && slices.ContainsFunc(o.Taints[:i], conflicts) {
			return fmt.Errorf("taints gives %s two values, and a node can have only one for each key and effect", later.Key)
		}
	}
	return kube.Nodes.In("").Named(o.Name).Check()
}

func (t *taint) Validate() error {
	if strings.ContainsAny(t.Key, "=:") {
		return fmt.Errorf("the key %q is in kubectl's form; give key, value and effect apart", phrase.Shorten(t.Key))
	}
	if faults := validation.IsQualifiedName(t.Key); len(faults) > 0 {
		return fmt.Errorf("the key %q is not valid: %s", phrase.Shorten(t.Key), faults[0])
	}
	switch t.Value.(type) {
	case nil, string, int64:
	default:
		return errors.New("value must be text; quote it, since YAML reads words such as true and 1.10 as other types")
	}
	if faults := validation.IsValidLabelValue(t.value()); len(faults) > 0 {
		return fmt.Errorf("the value %q is not valid: %s", phrase.Shorten(t.value()), faults[0])
	}
	if t.TimeAdded != "" {
		added, err := time.Parse(time.RFC3339, t.TimeAdded)
		if err != nil {
			return errors.New("timeAdded must be a time such as 2026-01-31T12:00:00Z")
		}
		t.TimeAdded = added.UTC().Format(time.RFC3339)
	}
	return nil
}

func (t taint) value() string {
	if t.Value == nil {
		return ""
	}
	return fmt.Sprint(t.Value)
}

func (t taint) matches(held jsontree.Tree) bool {
	return held["key"] == t.Key && (t.Effect == "" || held["effect"] == t.Effect)
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	ref := kube.Nodes.In("").Named(want.Name)
	if want.Replace && want.State == "absent" {
		s.Run.Warn("replace has no effect with state absent, which removes only the given taints.")
	}
	var before, after kube.Object
	read := func(ctx context.Context) (kube.Object, error) {
		found, err := kinds.NewFinder(s).Existing(ctx, kinds.Sought{APIVersion: "v1", Kind: "Node"}, want.Name)
		return found.Object, err
	}
	err := plan.Converge(ctx, s.Run, read, func(node kube.Object) (plan.Plan, error) {
		before, after = node, node
		taints, err := want.applyTo(taintsOf(node))
		if err != nil || reflect.DeepEqual(taints, taintsOf(node)) {
			return plan.Plan{}, err
		}
		change := jsontree.Tree{"spec": jsontree.Tree{"taints": nil}}
		if len(taints) > 0 {
			change["spec"] = jsontree.Tree{"taints": taints}
		}
		after = kube.ObjectOf(jsontree.Merge(node.Tree(), change))
		// The patch replaces the whole list, so it must not land on a list that someone else has changed.
		change["metadata"] = jsontree.Tree{"resourceVersion": node.ResourceVersion()}
		writer := kube.Writer{
			Client: s.Client, Ref: ref, Op: "patch", Before: node, Subject: want.Subject(), Noun: "the node",
			Keep: func(written kube.Object) { after = written },
			Shows: func(now kube.Object) bool {
				left, err := want.applyTo(taintsOf(now))
				return now.Exists() && err == nil && reflect.DeepEqual(left, taintsOf(now))
			},
		}
		return plan.Of(writer.Patch(kube.Patch{Type: kube.MergePatch, Body: change})), nil
	})
	if ansible.IsMissing(err) {
		err = s.Run.Predict("patch", want.Name, err)
	}
	if out.Refused = shown.RefusedBy(err); err != nil {
		return err
	}
	out.Result = shown.Hiding{}.Object(after)
	shown.SetDiff(s.Run, shown.Hiding{}.Diff(s.Run, before, after))
	return nil
}

// taintsOf gives a fresh copy, which is nil if there are none.
func taintsOf(node kube.Object) (taints []jsontree.Tree) {
	for _, held := range node.Get("spec.taints").Array() {
		taints = append(taints, kube.Object{Result: held}.Tree())
	}
	return taints
}

// applyTo gives the taints that the node should have. Those that stay keep their order.
func (o *options) applyTo(held []jsontree.Tree) (taints []jsontree.Tree, err error) {
	for _, one := range held {
		named := slices.ContainsFunc(o.Taints, func(t taint) bool { return t.matches(one) })
		switch replaced := o.State == "present" && o.Replace && !named && !keptByKubernetes(one); {
		case replaced && len(o.Taints) == 0:
			return nil, fmt.Errorf("taints is empty, so replace would remove all of the node's, such as %s; "+
				"to remove taints, name them with state absent", one["key"])
		case !replaced && (o.State == "present" || !named):
			taints = append(taints, maps.Clone(one))
		}
	}
	if o.State == "absent" {
		return taints, nil
	}
	for _, wanted := range o.Taints {
		if wanted.Effect != "" && !slices.ContainsFunc(taints, wanted.matches) {
			taints = append(taints, jsontree.Tree{"key": wanted.Key, "effect": wanted.Effect})
		}
	}
	for _, wanted := range o.Taints {
		matches := lists.Keep(taints, wanted.matches)
		if len(matches) == 0 {
			return nil, fmt.Errorf("the taint %s is new to the node, so it needs an effect: NoSchedule, PreferNoSchedule or NoExecute", wanted.Key)
		}
		for _, one := range matches {
			wanted.setIn(one)
		}
	}
	return taints, nil
}

func (t taint) setIn(held jsontree.Tree) {
	if held["value"] = t.value(); t.value() == "" {
		delete(held, "value")
	}
	if t.TimeAdded != "" {
		held["timeAdded"] = t.TimeAdded
	}
}

// keptByKubernetes reports a taint that mirrors the node's state. Without it pods would land on a node that cannot
// run them, until a controller put it back.
func keptByKubernetes(held jsontree.Tree) bool {
	key, _ := held["key"].(string)
	switch domain, name, _ := strings.Cut(key, "/"); domain {
	case "node.kubernetes.io":
		return slices.Contains([]string{
			"not-ready", "unreachable", "unschedulable", "network-unavailable", "memory-pressure", "disk-pressure", "pid-pressure",
		}, name)
	case "node.cloudprovider.kubernetes.io":
		return true
	}
	return false
}
