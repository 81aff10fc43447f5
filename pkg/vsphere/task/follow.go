package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/optional"
	"settle/pkg/pattern"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

// evidence is the diagnosis of a task that was not seen to end.
type evidence struct {
	Task     string `json:"task"`
	State    any    `json:"state"`
	Progress int32  `json:"progress"`
	wait.Sighting
}

// Follow waits for tasks to end, well or badly. Its error has the cause and the diagnosis of the first that did not.
func (a *Attempt) Follow(ctx context.Context, tasks ...vsphere.Ref) error {
	ctx, cancel := a.withDeadline(ctx)
	defer cancel()
	a.Session.Followed = append(a.Session.Followed, tasks...)
	a.State, a.Infos = Running, make([]types.TaskInfo, len(tasks))
	follower := &follower{Attempt: a, tasks: tasks}
	err := Answering(ctx, a.Answer, func() error { return follower.watch(ctx) })
	if err == nil {
		a.State = Idle
		return nil
	}
	i := max(0, follower.firstRunning())
	found := evidence{Task: tasks[i].Value, State: optional.OrNil(string(a.Infos[i].State)), Progress: a.Infos[i].Progress}
	if a.Silent {
		found.Sighting = follower.last
	}
	return ansible.Diagnose(fmt.Errorf("the task %s was not seen to end: %w", found.Task, err), follower.cause, found)
}

func (a *Attempt) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if a.TimeoutSeconds == 0 {
		return ctx, func() {}
	}
	return clock.WithDeadline(ctx, clock.Seconds(a.TimeoutSeconds))
}

func (a *Attempt) timedOut() error {
	if a.TimeoutSeconds == 0 {
		return clock.ErrDeadline
	}
	return fmt.Errorf("task_timeout (%d s) passed; it is not cancelled", a.TimeoutSeconds)
}

// follower is one wait for tasks.
type follower struct {
	*Attempt
	tasks  []vsphere.Ref
	source vsphere.Watcher
	last   wait.Sighting
	// cause is why the wait has ended badly.
	cause string
}

func (f *follower) watch(ctx context.Context) error {
	var targets []vsphere.Target
	for _, task := range f.tasks {
		targets = append(targets, vsphere.Target{Ref: task, Paths: []string{"info"}})
	}
	if f.VM != nil {
		targets = append(targets, vsphere.Target{Ref: *f.VM, Paths: []string{QuestionPath}})
	}
	f.source = vsphere.Watcher{Session: f.Session, Targets: vsphere.Fixed(targets...)}
	f.last.Note(f.tasks[0].Value + " has started")
	return wait.Until(ctx, clock.Forever, &f.source, f.judge, f.explain)
}

func (f *follower) judge(ctx context.Context) wait.Verdict {
	for i, task := range f.tasks {
		if info, known := f.source.Seen[task]["info"].(types.TaskInfo); known {
			f.Infos[i] = info
		} else if !Ended(f.Infos[i]) {
			return wait.Verdict{Status: wait.Failed, Cause: Lost.Name}
		}
	}
	running := f.firstRunning()
	if running < 0 {
		return wait.Done
	}
	info := f.Infos[running]
	f.last.Note(fmt.Sprintf("%s is %s, at %d%%", f.tasks[running].Value, info.State, info.Progress))
	runlog.StateInBrief(ctx, f.last.State, progressOf(info))
	if f.VM != nil && Question(f.source.Seen[*f.VM]) != nil {
		return wait.Verdict{Status: wait.Failed, Cause: QuestionPending.Name}
	}
	return wait.Verdict{Cause: Timeout.Name}
}

func (f *follower) explain(_ context.Context, end wait.Ending) (err error) {
	f.cause, f.Silent = end.Verdict.Cause, end.Lost()
	switch {
	case f.cause == Lost.Name || vsphere.IsGone(end.Err):
		f.cause, f.State, err = Lost.Name, Forgotten, ErrLost
	case end.Err != nil:
		f.cause, err = end.Blame(Unreachable.Name, f.last)
	case f.cause == QuestionPending.Name:
		err = Question(f.source.Seen[*f.VM])
	default:
		err = f.timedOut()
	}
	return err
}

func (f *follower) firstRunning() int {
	return slices.IndexFunc(f.Infos, func(info types.TaskInfo) bool { return !Ended(info) })
}

var wordOfName = pattern.Lazy(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// progressOf words a running task for the console, as in "clone 45%".
func progressOf(info types.TaskInfo) string {
	// An id is such as VirtualMachine.powerOn.
	name := info.DescriptionId[strings.LastIndex(info.DescriptionId, ".")+1:]
	words := slices.DeleteFunc(wordOfName().FindAllString(name, -1), func(word string) bool { return strings.EqualFold(word, "vm") })
	action := cmp.Or(strings.ToLower(strings.Join(words, " ")), "the task")
	if info.State == types.TaskInfoStateQueued {
		return action + " is queued"
	}
	// Many tasks never give a percentage.
	if info.Progress == 0 {
		return action + " is running"
	}
	return fmt.Sprintf("%s %d%%", action, info.Progress)
}
