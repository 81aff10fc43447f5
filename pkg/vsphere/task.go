package vsphere

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// QuestionPath is the property that holds what a VM is asking.
const QuestionPath = "runtime.question"

// ErrTaskLost means that the server no longer knows a task, as after its restart.
var ErrTaskLost = errors.New("vSphere no longer knows the task")

// QuestionError is a VM that stands still until someone answers.
type QuestionError struct {
	Text    string
	Choices []string
}

func (e *QuestionError) Error() string {
	return fmt.Sprintf("the VM is waiting for an answer (%s) to the question: %s", strings.Join(e.Choices, ", "), e.Text)
}

// Question returns the question in a VM's watched properties, or nil.
func Question(watched map[string]any) error {
	question, pending := watched[QuestionPath].(types.VirtualMachineQuestionInfo)
	if !pending {
		return nil
	}
	asked := &QuestionError{Text: strings.TrimRight(strings.Join(strings.Fields(question.Text), " "), ".")}
	for _, choice := range question.Choice.ChoiceInfo {
		asked.Choices = append(asked.Choices, choice.GetElementDescription().Label)
	}
	return asked
}

// Task is one attempt to start a task.
type Task struct {
	// Ref is unset if the reply was lost.
	Ref Ref
	// operation is the id that vCenter logs, and shows as the task's activationId.
	operation string
}

// Start sends a request that starts a task. It never sends it twice.
func (c *Client) Start(ctx context.Context, request any) (Task, error) {
	m := vimMessage(request)
	m.header.ID = "settle-" + rand.Text()[:12]
	ref, err := write[Ref](ctx, c, m)
	return Task{plain(ref), m.header.ID}, err
}

// Follow waits until the tasks have ended, and returns the last that it saw of each, on an error too.
// If vm is given, a question of that VM ends the wait.
func (c *Client) Follow(ctx context.Context, vm *Ref, tasks ...Ref) ([]types.TaskInfo, error) {
	c.followed = append(c.followed, tasks...)
	var targets []Target
	for _, task := range tasks {
		targets = append(targets, Target{task, []string{"info"}})
	}
	if vm != nil {
		targets = append(targets, Target{*vm, []string{QuestionPath}})
	}
	infos := make([]types.TaskInfo, len(tasks))
	var verdict error
	err := c.Watch(ctx, Fixed(targets...), func(seen Seen) bool {
		for i, task := range tasks {
			info, known := seen[task]["info"].(types.TaskInfo)
			if known {
				infos[i] = info
			} else if !Ended(infos[i]) {
				verdict = ErrTaskLost
				return true
			}
		}
		running := slices.IndexFunc(infos, func(info types.TaskInfo) bool { return !Ended(info) })
		if running < 0 {
			return true
		}
		runlog.State(ctx, fmt.Sprintf("%s is %s, at %d%%", tasks[running].Value, infos[running].State, infos[running].Progress))
		if vm != nil {
			verdict = Question(seen[*vm])
		}
		return verdict != nil
	})
	if IsGone(err) {
		return infos, ErrTaskLost
	}
	return infos, errors.Join(err, verdict)
}

// Ended reports whether a task has succeeded or failed.
func Ended(info types.TaskInfo) bool {
	return info.State == types.TaskInfoStateSuccess || info.State == types.TaskInfoStateError
}

// TaskError is a failed task's fault, or nil.
func (c *Client) TaskError(info types.TaskInfo) error {
	switch {
	case info.State != types.TaskInfoStateError:
		return nil
	case info.Error == nil:
		return c.fault("the task failed", nil)
	}
	return c.fault(info.Error.LocalizedMessage, info.Error.Fault)
}

// Trace looks for a task whose start got no reply, among those of the entity that are newer than known.
// If the server shows which task is ours, it returns that alone, and certain is true.
func (c *Client) Trace(ctx context.Context, task Task, entity Ref, known []Ref) (candidates []Ref, certain bool, err error) {
	filter := types.PropertyFilterSpec{
		ObjectSet: []types.ObjectSpec{{Obj: entity, Skip: new(true), SelectSet: []types.BaseSelectionSpec{hop("tasks", "ManagedEntity", "recentTask")}}},
		PropSet:   []types.PropertySpec{properties("Task", "info")},
	}
	old := slices.Concat(known, c.followed)
	visit := func(object types.ObjectContent) error {
		if certain || len(object.PropSet) == 0 || slices.ContainsFunc(old, func(ref Ref) bool { return ref.Value == object.Obj.Value }) {
			return nil
		}
		old = append(old, object.Obj)
		info, _ := object.PropSet[0].Val.(types.TaskInfo)
		if certain = strings.Contains(info.ActivationId, task.operation); certain {
			candidates = nil
		}
		candidates = append(candidates, plain(object.Obj))
		return nil
	}
	err = wait.Retry(ctx, transient, func() error { return c.retrieve(ctx, visit, filter) })
	if IsGone(err) {
		return nil, false, nil
	}
	return candidates, certain, err
}
