// Package k8sdrain cordons, drains and uncordons a Kubernetes node.
package k8sdrain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/selector"
	"settle/pkg/lists"
	"settle/pkg/plan"
)

// Module is k8s_drain.
var Module = kube.Define(docs, manage)

type options struct {
	kube.Connection
	State        string        `option:"state" default:"drain" choices:"cordon,drain,uncordon" doc:"cordon keeps new pods off the node, and uncordon lets them on again. drain cordons the node and removes its pods."`
	Name         string        `option:"name,required" doc:"The node's name."`
	PodSelectors []string      `option:"pod_selectors" aliases:"label_selectors" doc:"Label selectors, such as app=web. A drain removes only the pods that match all of them. An empty or null value is refused, since it would select every pod."`
	Delete       deleteOptions `option:"delete_options" doc:"Which pods a drain may remove, how it removes them, and how long it waits. The other states remove no pod."`

	selector labels.Selector
}

type deleteOptions struct {
	Force            bool   `option:"force" default:"false" doc:"Also remove the pods that have no controller. Nothing makes those again."`
	IgnoreDaemonSets bool   `option:"ignore_daemonsets" default:"false" doc:"Leave the pods of DaemonSets on the node. Without this, such a pod refuses the drain."`
	DeleteEmptyDir   bool   `option:"delete_emptydir_data" default:"false" doc:"Also remove the pods that have an emptyDir volume, whose data is then lost."`
	DisableEviction  bool   `option:"disable_eviction" default:"false" doc:"Delete the pods instead of evicting them. No disruption budget then protects them."`
	GracePeriod      *int64 `option:"terminate_grace_period" min:"0" doc:"The seconds that each pod gets to stop. Left out, each has its own period. With 0 the API server drops the pod at once, while its containers may still run."`
	WaitTimeout      *int   `option:"wait_timeout" min:"0" doc:"The seconds in which all pods must be evicted and gone, or the task fails. 0 is no limit. Left out, the task waits 300 seconds for the evictions to be accepted, and does not wait for the pods to go."`
	WaitSleep        int    `option:"wait_sleep" default:"5" min:"0" doc:"The longest pause in seconds before a refused eviction is tried again. For a user who may not watch pods, it is also the pause between two lists of them."`
}

type result struct {
	Result  string   `json:"result,omitempty" returned:"on success" doc:"What the task did, in a sentence or two."`
	Removed []string `json:"removed_pods" doc:"The pods that this task evicted or deleted, as NAMESPACE/NAME, on failure too. In check mode, those that it would."`
	Ignored []string `json:"ignored_pods" doc:"The selected pods that a drain leaves on the node: mirror pods and those of DaemonSets."`
}

func (o *options) Subject() string { return o.Name }

func (o *options) drains() bool { return o.State == "drain" }

func (o *options) Validate() (err error) {
	if o.Name = strings.TrimSpace(o.Name); o.Name == "" {
		return errors.New("name is empty")
	}
	if err := o.node().Check(); err != nil || !o.drains() {
		return err
	}
	if o.PodSelectors != nil && len(o.PodSelectors) == 0 {
		return errors.New("pod_selectors is empty, so the task could remove every pod of the node; " +
			"give a selector, or leave it out with default(omit, true)")
	}
	if o.selector, err = selector.Labels(o.PodSelectors); err != nil {
		return fmt.Errorf("pod_selectors: %w", err)
	}
	return nil
}

func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if !o.drains() {
		return nil
	}
	return nulls.Refuse("remove every pod of the node", "pod_selectors")
}

func (o *options) node() kube.Ref { return kube.Nodes.In("").Named(o.Name) }

// job is one run of the module.
type job struct {
	*kube.Session
	want *options
	// node is as the latest read or write gave it, and switched says that this run has cordoned or uncordoned it.
	node     kube.Object
	switched bool
	// orphaned says by a DaemonSet's UID whether it is gone.
	orphaned map[string]bool
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	j := &job{Session: s, want: want, orphaned: map[string]bool{}}
	if want.drains() {
		return j.drain(ctx, out)
	}
	if err := j.setCordon(ctx, want.State == "cordon", nil); err != nil {
		return err
	}
	out.Result = j.describeCordon()
	return nil
}

func (j *job) drain(ctx context.Context, out *result) error {
	var found survey
	// A drain that lacks an option is refused before the cordon.
	look := func(ctx context.Context) (err error) {
		found, err = j.survey(ctx)
		return err
	}
	if err := j.setCordon(ctx, true, look); err != nil {
		return err
	}
	if j.switched && !j.Run.CheckMode {
		// Pods may have arrived until the cordon held.
		j.Run.Step(ansible.OpLookup)
		if err := look(ctx); errors.As(err, new(lackingOptions)) {
			return j.undoCordon(ctx, err)
		} else if err != nil {
			return fmt.Errorf("%w. The node stays cordoned", err)
		}
	}
	out.Ignored = slices.Sorted(slices.Values(namesOf(slices.Concat(found.mirrors, found.daemons))))
	found.warnOfIgnored(j.Run)
	removed, err := j.remove(ctx, found)
	out.Removed = namesOf(removed)
	j.report(removed)
	if err == nil {
		out.Result = j.describeCordon() + " " + j.describeRemoval(len(removed), len(found.leaving)-len(removed))
	}
	return err
}

// report shows the diff, and warns of what was lost with the removed pods.
func (j *job) report(removed []pod) {
	if len(removed) == 0 {
		return
	}
	rows := plan.Differences{{Option: "pods", Before: namesOf(removed), After: []string{}}}
	if j.switched {
		rows.Add("unschedulable", false, true)
	}
	j.Run.SetDiff(plan.Diff(rows...))
	warnOf(j.Run, "The drain removes pods that nothing makes again", lists.Keep(removed, pod.needsForce))
	warnOf(j.Run, "The drain removes pods with their emptyDir data", lists.Keep(removed, pod.losesData))
}

func (j *job) describeRemoval(removed, others int) string {
	verb := "Evicted"
	if j.want.Delete.DisableEviction {
		verb = "Deleted"
	}
	text := "No pod had to be removed."
	if removed > 0 {
		text = fmt.Sprintf("%s %s.", verb, countPods(removed))
	}
	if others > 0 {
		text += fmt.Sprintf(" Others had begun to remove %s.", countPods(others))
	}
	return text
}

func countPods(count int) string {
	if count == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", count)
}
