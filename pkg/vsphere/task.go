package vsphere

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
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

// Start sends a request that starts a task. It never sends it twice.
func (c *Client) Start(ctx context.Context, request any) (Ref, error) {
	task, err := write[Ref](ctx, c, vimMessage(request))
	return plain(task), err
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
	var sighting wait.Sighting
	sighting.Note(tasks[0].Value + " has started")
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
		sighting.Note(fmt.Sprintf("%s is %s, at %d%%", tasks[running].Value, infos[running].State, infos[running].Progress))
		runlog.StateInBrief(ctx, sighting.State, progressOf(infos[running]))
		if vm != nil {
			verdict = Question(seen[*vm])
		}
		return verdict != nil
	})
	if IsGone(err) {
		return infos, ErrTaskLost
	}
	if silent, ok := errors.AsType[*UnreachableError](err); ok {
		silent.Sighting = sighting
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

// NewTasks lists an entity's recent tasks, but for those that are known or that this client has followed.
// A task whose start got no reply is among them. It tries until ctx ends, and at a deadline once more.
func (c *Client) NewTasks(ctx context.Context, entity Ref, known []Ref) ([]Ref, error) {
	var recent types.ArrayOfManagedObjectReference
	list := func(ctx context.Context) error {
		return web.Retry(ctx, web.Transient, func() (err error) {
			recent, err = property[types.ArrayOfManagedObjectReference](ctx, c, entity, "recentTask")
			return err
		})
	}
	err := list(ctx)
	if clock.Expired(ctx) && web.Transient(err) {
		err = lookOnceMore(ctx, list)
	}
	if err != nil && !IsGone(err) && !errors.Is(err, errUnset) {
		return nil, err
	}
	old := slices.Concat(known, c.followed)
	var tasks []Ref
	for _, task := range recent.ManagedObjectReference {
		if !slices.ContainsFunc(old, func(ref Ref) bool { return ref.Value == task.Value }) {
			tasks = append(tasks, plain(task))
		}
	}
	return tasks, nil
}
