// Package k8sjsonpatch is the module k8s_json_patch.
package k8sjsonpatch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ansible/mask"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/guarded"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// Module applies a JSON patch to one object.
var Module = kube.Define(docs, manage)

type options struct {
	APIVersion string `option:"api_version" aliases:"api,version" default:"v1" doc:"The kind's API version, such as apps/v1. One without a group searches every group."`
	Kind       string `option:"kind,required" doc:"The object's kind."`
	Name       string `option:"name,required" doc:"The object's name."`
	Namespace  string `option:"namespace" doc:"The object's namespace, if its kind has them."`
	Patch      any    `option:"patch,required" doc:"A list of operations, or JSON text with one. Each has op and path, and value or from if its op needs one."`
	ready.Options
	shown.Hiding
	kube.Connection

	operations patch
}

type result struct {
	Result   shown.Object `json:"result,omitzero" returned:"on success, and after a failed wait" doc:"The object after the patch, or after the wait. In check mode, as it would be."`
	Duration *int         `json:"duration,omitempty" returned:"after a wait" doc:"How many whole seconds the wait took."`
	shown.Refused
}

func (o *options) Subject() string {
	return o.Kind + " " + kube.Ref{Namespace: o.Namespace, Name: o.Name}.String()
}

func (o *options) Validate() (err error) {
	if o.Name == "" {
		return errors.New("name is empty")
	}
	o.operations, err = readPatch(o.Patch)
	return err
}

// Screen takes a Secret's values out of the invocation.
func (o *options) Screen(run *ansible.Run, invocation map[string]any) {
	values := o.values()
	shown.Learn(run, append(values, jsontree.Tree{"name": o.Name, "namespace": o.Namespace})...)
	screened := make([]any, len(values))
	for i, operation := range o.operations {
		// The runtime masks the invocation in place.
		operation = kube.ObjectOf(operation).Tree()
		if !reflect.DeepEqual(values[i], shown.Screen(values[i])) {
			operation["value"] = mask.Stars
		}
		screened[i] = operation
	}
	invocation["patch"] = screened
}

func (o *options) values() []jsontree.Tree {
	return lists.Map(o.operations, func(operation jsontree.Tree) jsontree.Tree { return asObject(o.Kind, operation) })
}

// job holds what the latest plan has read, and the object as that plan leaves it.
type job struct {
	*kube.Session
	*options
	finder *kinds.Finder
	found  kinds.Found
	after  kube.Object
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	goal, waits := want.Goal(s.Run)
	j := &job{Session: s, options: want, finder: kinds.NewFinder(s)}
	err := plan.Converge(ctx, s.Run, j.try, j.plan)
	if ansible.IsMissing(err) && s.Run.CheckMode {
		return s.Run.Predict("patch", kube.Ref{Namespace: want.Namespace, Name: want.Name}.String(), err)
	}
	if err != nil {
		out.Refused = shown.RefusedBy(err)
		return shown.Refusal(err, append(want.values(), j.found.Object.Tree())...)
	}
	shown.SetDiff(s.Run, want.Diff(s.Run, j.found.Object, j.after))
	if waits && !s.Run.CheckMode {
		started := time.Now()
		j.found.Object = j.after
		j.after, err = ready.Object(ctx, s, j.found, goal)
		out.Duration = new(int(time.Since(started).Seconds()))
	}
	out.Result = want.Object(j.after)
	return err
}

// try reads the object, and has the server try the patch on it.
func (j *job) try(ctx context.Context) (write guarded.Patch, err error) {
	if j.found, err = j.finder.Existing(ctx, kinds.Sought{APIVersion: j.APIVersion, Kind: j.Kind, Namespace: j.Namespace}, j.Name); err != nil {
		return write, err
	}
	if j.found.Kind.Name == "Secret" {
		shown.Learn(j.Run, j.found.Object.Tree())
	}
	write = guarded.Patch{
		Writer: kube.Writer{
			Client: j.Client, Ref: j.found.Ref, Op: "patch", Before: j.found.Object, Subject: j.found.Subject(), Noun: j.found.Subject(),
			Keep: func(written kube.Object) { j.after = written },
		},
		Operations: j.operations, After: j.found.Object,
		Read: func(ctx context.Context) (kube.Object, error) { return j.Get(ctx, j.found.Ref) },
	}
	if j.operations.writes("stringData") {
		write.Also = []string{"/data"}
	}
	if len(j.operations) == 0 {
		return write, nil
	}
	if write.After, err = write.DryRun(ctx); kube.RefusesDryRun(err) {
		if j.Run.CheckMode {
			j.Run.Warn("The server makes no dry run of this patch, so check mode has applied it to a copy: %v", err)
		}
		write.After, err = j.operations.applyTo(j.found.Object)
	}
	if err != nil {
		return write, ansible.Fail("patch", fmt.Errorf("cannot patch %s: %w", j.found.Subject(), j.explain(err)))
	}
	return write, nil
}

// explain names the operation that fails, since the server does not.
func (j *job) explain(refusal error) error {
	if web.Status(refusal) == http.StatusUnprocessableEntity {
		if _, err := j.operations.applyTo(j.found.Object); err != nil {
			return err
		}
	}
	return refusal
}

func (j *job) plan(write guarded.Patch) (plan.Plan, error) {
	if j.ignoresStatus(write.Before, write.After) {
		return plan.Plan{}, fmt.Errorf("the server would ignore the patch of the status of %s, which only its status subresource "+
			"can write; leave those operations out, or use kubectl patch --subresource=status", j.found.Subject())
	}
	if j.after = write.Before; !write.Changes() || !shown.Differs(write.Before, write.After) {
		return plan.Plan{}, nil
	}
	j.after = write.After
	return plan.Of(write.Write()), nil
}

func (j *job) ignoresStatus(before, tried kube.Object) bool {
	if !j.operations.writes("status") || before.Get("status").Raw != tried.Get("status").Raw {
		return false
	}
	patched, err := j.operations.applyTo(before)
	return err == nil && !reflect.DeepEqual(patched.Tree()["status"], before.Tree()["status"])
}
