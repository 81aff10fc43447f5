// Package k8sscale is the module k8s_scale.
package k8sscale

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/selector"
	"settle/pkg/kube/shown"
	"settle/pkg/optional"
)

// Module sets the number of replicas of workloads.
var Module = kube.Define(docs, manage)

type options struct {
	Replicas        int32                    `option:"replicas,required,exact" min:"0" doc:"How many replicas there are to be. For a Job, its parallelism."`
	CurrentReplicas *int32                   `option:"current_replicas,exact" min:"0" doc:"Scale only an object that is set to this many now. Any other is skipped, with a warning."`
	ResourceVersion string                   `option:"resource_version" doc:"Scale only an object that has this resourceVersion. Any other is skipped, with a warning."`
	APIVersion      string                   `option:"api_version" aliases:"api,version" default:"v1" doc:"The kind's API version, such as apps/v1. One without a group searches every group."`
	Kind            string                   `option:"kind" doc:"The kind of the objects."`
	Name            *string                  `option:"name" doc:"The object's name."`
	Namespace       *string                  `option:"namespace" doc:"The namespace. Left out, label_selectors searches all of them."`
	LabelSelectors  []string                 `option:"label_selectors" doc:"Selectors such as app=web or env in (a, b), which must all hold. With no name, each match is scaled. A named object that does not match is skipped, with a warning."`
	ContinueOnError bool                     `option:"continue_on_error" default:"false" doc:"With several objects, go on after one fails, list it in errors, and let the task succeed."`
	Wait            bool                     `option:"wait" default:"true" doc:"Wait until the replicas are ready, or with 0 until the pods have stopped. A Job is not waited for."`
	WaitTimeout     ansible.Defaulted[int64] `option:"wait_timeout" default:"20" min:"0" doc:"How many seconds to wait for each object. If it is left out, the pods of a workload at 0 get their grace period besides."`
	WaitSleep       int64                    `option:"wait_sleep" default:"5" min:"0" doc:"The most seconds between two looks, where the module cannot watch."`
	manifest.Source
	kube.Connection
}

type result struct {
	outcome
	Results []item    `json:"results,omitzero" returned:"with several objects" doc:"One entry for each object, in order, except those whose write failed."`
	Errors  []failure `json:"errors,omitzero" returned:"when continue_on_error has passed over a failure" doc:"One entry for each object that failed."`
	shown.Refused
}

type outcome struct {
	Result   shown.Object `json:"result,omitzero" returned:"at the top for one object, and otherwise in results" doc:"The object after the write, or after the wait. It is empty if nothing matches, or if a guard has kept the object from being scaled."`
	Duration *int         `json:"duration,omitempty" returned:"with wait" doc:"How many whole seconds the wait took."`
	Warning  string       `json:"warning,omitempty" returned:"when the object is skipped" doc:"Why it was skipped."`
}

type item struct {
	Changed bool `json:"changed" doc:"The object was scaled."`
	outcome
	Diff *jsontree.Change `json:"diff,omitempty" returned:"under --diff" doc:"Its replicas before and after."`
}

type failure struct {
	Error  string `json:"error" masked:"true" doc:"What failed, and why."`
	Failed bool   `json:"failed" doc:"Always true."`
}

// Subject is empty for a task with no name, whose warnings each name their own object.
func (o *options) Subject() string {
	if o.Name == nil {
		return ""
	}
	return strings.TrimSpace(o.Kind + " " + kube.Ref{Namespace: optional.ValueOr(o.Namespace, ""), Name: *o.Name}.String())
}

func (o *options) Validate() error {
	if _, err := selector.Labels(o.LabelSelectors); err != nil || len(o.LabelSelectors) == 0 {
		return err
	}
	if o.Name != nil && *o.Name == "" || o.Namespace != nil && *o.Namespace == "" {
		return errors.New("name or namespace is empty, so the task could scale more than is meant; give one, or leave it out")
	}
	return nil
}

func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if len(o.LabelSelectors) == 0 {
		return nil
	}
	return nulls.Refuse("scale more than is meant", "name", "namespace")
}

// job is one task.
type job struct {
	*kube.Session
	*options
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) (err error) {
	defer func() { out.Refused = shown.RefusedBy(err) }()
	j := job{s, want}
	targets, err := j.find(ctx)
	if err != nil {
		return err
	}
	if len(targets) > 1 {
		return j.scaleEach(ctx, targets, out)
	}
	if len(targets) == 0 {
		s.Run.Warn("Nothing matches, so nothing was scaled.")
		out.outcome = j.idle(kube.Object{})
		return nil
	}
	done, err := j.scale(ctx, targets[0])
	out.outcome = done.outcome
	if done.Diff != nil {
		shown.SetDiff(s.Run, *done.Diff)
	}
	return err
}

func (j job) scaleEach(ctx context.Context, targets []*target, out *result) error {
	out.Results = []item{}
	before, after := jsontree.Tree{}, jsontree.Tree{}
	for i, t := range targets {
		t.stale = i > 0 && j.Wait && !j.Run.CheckMode
		done, err := j.scale(ctx, t)
		if err == nil || done.Result != (shown.Object{}) {
			out.Results = append(out.Results, done)
		}
		if done.Diff != nil && !done.Diff.Empty() {
			before[t.Subject()], after[t.Subject()] = done.Diff.Before, done.Diff.After
			j.Run.SetDiff(before, after)
		}
		if err != nil && (!j.ContinueOnError || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			out.Errors = append(out.Errors, failure{err.Error(), true})
			j.Run.Warn("continue_on_error has passed over a failure: %v.", err)
		}
	}
	return nil
}

// idle is the outcome of an object that is not waited for.
func (j job) idle(object kube.Object) outcome {
	done := outcome{Result: shown.Hiding{}.Object(object)}
	if j.Wait {
		done.Duration = new(0)
	}
	return done
}

// scale writes to one object, and waits for it.
func (j job) scale(ctx context.Context, t *target) (done item, err error) {
	if ansible.IsMissing(t.fault) && j.Run.CheckMode {
		return item{Changed: true, outcome: j.idle(kube.Object{})}, j.Run.Predict("scale", t.Ref.String(), t.fault)
	}
	if t.fault != nil {
		return done, t.fault
	}
	if done.Changed, err = j.write(ctx, t); err != nil {
		return done, err
	}
	from := t.count()
	if j.Run.DiffMode {
		done.Diff = &jsontree.Change{}
		if done.Changed {
			done.Diff.Before, done.Diff.After = t.spec(from), t.spec(int64(j.Replicas))
		}
	}
	switch {
	case done.Changed && j.Run.CheckMode && t.Object.Get("spec."+t.field()).Exists():
		t.Object = kube.ObjectOf(jsontree.Merge(t.Object.Tree(), t.spec(int64(j.Replicas))))
	case done.Changed && !j.Run.CheckMode:
		if t.Object, err = j.read(ctx, t.Ref); err != nil {
			return done, ansible.Fail(ansible.OpLookup, fmt.Errorf("%s is scaled, but cannot be read again: %w", t.Subject(), err))
		}
	}
	done.outcome = j.idle(t.Object)
	if skipped := j.whySkipped(t); !done.Changed && skipped != "" {
		done.Warning = t.Subject() + " was skipped, since " + skipped + "."
		j.Run.Warn("%s", done.Warning)
		// A guard stops holding once the task has done its work, and a rerun must still wait for that.
		if from != int64(j.Replicas) || !j.selects(t.Object) {
			done.Result = shown.Hiding{}.Object(kube.Object{})
			return done, nil
		}
	}
	if j.Wait && !j.Run.CheckMode && !t.isJob() {
		started := time.Now()
		err = j.await(ctx, t, done.Changed)
		done.Result, done.Duration = shown.Hiding{}.Object(t.Object), new(int(time.Since(started).Seconds()))
	}
	return done, err
}
