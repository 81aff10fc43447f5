package judge

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// Condition is the option wait_condition.
type Condition struct {
	Type   string                    `option:"type" doc:"The condition's type, such as Ready or Available. Without it, the kind's own test is used."`
	Status ansible.Defaulted[string] `option:"status" default:"True" choices:"True,False,Unknown" doc:"The status that the condition must have."`
	Reason string                    `option:"reason" doc:"The reason that the condition must have too."`
}

// Judge is Ready if the object has the condition, for its present generation.
func (c Condition) Judge(object kube.Object) wait.Verdict {
	found := ConditionOf(object, c.Type)
	if !found.Exists() {
		others := lists.Map(conditions(object), func(other gjson.Result) string { return other.Get("type").Str })
		text := "it has no condition " + phrase.Shorten(c.Type)
		if len(others) > 0 {
			text += ", only " + phrase.List(others)
		}
		return wait.NotYet("condition_unmet", "%s", text)
	}
	if stale := staleCondition(object, found); stale.Cause != "" {
		return stale
	}
	if statusOf(found) == c.Status.Value && (c.Reason == "" || c.Reason == found.Get("reason").Str) {
		return wait.Done
	}
	wanted := c.Status.Value
	if c.Reason != "" {
		wanted += fmt.Sprintf(" with the reason %s", phrase.Shorten(c.Reason))
	}
	return wait.NotYet("condition_unmet", "%s, and not %s", describe(found), wanted)
}

// AboutDeletion reports a condition that only an object which is being deleted gets.
func (c Condition) AboutDeletion() bool {
	return mentionsDeletion(c.Type+c.Reason) || strings.HasSuffix(c.Type, "Remaining") || c.Type == "DisruptionTarget"
}

func mentionsDeletion(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "delet") || strings.Contains(text, "terminating") || strings.Contains(text, "finalizers")
}
