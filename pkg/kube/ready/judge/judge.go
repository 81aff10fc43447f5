// Package judge says whether an object is ready, or meets a condition or has a field's value. It makes no requests.
//
// A Ready verdict with a message is a success that the user should know more about.
package judge

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"settle/pkg/kube"
	"settle/pkg/wait"
)

// The causes that other packages tell apart.
const (
	// NotReady says no more than that. A diagnosis may find a better cause.
	NotReady = "not_ready"
	// Stale is a status that was written for an earlier spec.
	Stale = "stale_status"
	// Finished is the cause of a Ready verdict on an object whose status will not change again.
	Finished = "finished"
	// Overdue is a Deployment that has passed its progress deadline. The verdict is pending while it may yet recover.
	Overdue = "progress_deadline"
)

// Seen is an object with what a wait remembers of it.
type Seen struct {
	kube.Object
	// First is the version with which the wait began, and Waited is how long ago that was.
	First  kube.Object
	Waited time.Duration
}

// Rule is a kind's own test.
type Rule func(Seen) wait.Verdict

func doneBut(format string, args ...any) wait.Verdict {
	return wait.Verdict{Status: wait.Ready, Message: fmt.Sprintf(format, args...)}
}

func conditions(object kube.Object) []gjson.Result {
	return object.Get(`status.conditions.#(type!="")#`).Array()
}

// ConditionOf does not exist if the object has none of that type.
func ConditionOf(object kube.Object, conditionType string) gjson.Result {
	for _, condition := range conditions(object) {
		if condition.Get("type").Str == conditionType {
			return condition
		}
	}
	return gjson.Result{}
}

// statusOf also reads the boolean that some controllers write.
func statusOf(condition gjson.Result) string {
	switch value := condition.Get("status"); strings.ToLower(value.String()) {
	case "true":
		return "True"
	case "false":
		return "False"
	default:
		return value.String()
	}
}

func holds(condition gjson.Result) bool { return statusOf(condition) == "True" }

// Words gives the reason and the message of a condition, an event or a container's state.
func Words(reason, message string) string {
	if reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}

func wordsOf(condition gjson.Result) string {
	return cmp.Or(Words(condition.Get("reason").Str, condition.Get("message").Str), "no reason is given")
}

func describe(condition gjson.Result) string {
	return fmt.Sprintf("its condition %s is %s (%s)", condition.Get("type").Str, statusOf(condition), wordsOf(condition))
}

// behind reports an observedGeneration that is less than the object's. Some controllers write it as text, or write a hash.
func behind(object kube.Object, observed gjson.Result) bool {
	seen, isNumber := numberOf(observed.Value())
	if object.Terminating() {
		// A delete raises the generation, and leaves the spec as it is.
		seen++
	}
	return isNumber && seen < object.Get("metadata.generation").Float()
}

// observedGeneration is the spec that the status is about. In KubeVirt's VirtualMachine that field means something else:
// the spec that the guest was started with.
func observedGeneration(object kube.Object) gjson.Result {
	if object.Text("kind") == "VirtualMachine" && strings.HasPrefix(object.Text("apiVersion"), "kubevirt.io/") {
		return gjson.Result{}
	}
	return object.Get("status.observedGeneration")
}

// staleStatus is the zero Verdict unless the status says that it was written for an earlier generation.
func staleStatus(object kube.Object) wait.Verdict {
	if observed := observedGeneration(object); behind(object, observed) {
		return wait.NotYet(Stale, "its status is stale: its controller has seen generation %s, and it is at generation %s",
			observed, object.Get("metadata.generation"))
	}
	return wait.Verdict{}
}

// staleCondition believes a condition's own observedGeneration before the status's.
func staleCondition(object kube.Object, condition gjson.Result) wait.Verdict {
	observed := condition.Get("observedGeneration")
	if observed.Int() <= 0 {
		observed = observedGeneration(object)
	}
	if behind(object, observed) {
		return wait.NotYet(Stale, "its condition %s is stale: it was %s for generation %s, and the object is at generation %s",
			condition.Get("type").Str, statusOf(condition), observed, object.Get("metadata.generation"))
	}
	return wait.Verdict{}
}

// compute asks kstatus. It hands over only what that can read, since the status of a custom object may have any shape.
func compute(object kube.Object) *status.Result {
	tree := map[string]any{"apiVersion": object.Text("apiVersion"), "kind": object.Text("kind"), "spec": object.Part("spec").Tree()}
	var plain []any
	for _, condition := range conditions(object) {
		plain = append(plain, map[string]any{
			"type": condition.Get("type").String(), "status": statusOf(condition),
			"reason": condition.Get("reason").String(), "message": condition.Get("message").String(),
		})
	}
	// The callers have compared the generations.
	state := object.Part("status").Tree()
	state["conditions"], state["observedGeneration"] = plain, int64(1)
	tree["status"], tree["metadata"] = state, map[string]any{"generation": int64(1)}
	result, err := status.Compute(&unstructured.Unstructured{Object: tree})
	if err != nil {
		return &status.Result{Status: status.InProgressStatus, Message: err.Error()}
	}
	return result
}

// Standard is the rule of a kind that has none of its own: the generation, and the conditions Stalled, Reconciling and Ready.
func Standard(seen Seen) wait.Verdict {
	verdict := standard(seen.Object)
	for _, field := range []string{"spec.suspend", "spec.paused"} {
		if verdict.Status != wait.Ready && seen.Get(field).Type == gjson.True {
			return doneBut("it has %s: true, so the wait did not go on until it is ready", field)
		}
	}
	return verdict
}

func standard(object kube.Object) wait.Verdict {
	if !object.Get("status").IsObject() {
		return wait.Done
	}
	stalled, reconciling, ready := ConditionOf(object, "Stalled"), ConditionOf(object, "Reconciling"), ConditionOf(object, "Ready")
	if holds(stalled) {
		return cmp.Or(staleCondition(object, stalled), wait.Never("stalled", "its controller has given up (%s)", wordsOf(stalled)))
	}
	if stale := staleCondition(object, ready); ready.Exists() && stale.Cause != "" {
		return stale
	}
	switch result := compute(object); {
	case result.Status == status.FailedStatus:
		return wait.Never("stalled", "it is refused: %s", result.Message)
	case ready.Exists() && !holds(ready):
		return wait.NotYet(NotReady, "%s", describe(ready))
	case result.Status == status.CurrentStatus:
		return cmp.Or(staleStatus(object), wait.Done)
	case holds(reconciling):
		return wait.NotYet(NotReady, "%s", describe(reconciling))
	default:
		return wait.NotYet(NotReady, "it is not ready (%s)", result.Message)
	}
}

// ShowsReadiness reports whether Standard has anything to go by in a custom object.
func ShowsReadiness(object kube.Object) bool {
	return object.Get("status.observedGeneration").Exists() || ConditionOf(object, "Ready").Exists() ||
		ConditionOf(object, "Reconciling").Exists() || ConditionOf(object, "Stalled").Exists()
}
