package judge

import (
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// Held is the cause of a deletion that a finalizer holds up.
const Held = "finalizer_blocks_delete"

// Finalizers lists those of an object's metadata.
func Finalizers(object kube.Object) []string {
	return lists.Map(object.Get("metadata.finalizers").Array(), gjson.Result.String)
}

// Gone is Ready for the zero Object, and otherwise says what holds the object.
func Gone(object kube.Object) wait.Verdict {
	finalizers := Finalizers(object)
	var remains []string
	for _, condition := range conditions(object) {
		if holds(condition) && strings.HasPrefix(condition.Get("type").Str, "Namespace") {
			remains = append(remains, condition.Get("message").Str)
		}
	}
	switch {
	case !object.Exists():
		return wait.Done
	case len(remains) > 0:
		return wait.NotYet("namespace_not_empty", "it is not empty yet (%s)", strings.Join(remains, "; "))
	case len(finalizers) == 1:
		return wait.NotYet(Held, "it is held by the finalizer %s", finalizers[0])
	case len(finalizers) > 1:
		return wait.NotYet(Held, "it is held by the finalizers %s", phrase.List(finalizers))
	case object.Text("kind") == "Namespace":
		return wait.NotYet(Held, "it is held by the finalizers %s of its spec, until the namespace controller has emptied it",
			object.Get("spec.finalizers").Raw)
	case object.Text("kind") == "Pod" && object.Terminating():
		return wait.NotYet("terminating", "the kubelet of the node %s has not said that its containers have stopped; their grace period is %d s",
			object.Text("spec.nodeName"), object.Get("metadata.deletionGracePeriodSeconds").Int())
	}
	return wait.NotYet("terminating", "it still exists")
}
