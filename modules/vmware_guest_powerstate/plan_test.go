package vmwareguestpowerstate

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
	"settle/tests/lab/vspherelab/plantest"
)

func movedOrCopied() *question {
	asked := &question{Text: "Moved or copied?", Message: []types.VirtualMachineMessage{{Id: "msg.uuid.altered"}}}
	asked.Choice.ChoiceInfo = []types.BaseElementDescription{
		&types.ElementDescription{Key: "1", Description: types.Description{Label: "button.uuid.movedTheVM", Summary: "I Moved It"}},
		&types.ElementDescription{Key: "2", Description: types.Description{Label: "button.uuid.copiedTheVM", Summary: "I Copied It"}},
	}
	return asked
}

func expectLast(t *testing.T, set change.Set, start string) {
	t.Helper()
	lines := append([]string{"nothing"}, plantest.Lines(set)...)
	if !strings.HasPrefix(lines[len(lines)-1], start) {
		t.Errorf("got %q, want it to end with %q", lines, start)
	}
}

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		want     options
		template bool
		asked    *question
		last     string
	}{
		"powering on":               {want: options{State: power.StateOn}, last: "send PowerOnVM_Task"},
		"a template is off":         {want: options{State: power.StateOff}, template: true, last: "nothing"},
		"a template is not started": {want: options{State: power.StateOn}, template: true, last: "refuse: /DC/vm/web is a template"},
		"a question stops a write":  {want: options{State: power.StateOn}, asked: movedOrCopied(), last: "refuse: the VM is waiting"},
		"a question and no write":   {want: options{State: power.StateOff}, asked: movedOrCopied(), last: "warn: Its power is as wanted"},
		"answers that do not fit":   {want: options{State: power.StateOff, Answer: []answer{{"a", "b"}}}, asked: movedOrCopied(), last: "refuse: "},
	} {
		t.Run(name, func(t *testing.T) {
			target := plantest.Target(types.VirtualMachineConfigInfo{Template: c.template}, change.Off)
			target.VM.Runtime.Question = c.asked
			expectLast(t, planPower(&c.want, target), c.last)
		})
	}
}

func TestChoose(t *testing.T) {
	for name, c := range map[string]struct {
		given answer
		key   string
	}{
		"by label":         {answer{"msg.uuid.altered", "button.uuid.copiedTheVM"}, "2"},
		"by key":           {answer{"msg.uuid.altered", "1"}, "1"},
		"by text":          {answer{" msg.uuid.altered", "i copied it"}, "2"},
		"another question": {answer{"msg.cdromdisconnect.locked", "1"}, ""},
		"no such choice":   {answer{"msg.uuid.altered", ""}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if _, key, fits := choose([]answer{c.given}, movedOrCopied()); key != c.key || fits != (c.key != "") {
				t.Errorf("got %q and %v", key, fits)
			}
		})
	}
}

func TestParseMoment(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for text, want := range map[string]string{
		"09/01/2035 10:18":          "2035-01-09T09:18:00Z",
		" 9/7/2035  3:05 ":          "2035-07-09T01:05:00Z",
		"2035-03-14T02:30:00-05:00": "2035-03-14T07:30:00Z",
		"2035-03-14 02:30:00+00:00": "2035-03-14T02:30:00Z",
		"25/03/2035 02:30":          "is a time that the clocks skip",
		"01/13/2035 10:18":          "must be dd/mm/yyyy",
		"2035-03-14T02:30:00":       "must be dd/mm/yyyy",
		"":                          "must be dd/mm/yyyy",
	} {
		at, err := parseMoment(text, berlin)
		got := inUTC(at)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestPlanSchedule(t *testing.T) {
	at := time.Date(2035, 3, 14, 2, 30, 0, 0, time.UTC)
	existing := func(scheduler types.BaseTaskScheduler, method string) []types.ScheduledTaskInfo {
		return []types.ScheduledTaskInfo{{ScheduledTaskSpec: types.ScheduledTaskSpec{Enabled: true, Scheduler: scheduler, Action: &types.MethodAction{Name: method}}}}
	}
	once, before, after := &types.OnceTaskScheduler{RunAt: &at}, at.Add(-time.Hour), at.Add(time.Hour)
	for name, c := range map[string]struct {
		seen schedule
		last string
	}{
		"a new task":                {schedule{now: before}, "send CreateScheduledTask"},
		"a time that has passed":    {schedule{now: after}, "refuse: scheduled_at"},
		"a task that has run":       {schedule{now: after, existing: existing(once, "PowerOffVM_Task")}, "nothing"},
		"another time":              {schedule{now: before, existing: existing(&types.OnceTaskScheduler{RunAt: &after}, "PowerOffVM_Task")}, "send ReconfigureScheduledTask"},
		"a task that repeats":       {schedule{now: before, existing: existing(&types.DailyTaskScheduler{}, "PowerOffVM_Task")}, "refuse: schedule_task_name"},
		"a task that is a snapshot": {schedule{now: before, existing: existing(once, "CreateSnapshot_Task")}, "refuse: schedule_task_name"},
	} {
		t.Run(name, func(t *testing.T) {
			want := &options{State: power.StateOff, ScheduledAt: &moment{at}, ScheduleEnabled: ansible.Defaulted[bool]{Value: true}}
			expectLast(t, planSchedule(want, c.seen, plantest.Target(types.VirtualMachineConfigInfo{}, change.On)), c.last)
		})
	}
}
