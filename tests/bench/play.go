package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"settle/tests/lab"
)

// floor is an action that does nothing.
var floor = Task{"floor", nil}

// step is the task as a playbook has it, with keywords such as loop.
func (task Task) step(keywords ...lab.Args) lab.Args {
	return lab.Args{task.Module: task.Args}.With(keywords...)
}

// play runs the sides in turn in one playbook: a round to warm up, and then the given number.
func play(t lab.T, tasks Tasks, rounds int, sides ...[]Task) []sample {
	var steps []lab.Args
	for range rounds + 1 {
		for _, side := range sides {
			for _, task := range side {
				steps = append(steps, task.step())
			}
		}
	}
	costs := timeSteps(t, tasks, steps...)
	took := make([]sample, len(sides))
	for round := range rounds + 1 {
		for i, side := range sides {
			var sum time.Duration
			for _, cost := range costs[:len(side)] {
				sum += cost
			}
			costs = costs[len(side):]
			if round > 0 {
				took[i] = append(took[i], sum)
			}
		}
	}
	return took
}

// timeSteps runs one playbook. A step costs the time from its start to the start of the next.
func timeSteps(t lab.T, tasks Tasks, steps ...lab.Args) []time.Duration {
	host := lab.Args{"ansible_connection": "local", "ansible_python_interpreter": tasks.python(t)}.With(tasks.Host)
	plugins, starts := filepath.Join(lab.Root(t), "tests", "bench", "plugins"), filepath.Join(t.TempDir(), "starts")
	output := lab.PeerAnsible(t).Play(t, lab.Playbook{
		Text:      lab.JSON(t, []lab.Args{{"hosts": "all", "gather_facts": false, "tasks": append(steps, floor.step())}}),
		Inventory: lab.JSON(t, lab.Args{"all": lab.Args{"hosts": lab.Args{"bench": host}}}),
		Env: []string{"ANSIBLE_ACTION_PLUGINS=" + filepath.Join(plugins, "action"), "ANSIBLE_CALLBACK_PLUGINS=" + filepath.Join(plugins, "callback"),
			"BENCH_TASK_STARTS=" + starts},
	})
	if !tasks.Changes && !strings.Contains(output, " changed=0 ") {
		t.Fatalf("a task changed something:\n%s", output)
	}
	var times []time.Duration
	for field := range strings.FieldsSeq(lab.ReadFile(t, starts)) {
		nanoseconds, err := strconv.ParseInt(field, 10, 64)
		lab.Must(t, err)
		times = append(times, time.Duration(nanoseconds))
	}
	costs := make([]time.Duration, len(steps))
	for i := range costs {
		costs[i] = times[i+1] - times[i]
	}
	return costs
}
