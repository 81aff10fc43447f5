// Package ready waits until Kubernetes objects of any kind are ready or gone, and says why one is not.
//
// Package judge has the pure tests, and package why the diagnosis. The table in rules.go gives each kind its own.
package ready

import (
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube/ready/judge"
)

// Options are those of a module that can wait.
type Options struct {
	Wait          ansible.Defaulted[bool] `option:"wait" default:"false" doc:"Wait until each object is ready, or is gone if the task deletes it. wait_condition and wait_for imply it. The notes say what ready means for each kind."`
	WaitSleep     int64                   `option:"wait_sleep" default:"5" min:"0" doc:"The seconds between two reads, if the user may not list and watch the object. It is also the longest pause while a kind is awaited."`
	WaitTimeout   int64                   `option:"wait_timeout" default:"120" min:"0" doc:"The seconds to wait for each object. With 0 the module looks once."`
	WaitCondition judge.Condition         `option:"wait_condition" doc:"A condition to wait for, in place of the kind's own test. One from an earlier generation of the object does not count."`
	WaitFor       []judge.Field           `option:"wait_for,or_one" doc:"A field to wait for, or a list of fields that must all hold, in place of the kind's own test. With wait_condition, both must hold."`
}

// Goal is what a wait is for. Without a Condition or Fields, that is the kind's own test.
type Goal struct {
	// Limit is for each object. Interval is the pause between two reads where a watch is refused.
	Limit, Interval time.Duration
	// Condition is none if it has no Type.
	Condition judge.Condition
	Fields    []judge.Field

	// own takes the place of the kind's rule, for a user who may not read all that its wait needs.
	own judge.Rule
}

// Goal also reports whether the task asks for a wait. It does not look at check mode.
func (o Options) Goal(run *ansible.Run) (goal Goal, waits bool) {
	goal = Goal{Limit: clock.Seconds(o.WaitTimeout), Interval: clock.Seconds(o.WaitSleep), Condition: o.WaitCondition, Fields: o.WaitFor}
	if c := o.WaitCondition; c.Type == "" && (c.Reason != "" || c.Status.Given) {
		run.Warn("wait_condition has no type, so it has no effect.")
	}
	if o.Wait.Given && !o.Wait.Value && goal.IsExplicit() {
		run.Warn("The task has wait: false, so wait_condition and wait_for have no effect.")
	}
	return goal, o.Wait.Value || !o.Wait.Given && goal.IsExplicit()
}

// IsExplicit reports whether a condition or a field takes the place of the kind's own test.
func (g Goal) IsExplicit() bool { return g.Condition.Type != "" || len(g.Fields) > 0 }

// aboutDeletion reports a goal that an object which is being deleted may meet.
func (g Goal) aboutDeletion() bool {
	return g.Condition.AboutDeletion() || slices.ContainsFunc(g.Fields, judge.Field.AboutDeletion)
}

// pause keeps wait_sleep: 0 from flooding the server.
func (g Goal) pause() time.Duration { return max(g.Interval, 100*time.Millisecond) }
