package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"settle/tests/lab"
)

// play runs the sides in turn in one playbook: a round to warm up, and then the given number.
// A side costs the time from the start of its first task to the start of the next side's.
func play(t lab.T, tasks Tasks, rounds int, sides ...[]Task) []sample {
	var steps []lab.Args
	for range rounds + 1 {
		for _, side := range sides {
			for _, task := range side {
				steps = append(steps, lab.Args{task.Module: task.Args})
			}
		}
	}
	steps = append(steps, lab.Args{"floor": nil})
	host := lab.Args{"ansible_connection": "local", "ansible_python_interpreter": tasks.python(t)}.With(tasks.Host)
	plugins, starts := filepath.Join(lab.Root(t), "tests", "bench", "plugins"), filepath.Join(t.TempDir(), "starts")
	output := lab.PeerAnsible(t).Play(t, lab.Playbook{
		Text:      lab.JSON(t, []lab.Args{{"hosts": "all", "gather_facts": false, "tasks": steps}}),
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
	took := make([]sample, len(sides))
	for round := range rounds + 1 {
		for i, side := range sides {
			if round > 0 {
				took[i] = append(took[i], times[len(side)]-times[0])
			}
			times = times[len(side):]
		}
	}
	return took
}
