package lab

import (
	"fmt"
	"strings"
	"sync"
)

var announce sync.Once

// Demonstrate shows a playbook twice: a run that must change something, and a rerun that must not.
// first holds more variables for the first run alone.
func Demonstrate(t T, playbook Playbook, first Args) {
	t.Helper()
	playbook.Show = true
	playbook.Env = append(playbook.Env, "ANSIBLE_CALLBACK_RESULT_FORMAT=yaml")
	// The output goes through a pipe, on which progress is off unless it is asked for.
	playbook.Vars = playbook.Vars.With(Args{"settle_progress": true})
	initial := playbook
	initial.Vars = playbook.Vars.With(first)
	announce.Do(func() { fmt.Println("\n== Building the collection, and installing it in a scratch folder") })
	Collections(t)
	fmt.Printf("\n== First run of %s\n", playbook.Path)
	if output := CurrentAnsible(t).Play(t, initial); !strings.Contains(output, "changed: [") {
		t.Fatalf("the first run changed nothing")
	}
	fmt.Println("== Second run, with nothing left to change")
	if output := CurrentAnsible(t).Play(t, playbook); strings.Contains(output, "changed: [") {
		t.Fatalf("the second run changed something")
	}
}
