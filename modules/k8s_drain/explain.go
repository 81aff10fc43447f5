package k8sdrain

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
	"settle/pkg/wait"
	"settle/pkg/web"
)

const (
	causeSeveralBudgets = "several_budgets"
	causeFailed         = "request_failed"
	causeBrokenBudget   = "budget_broken"
	causeBudget         = "budget_blocks_eviction"
	causeRefused        = "eviction_refused"
	causeUntried        = "eviction_pending"
	causeNodeDown       = "node_not_ready"
	causeFinalizer      = "finalizer_blocks_delete"
	causeTerminating    = "pod_terminating"
)

var disruptionBudgets = kube.Resource{API: "apis/policy/v1", Plural: "poddisruptionbudgets"}

// stay is why one pod is still on the node.
type stay struct {
	Pod     string   `json:"pod"`
	Cause   string   `json:"cause"`
	Reason  string   `json:"reason"`
	Budgets []string `json:"budgets,omitempty"`

	pod pod
	// final says that waiting cannot help.
	final bool
}

func (s stay) String() string { return s.Pod + " " + s.Reason }

func describe(stays []stay) string { return phrase.Abridge(lists.Map(stays, stay.String), "; ", 10) }

func byWeight(a, b stay) int {
	order := []string{
		causeSeveralBudgets, causeFailed, causeBrokenBudget, causeBudget, causeRefused, causeUntried,
		causeNodeDown, causeFinalizer, causeTerminating,
	}
	return cmp.Compare(slices.Index(order, a.Cause), slices.Index(order, b.Cause))
}

var namedBudget = pattern.Lazy(`The disruption budget (\S+) (.*[^.])`)

// budgetIn names the budget that has refused an eviction, or is "".
func budgetIn(err error) string {
	name, _ := budgetWords(err)
	return name
}

func budgetWords(err error) (name, state string) {
	if web.Status(err) == http.StatusTooManyRequests {
		if found := namedBudget().FindStringSubmatch(err.Error()); found != nil {
			return found[1], found[2]
		}
	}
	return "", ""
}

// hasSeveralBudgets reports the API server's refusal of such a pod, which it sends as a 500.
func hasSeveralBudgets(err error) bool {
	return web.Status(err) == http.StatusInternalServerError && strings.Contains(err.Error(), "more than one PodDisruptionBudget")
}

// heldBy says why no request has removed a pod.
func heldBy(p pod, tried progress) stay {
	s := stay{Pod: p.String(), pod: p, final: tried.failure != nil}
	switch budget, state := budgetWords(tried.refusal); {
	case hasSeveralBudgets(tried.failure):
		s.Cause, s.Reason = causeSeveralBudgets, "is under several disruption budgets, and Kubernetes evicts no such pod"
	case s.final:
		s.Cause, s.Reason = causeFailed, "cannot be removed: "+tried.failure.Error()
	case budget != "":
		s.Cause, s.Budgets = causeBudget, []string{budget}
		s.Reason = fmt.Sprintf("is held by the disruption budget %s, which %s", budget, state)
	case tried.refusal != nil:
		s.Cause, s.Reason = causeRefused, "was refused: "+tried.refusal.Error()
	default:
		s.Cause, s.Reason = causeUntried, "has no answer to its removal yet"
	}
	return s
}

func stillTerminating(p pod) stay {
	s := stay{Pod: p.String(), pod: p, Cause: causeTerminating, Reason: "is still terminating"}
	// The kubelet sets the period to 0 once the containers have stopped. Until then, finalizers are not what holds the pod.
	switch grace := p.DeletionGracePeriodSeconds; {
	case grace != nil && *grace > 0:
		s.Reason += fmt.Sprintf(", with a grace period of %d s", *grace)
		if len(p.Finalizers) > 0 {
			s.Reason += " and the finalizers " + phrase.List(p.Finalizers)
		}
	case grace != nil && len(p.Finalizers) > 0:
		s.Cause, s.Reason = causeFinalizer, s.Reason+", held by the finalizers "+phrase.List(p.Finalizers)
	}
	return s
}

func (r *removal) explain(look context.Context, end wait.Ending) error {
	r.settle(look)
	stays := r.staying()
	cause, err := end.Blame("api_unreachable", r.loop.Sighting)
	evidence := struct {
		*wait.Sighting
		Pods []stay `json:"pods"`
	}{Pods: stays}
	op := ansible.OpWait
	switch {
	case end.Lost():
		evidence.Sighting = &r.loop.Sighting
	case end.Err == nil && len(stays) > 0:
		r.addEvidence(look, stays)
		slices.SortStableFunc(stays, byWeight)
		when := fmt.Sprintf(" after %.0f s", r.want.Delete.limit().Seconds())
		if stays[0].final {
			op, when = r.want.Delete.op(), ""
		}
		cause = stays[0].Cause
		err = fmt.Errorf("the node %s still has %s%s: %s", r.want.Name, countPods(len(stays)), when, describe(stays))
	}
	return ansible.Fail(op, ansible.Diagnose(fmt.Errorf("%w. The node stays cordoned", err), cause, evidence))
}

// addEvidence reads the budgets and the node. A user who may not still gets the API server's own words.
func (r *removal) addEvidence(look context.Context, stays []stay) {
	node, _ := r.Get(look, r.want.node())
	ready := node.Text(`status.conditions.#(type=="Ready").status`)
	budgets := map[string][]*policyv1.PodDisruptionBudget{}
	for i := range stays {
		s := &stays[i]
		switch namespace := s.pod.Namespace; s.Cause {
		case causeBudget, causeSeveralBudgets:
			if _, read := budgets[namespace]; !read {
				query := kube.Query{Ref: disruptionBudgets.In(namespace)}
				budgets[namespace], _, _ = kube.List(look, r.Client, query, kube.Decode[policyv1.PodDisruptionBudget])
			}
			s.addBudgets(budgets[namespace])
		case causeTerminating:
			if ready != "" && ready != "True" {
				s.Cause = causeNodeDown
				s.Reason += ", and the node is not ready, so no kubelet confirms that it has stopped"
			}
		}
	}
}

func (s *stay) addBudgets(budgets []*policyv1.PodDisruptionBudget) {
	budgets = lists.Keep(budgets, func(budget *policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		return err == nil && selector.Matches(labels.Set(s.pod.Labels))
	})
	if s.Cause == causeSeveralBudgets && len(budgets) > 1 {
		s.Budgets = lists.Map(budgets, (*policyv1.PodDisruptionBudget).GetName)
		s.Reason = fmt.Sprintf("is under several disruption budgets (%s), and Kubernetes evicts no such pod", phrase.List(s.Budgets))
	}
	if s.Cause != causeBudget || len(budgets) != 1 {
		return
	}
	status := budgets[0].Status
	allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	switch {
	case allowed != nil && allowed.Reason == policyv1.SyncFailedReason:
		s.Cause = causeBrokenBudget
		s.Reason = fmt.Sprintf("is held by the disruption budget %s, which Kubernetes cannot work out: %s", budgets[0].Name, allowed.Message)
	case status.ObservedGeneration < budgets[0].Generation:
	case status.ExpectedPods == 0:
		s.Cause = causeBrokenBudget
		s.Reason = fmt.Sprintf("is held by the disruption budget %s, which expects no pods, "+
			"since maxUnavailable and percentages count only those of a controller with replicas", budgets[0].Name)
	case status.DesiredHealthy >= status.ExpectedPods:
		s.Reason += ", and allows no eviction even when all its pods are healthy"
	}
}
