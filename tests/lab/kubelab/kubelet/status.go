package kubelet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/tests/lab"
)

func stamp(moment time.Time) metav1.Time { return metav1.NewTime(moment) }

// report writes the status if it has changed, and says whether the server has it.
// A strategic merge keeps the conditions that others own, such as readiness gates.
func (p *pod) report(stopped bool) bool {
	var inits, others []corev1.ContainerStatus
	for _, c := range p.containers {
		if c.init {
			inits = append(inits, c.status())
		} else {
			others = append(others, c.status())
		}
	}
	phase := p.phase(stopped)
	status := lab.Args{
		"phase": phase, "observedGeneration": p.object.Generation, "startTime": stamp(p.admitted), "hostIP": hostIP,
		"conditions": p.ownConditions(phase), "initContainerStatuses": inits, "containerStatuses": others,
	}
	if p.mounted {
		status["podIP"], status["podIPs"] = p.ip, []lab.Args{{"ip": p.ip}}
	}
	patch, _ := json.Marshal(lab.Args{"metadata": lab.Args{"uid": p.uid}, "status": status})
	if string(patch) == p.reported {
		return true
	}
	if _, err := p.client.Patch(p.ctx, p.ref.Sub("status"), kube.StrategicPatch, json.RawMessage(patch)); err != nil {
		return false
	}
	p.reported = string(patch)
	return true
}

func (p *pod) phase(stopped bool) corev1.PodPhase {
	var waiting, active, failed bool
	for _, c := range p.containers {
		ended := c.state.Terminated != nil && (stopped || !c.restarts())
		switch {
		case c.init && ended && c.state.Terminated.ExitCode != 0 && !c.sidecar():
			return corev1.PodFailed
		case c.init:
		case ended:
			failed = failed || c.state.Terminated.ExitCode != 0
		case c.run == nil:
			waiting = true
		default:
			active = true
		}
	}
	switch {
	case waiting && !stopped:
		return corev1.PodPending
	case active && !stopped:
		return corev1.PodRunning
	case failed || waiting || active:
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func (p *pod) incomplete() []string {
	return p.names(func(c *container) bool { return c.init && !c.initialized() })
}

func (p *pod) names(matches func(*container) bool) (names []string) {
	for _, c := range p.containers {
		if matches(c) {
			names = append(names, c.spec.Name)
		}
	}
	return names
}

// verdict is a condition, which holds if it has no reason.
type verdict struct{ reason, message string }

func (p *pod) ownConditions(phase corev1.PodPhase) []lab.Args {
	var initialized, containers verdict
	if names := p.incomplete(); len(names) > 0 {
		initialized = verdict{"ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %s", names)}
	}
	unready := p.names(func(c *container) bool { return (!c.init || c.sidecar()) && !c.ready })
	switch {
	case phase == corev1.PodSucceeded:
		containers.reason = "PodCompleted"
	case phase == corev1.PodFailed:
		containers.reason = "PodFailed"
	case len(unready) > 0:
		containers = verdict{"ContainersNotReady", fmt.Sprintf("containers with unready status: %s", unready)}
	}
	ready := containers
	if closed := p.closedGates(); ready.reason == "" && len(closed) > 0 {
		ready = verdict{"ReadinessGatesNotReady", strings.Join(closed, ", ")}
	}
	sandbox := p.mounted && phase != corev1.PodSucceeded && phase != corev1.PodFailed
	return []lab.Args{
		p.condition(corev1.PodReadyToStartContainers, sandbox, verdict{}),
		p.condition(corev1.PodInitialized, initialized.reason == "", initialized),
		p.condition(corev1.PodReady, ready.reason == "", ready),
		p.condition(corev1.ContainersReady, containers.reason == "", containers),
		p.condition(corev1.PodScheduled, true, verdict{}),
	}
}

func (p *pod) closedGates() (messages []string) {
	conditions := p.object.Status.Conditions
	for _, gate := range p.object.Spec.ReadinessGates {
		switch i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == gate.ConditionType }); {
		case i < 0:
			messages = append(messages, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		case conditions[i].Status != corev1.ConditionTrue:
			messages = append(messages, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %s`, gate.ConditionType, conditions[i].Status))
		}
	}
	return messages
}

type transition struct {
	holds bool
	at    time.Time
}

func (p *pod) condition(kind corev1.PodConditionType, holds bool, why verdict) lab.Args {
	if last, known := p.conditions[kind]; !known || last.holds != holds {
		p.conditions[kind] = transition{holds, time.Now()}
	}
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	return lab.Args{"type": kind, "status": status, "reason": why.reason, "message": why.message,
		"lastTransitionTime": stamp(p.conditions[kind].at), "observedGeneration": p.object.Generation}
}
