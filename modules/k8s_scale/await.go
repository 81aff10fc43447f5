package k8sscale

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// await leaves the last version in t.Object. from is the count before this task.
func (j job) await(ctx context.Context, t *target, from int64) (err error) {
	started := time.Now()
	goal := ready.Goal{Limit: clock.Seconds(j.WaitTimeout.Value), Interval: clock.Seconds(j.WaitSleep)}
	left := func(extra time.Duration) ready.Goal {
		return ready.Goal{Limit: max(goal.Limit-time.Since(started), 0) + extra, Interval: goal.Interval}
	}
	if !isWorkload(t.Kind) && (t.present() > 0 || t.Object.Get("status.replicas").Exists()) {
		if err := j.awaitCount(ctx, t, goal); err != nil {
			return err
		}
	}
	if t.Object, err = ready.Object(ctx, j.Session, t.Found, left(0)); err != nil {
		return err
	}
	shrunk := from > int64(j.Replicas)
	if !shrunk && j.Replicas > 0 {
		return nil
	}
	// A controller stops counting a pod as soon as it has asked it to stop.
	pods, err := j.leavingPods(ctx, t, shrunk)
	for _, pod := range pods {
		var grace time.Duration
		if !j.WaitTimeout.Given {
			grace = clock.Seconds(pod.Object.Get("metadata.deletionGracePeriodSeconds").Int())
		}
		switch _, err := ready.Gone(ctx, j.Session, pod, left(grace)); {
		case err == nil:
		case j.Replicas > 0 && ctx.Err() == nil:
			// The wanted pods are ready. Only a scale to 0 promises that nothing else runs.
			j.Run.Warn("%s is scaled, but %v.", t.Subject(), err)
			return nil
		default:
			return fmt.Errorf("%s is set to %d, but %w", t.Subject(), j.Replicas, err)
		}
	}
	return err
}

// present is how many replicas a custom kind's controller reports.
func (t *target) present() int64 { return t.scale.Get("status.replicas").Int() }

// awaitCount polls, since only the subresource knows where a custom kind has its count, and that cannot be watched.
func (j job) awaitCount(ctx context.Context, t *target, goal ready.Goal) error {
	const firstPause = 25 * time.Millisecond
	var sighting wait.Sighting
	poll := &wait.Poll{FirstPause: firstPause, Interval: min(max(goal.Interval, firstPause), time.Second), Curable: new(kube.Outage).Curable}
	poll.Look = func(ctx context.Context) (wait.Verdict, error) {
		now := *t
		if err := now.readAgain(ctx, j.readOnce); err != nil {
			return wait.Verdict{}, err
		}
		if now.Object.UID() != t.Object.UID() {
			return wait.Never("deleted", "someone deleted it during the wait"), nil
		}
		if *t = now; t.present() == int64(j.Replicas) {
			// The object was read before its subresource, and may not show that count yet.
			object, err := j.readOnce(ctx, t.Ref)
			if err != nil {
				return wait.Verdict{}, err
			}
			t.Object = object
			return wait.Done, nil
		}
		verdict := wait.NotYet("not_ready", "its controller reports %d replicas", t.present())
		sighting.Note(verdict.Message)
		runlog.State(ctx, t.Subject()+": "+verdict.Message)
		return verdict, nil
	}
	return wait.Until(ctx, goal.Limit, poll, poll.Verdict, func(_ context.Context, end wait.Ending) error {
		cause, err := end.Blame("api_unreachable", sighting)
		err = fmt.Errorf("%s did not reach %d replicas within %d s: %w", t.Subject(), j.Replicas, j.WaitTimeout.Value, err)
		return ansible.Fail(ansible.OpWait, ansible.Diagnose(err, cause, sighting))
	})
}

// leavingPods lists the object's pods that are being deleted.
func (j job) leavingPods(ctx context.Context, t *target, shrunk bool) (pods []kinds.Found, err error) {
	query := kube.Query{Ref: kube.Pods.In(t.Ref.Namespace), Labels: t.podSelector()}
	if query.Labels == "" || query.Namespace == "" {
		return nil, nil
	}
	kind := kinds.Kind{Resource: kube.Pods, Version: "v1", Name: "Pod", Namespaced: true}
	pods, _, err = kube.List(ctx, j.Client, query, func(pod kube.Object) kinds.Found {
		if !pod.Terminating() || !t.owns(pod) {
			return kinds.Found{}
		}
		return kinds.Found{Kind: kind, Ref: query.Named(pod.Name()), Object: kind.Typed(pod)}
	})
	switch {
	case kube.IsForbidden(err) && shrunk:
		j.Run.Warn("The surplus pods may still be stopping. To wait for them, the user needs to list pods.")
	case err != nil && !kube.IsForbidden(err):
		return nil, ansible.Failf(ansible.OpWait, "cannot list the pods of %s: %w", t.Subject(), err)
	}
	return slices.DeleteFunc(pods, func(pod kinds.Found) bool { return !pod.Object.Exists() }), nil
}

// podSelector is "" if the object does not say which pods are its own.
func (t *target) podSelector() string {
	written := t.Object.Part("spec.selector")
	switch {
	case !isWorkload(t.Kind):
		return t.scale.Text("status.selector")
	case t.Kind.Name == "ReplicationController":
		return kube.Decode[labels.Set](written).String()
	}
	parsed, err := metav1.LabelSelectorAsSelector(kube.Decode[metav1.LabelSelector](written))
	if err != nil {
		return ""
	}
	return parsed.String()
}

// owns tells the object's pods from others that its selector matches.
func (t *target) owns(pod kube.Object) bool {
	switch {
	case !isWorkload(t.Kind):
		return true
	case t.Kind.Name == "Deployment":
		return pod.ControlledBy("ReplicaSet") == t.Ref.Name+"-"+pod.Label("pod-template-hash").Str
	}
	return pod.ControlledBy(t.Kind.Name) == t.Ref.Name
}
