package k8s

import (
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
)

type result struct {
	Result   any      `json:"result,omitempty" returned:"once the definitions are read" doc:"For one definition, the object. For a delete, the server's reply, an empty dictionary if there was nothing to delete, or a list of replies for label_selectors. For none or several, a dictionary whose key results has changed, method, result, duration, diff and error for each. On failure, results has those so far, beside the keys of the object whose wait failed."`
	Method   string   `json:"method,omitempty" returned:"for one definition that is not skipped" doc:"One of create, update, replace, apply and delete, whether or not it changed anything."`
	Duration *int     `json:"duration,omitempty" returned:"after a wait" doc:"How many whole seconds the wait took."`
	Error    *failure `json:"error,omitempty" returned:"when continue_on_error has passed over the only definition" doc:"Why it failed."`
	Reason   string   `json:"reason,omitempty" returned:"when the API server refuses" doc:"The HTTP status in words, such as Conflict or Unprocessable Entity."`
	Status   int      `json:"status,omitempty" returned:"when the API server refuses" doc:"The HTTP status, such as 422."`
	Msg      string   `json:"msg,omitempty"`
	// Diff is empty, for an object that --diff has found unchanged. The run's diff takes its place.
	Diff *struct{} `json:"diff,omitempty"`
}

type failure struct {
	Msg    string `json:"msg" doc:"What failed, and why."`
	Reason string `json:"reason,omitempty" returned:"when the API server refuses" doc:"The HTTP status in words."`
}

// outcome is one entry of result.results.
type outcome struct {
	Changed  bool             `json:"changed"`
	Method   string           `json:"method,omitempty"`
	Result   any              `json:"result"`
	Duration *int             `json:"duration,omitempty"`
	Diff     *jsontree.Change `json:"diff,omitempty"`
	Error    *failure         `json:"error,omitempty"`
	Msg      string           `json:"msg,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`

	// subject names the object of Diff.
	subject string
}

func (r *result) refusedBy(err error) {
	refused := shown.RefusedBy(err)
	r.Reason, r.Status = refused.Reason, refused.Status
}

// report gives one item's keys as the task's own, and those of several in a list. failed may be nil.
func (t *task) report(out *result, failed *item, err error) {
	out.refusedBy(err)
	outcomes := []outcome{}
	for _, it := range lists.Keep(t.items, func(it *item) bool { return it.begun }) {
		if it.Result == nil {
			it.Result = shown.Object{}
		}
		outcomes = append(outcomes, it.outcome)
	}
	if len(t.items) == 1 {
		only := t.items[0]
		out.Result, out.Method, out.Duration, out.Error, out.Msg = only.Result, only.Method, only.Duration, only.Error, only.Msg
		if only.Diff != nil {
			out.Diff = &struct{}{}
			shown.SetDiff(t.Run, *only.Diff)
		}
		return
	}
	all := map[string]any{}
	if failed != nil {
		out.Method, out.Duration = failed.Method, failed.Duration
		if object, single := failed.Result.(shown.Object); single {
			all = kube.ObjectOf(object).Tree()
		}
	}
	all["results"], out.Result = outcomes, all
	t.showDiffs(outcomes)
}

// showDiffs lets --diff print what several items change, each under its name.
func (t *task) showDiffs(outcomes []outcome) {
	before, after := jsontree.Tree{}, jsontree.Tree{}
	for _, each := range outcomes {
		if each.Diff != nil && !each.Diff.Empty() {
			before[each.subject], after[each.subject] = each.Diff.Before, each.Diff.After
		}
	}
	if len(before) > 0 {
		t.Run.SetDiff(before, after)
	}
}
