package ansible_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/tests/lab"
)

func TestTheResultComesBeforeTheTasksTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		lab.Execute(t, job(func(ctx context.Context, run *ansible.Run) error {
			run.Step(ansible.OpWait)
			<-ctx.Done()
			if run.Apply(ctx, succeeding("late")) == nil {
				t.Error("a write was made after the run was stopped")
			}
			return ansible.Diagnose(errors.New("still Pending"), "silent", lab.Args{"phase": "Pending"})
		}), lab.Args{"_settle_timeout": 60}).Failed(t, "wait", "time limit was reached: still Pending").
			Expect(t, lab.Args{"diagnosis": lab.Args{"cause": "task_timeout", "phase": "Pending"}, "changed": false})
		if took := time.Since(started); took != 58*time.Second {
			t.Errorf("it took %s", took)
		}
	})
}

func TestAWriteThatNeverReturnsIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		lab.Execute(t, job(func(ctx context.Context, run *ansible.Run) error {
			return run.Apply(ctx, ansible.Write{Op: "create", Do: func(context.Context) error { <-release; return nil }})
		}), lab.Args{"_settle_timeout": 10}).Failed(t, "create", "clean-up did not finish").
			Expect(t, lab.Args{"changed": true, "change_applied": false, "ops.0.outcome": "unknown"})
	})
}

func TestLogFile(t *testing.T) {
	path := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "earlier\n")
	module := job(func(ctx context.Context, run *ansible.Run) error {
		lab.Must(t, run.Apply(ctx, succeeding("create")))
		runlog.From(ctx).Debug("request")
		for _, state := range []string{"Pending", "Pending", "denied hunter2"} {
			runlog.State(ctx, state)
		}
		return clock.Sleep(ctx, 65*time.Second)
	})
	expect := func(counts map[string]int) {
		t.Helper()
		log := lab.ReadFile(t, path)
		for text, want := range counts {
			if got := strings.Count(log, text); got != want {
				t.Errorf("%q appears %d times, want %d:\n%s", text, got, want, log)
			}
		}
	}
	args := lab.Args{"log_file": path, "password": "hunter2"}
	synctest.Test(t, func(t *testing.T) { lab.Execute(t, module, args).Changed(t) })
	expect(map[string]int{"earlier\n": 1, "op=create target=it outcome=applied": 1, "msg=waiting": 2, "still running": 2, "hunter2": 0, "msg=request": 0})
	synctest.Test(t, func(t *testing.T) { lab.Execute(t, module, args.With(lab.Args{"_ansible_verbosity": 3})).Changed(t) })
	expect(map[string]int{"msg=request": 1})

	lab.Execute(t, module, lab.Args{"log_file": filepath.Join(path, "below")}).Failed(t, "args", "log_file").Expect(t, lab.Args{"changed": false})
}
