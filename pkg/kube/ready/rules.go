package ready

import (
	"context"
	"slices"
	"strings"

	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/kube/ready/why"
	"settle/pkg/wait"
)

// rule is all that is particular to a kind.
type rule struct {
	own judge.Rule
	// observed says that its controller always writes status.observedGeneration, so a status without one is stale.
	observed bool
	// pods says how it owns the pods that may explain it.
	pods why.Owner
	// await takes over when own is not enough, since readiness depends on other objects.
	await func(context.Context, *kube.Session, kinds.Found, Goal) (kube.Object, error)
}

// ruleOf is the table of kinds.
func ruleOf(kind kinds.Kind) rule {
	switch kind.Group + "/" + kind.Name {
	case "/Pod":
		return rule{own: judge.Pod, pods: why.Itself}
	case "/ReplicationController", "apps/ReplicaSet":
		return rule{own: judge.ReplicaSet, observed: true, pods: why.Directly}
	case "apps/Deployment":
		return rule{own: judge.Deployment, observed: true, pods: why.ThroughReplicaSets}
	case "apps/StatefulSet":
		return rule{own: judge.StatefulSet, observed: true, pods: why.Directly}
	case "apps/DaemonSet":
		return rule{own: judge.DaemonSet, observed: true, pods: why.Directly}
	case "batch/Job":
		return rule{own: judge.Job, pods: why.Directly}
	case "/PersistentVolumeClaim":
		return rule{own: judgeClaim, await: awaitClaim}
	case "cdi.kubevirt.io/DataVolume":
		return rule{own: judgeDataVolume, await: awaitDataVolume}
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return rule{own: judge.Definition}
	case "config.openshift.io/ClusterOperator":
		return rule{own: judge.ClusterOperator}
	case "ceph.rook.io/CephCluster":
		return rule{own: judge.CephCluster}
	case "kubevirt.io/VirtualMachine":
		return rule{own: judge.VirtualMachine}
	}
	return rule{}
}

// Met reports whether an object meets the goal as it is. Object asks that first, and also gives the warnings.
func Met(kind kinds.Kind, object kube.Object, goal Goal) bool {
	object = kind.Typed(object)
	return goal.judge(kind, judge.Seen{Object: object, First: object}).Status == wait.Ready
}

func (g Goal) judge(kind kinds.Kind, seen judge.Seen) wait.Verdict {
	switch {
	case !seen.Exists():
		return wait.NotYet("not_found", "it does not exist")
	case seen.Terminating() && !g.aboutDeletion() && !expiredJob(kind, seen):
		return wait.Never(causeDeleted, "it is being deleted")
	}
	return g.judgeState(kind, seen)
}

// judgeState does not mind that the object is being deleted.
func (g Goal) judgeState(kind kinds.Kind, seen judge.Seen) wait.Verdict {
	rule := ruleOf(kind)
	switch {
	case g.own != nil:
		rule.own = g.own
	case rule.own == nil:
		rule.own = judge.Standard
	}
	if !g.IsExplicit() {
		return rule.own(seen)
	}
	verdict, inStatus := g.unmet(seen.Object)
	if unobserved := judge.Unobserved(seen.Object); rule.observed && unobserved.Cause != "" && g.aboutStatus() {
		return unobserved
	}
	if !inStatus || g.aboutDeletion() {
		return verdict
	}
	switch own := rule.own(seen); {
	case own.Status == wait.Failed, own.Cause == judge.Overdue:
		return own
	case own.Cause == judge.Finished:
		return wait.Never(judge.Finished, "it has finished, and %s", verdict.Message)
	}
	return verdict
}

// expiredJob is for a Job whose ttlSecondsAfterFinished has it deleted as it ends. Its end is the news then.
func expiredJob(kind kinds.Kind, seen judge.Seen) bool {
	if kind.Group != "batch" || !seen.Get("spec.ttlSecondsAfterFinished").Exists() {
		return false
	}
	own := judge.Job(seen)
	return own.Status == wait.Failed || own.Cause == judge.Finished
}

// unmet is the first part of an explicit goal that does not hold, or wait.Done.
func (g Goal) unmet(object kube.Object) (verdict wait.Verdict, inStatus bool) {
	if g.Condition.Type != "" {
		if verdict := g.Condition.Judge(object); verdict.Status != wait.Ready {
			return verdict, true
		}
	}
	for _, field := range g.Fields {
		if verdict := field.Judge(object); verdict.Status != wait.Ready {
			return verdict, field.Path.InStatus()
		}
	}
	return wait.Done, false
}

func (g Goal) aboutStatus() bool {
	return g.Condition.Type != "" || slices.ContainsFunc(g.Fields, func(field judge.Field) bool { return field.Path.InStatus() })
}

// judgedNothing reports a custom object that passes only because it shows nothing to go by.
func (g Goal) judgedNothing(kind kinds.Kind, object kube.Object) bool {
	// Kubernetes' own groups have no dot, or are of the form NAME.k8s.io.
	name := strings.TrimSuffix(kind.Group, ".k8s.io")
	builtIn := !strings.Contains(name, ".") || name == "rbac.authorization" || name == "flowcontrol.apiserver"
	return !builtIn && !g.IsExplicit() && ruleOf(kind).own == nil && !judge.ShowsReadiness(object)
}
