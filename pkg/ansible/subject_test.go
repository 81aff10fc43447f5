package ansible_test

import (
	"context"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/tests/lab"
)

type namedOptions struct {
	Name string `option:"name"`
}

func (o *namedOptions) Subject() string { return o.Name }

func TestEveryWarningAndLogLineNamesItsObject(t *testing.T) {
	module := ansible.Define(ansible.Docs{Name: "named"}, func(ctx context.Context, run *ansible.Run, _ *namedOptions, _ *nothing) error {
		runlog.State(ctx, "Pending")
		run.Warn("It is slow.")
		run.Warn(`The VM "web1" is slow.`)
		run.Warn("The VM web10 is slow.")
		return nil
	})
	lab.Execute(t, module, lab.Args{"name": "VM web10"}).
		Expect(t, lab.Args{"warnings": []string{"VM web10: It is slow.", `VM web10: The VM "web1" is slow.`, "The VM web10 is slow."}})
	log := t.TempDir() + "/log"
	lab.Execute(t, module, lab.Args{"name": "web1", "log_file": log}).
		Expect(t, lab.Args{"warnings": []string{"web1: It is slow.", `The VM "web1" is slow.`, "web1: The VM web10 is slow."}})
	if text := lab.ReadFile(t, log); strings.Count(text, "\n") != 3 || strings.Count(text, " object=web1") != 3 {
		t.Error(text)
	}
}
