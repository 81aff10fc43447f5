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
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// killTime is how long past a pod's grace period its kubelet gets, to kill the containers and say so. A busy one takes over 5 seconds.
const killTime = 15 * time.Second

// await leaves the last version in t.Object. scaled says that this task has changed the count.
func (j job) await(ctx context.Context, t *target, scaled bool) (err error) {
	goal := ready.Goal{Limit: clock.Seconds(j.WaitTimeout.Value), Interval: clock.Seconds(j.WaitSleep)}
	ends := time.Now().Add(goal.Limit)
	if !isWorkload(t.Kind) && (t.present() > 0 || t.Object.Get("status.replicas").Exists()) {
		if err := j.awaitCount(ctx, t, goal); err != nil {
			return err
		}
	}
	if t.Object, err = ready.Object(ctx, j.Session, t.Found, j.until(ends)); err != nil || j.Replicas > 0 {
		return err
	}
	return j.awaitStop(ctx, t, scaled, ends)
}

func (j job) until(ends time.Time) ready.Goal {
	return ready.Goal{Limit: max(time.Until(ends), 0), Interval: clock.Seconds(j.WaitSleep)}
}

// awaitStop gives the pods of a workload at 0 their grace period, since a controller stops counting a pod as soon as it
// has asked it to stop. One that stays is its node's or a finalizer's matter and not the scale's, so it only warns.
func (j job) awaitStop(ctx context.Context, t *target, scaled bool, ends time.Time) error {
	pods, err := j.leavingPods(ctx, t)
	switch {
	case kube.IsForbidden(err) && scaled:
		j.Run.Warn("The pods of %s may still be stopping. To wait for them, the user needs to list pods.", t.Subject())
		return nil
	case kube.IsForbidden(err):
		return nil
	case err != nil:
		return ansible.Failf(ansible.OpWait, "cannot list the pods of %s: %w", t.Subject(), err)
	}
	for _, pod := range pods {
		goal := j.until(pod.Object.Get("metadata.deletionTimestamp").Time().Add(killTime))
		// The server's clock may be ahead of ours.
		goal.Limit = min(goal.Limit, clock.Seconds(pod.Object.Get("metadata.deletionGracePeriodSeconds").Int())+killTime)
		if j.WaitTimeout.Given {
			goal.Limit = min(goal.Limit, j.until(ends).Limit)
		}
		if _, err := ready.Gone(ctx, j.Session, pod, goal); err != nil {
			return j.warnOfStaying(ctx, t, err)
		}
	}
	return nil
}

// warnOfStaying passes over the failed wait for a pod, unless the run was stopped or the server is lost.
func (j job) warnOfStaying(ctx context.Context, t *target, failure error) error {
	pods, err := j.leavingPods(ctx, t)
	if err != nil {
		return fmt.Errorf("%s is set to 0, but %w", t.Subject(), failure)
	}
	if len(pods) > 0 {
		names := lists.Map(pods, func(pod kinds.Found) string { return pod.Ref.Name })
		j.Run.Warn("%s is set to 0, but pods of it may still run (%s). %v.", t.Subject(), phrase.List(names), failure)
	}
	return nil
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
func (j job) leavingPods(ctx context.Context, t *target) (pods []kinds.Found, err error) {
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
	return slices.DeleteFunc(pods, func(pod kinds.Found) bool { return !pod.Object.Exists() }), err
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
