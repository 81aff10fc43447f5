package ansible_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/ansible/kept"
	"settle/pkg/runlog"
	"settle/tests/lab"
)

type keeperOptions struct {
	Logout string `option:"logout" doc:"With it, the module keeps a login that writes this file when it ends."`
	Fault  string `option:"fault" doc:"One of fail, panic, crash and stall."`
}

type keeperResult struct {
	Colour string `json:"colour" doc:"The variable COLOUR."`
}

const keptToken = "a-kept-t0ken"

type fileLogin string

func (l fileLogin) End(context.Context) { _ = os.WriteFile(string(l), []byte("logged out"), 0o600) }
func (fileLogin) Secrets() []string     { return []string{keptToken} }

var keeper = ansible.Define(ansible.Docs{Name: "keeper"}, func(ctx context.Context, _ *ansible.Run, options *keeperOptions, result *keeperResult) error {
	result.Colour = os.Getenv("COLOUR")
	if options.Logout != "" {
		kept.Keep(ctx, kept.KeyOf(options.Logout), fileLogin(options.Logout))
	}
	switch options.Fault {
	case "fail":
		return errors.New("the server quoted " + keptToken)
	case "panic":
		panic("a bug")
	case "crash":
		go panic("a library's bug")
		select {}
	case "stall":
		runlog.State(ctx, "the server quoted\n"+keptToken)
		<-ctx.Done()
		return context.Cause(ctx)
	}
	return nil
})

// warmWorker holds a login. expectEnd waits until it has logged out and ended by itself.
func warmWorker(t *testing.T, env ...string) (worker *lab.Worker, expectEnd func()) {
	t.Parallel()
	worker = lab.StartWorkerFrom(t, exec.Command(os.Args[0]), append(env, asModule+"=1")...)
	logout := lab.WriteFile(t, filepath.Join(t.TempDir(), "logout"), "")
	worker.Run(t, "keeper", lab.Args{"logout": logout}).Unchanged(t)
	return worker, func() {
		t.Helper()
		lab.Eventually(t, "the worker has ended", func() bool { return !worker.Running() })
		if lab.ReadFile(t, logout) == "" || worker.Listening() {
			t.Errorf("it wrote %q, and its socket is left: %v", lab.ReadFile(t, logout), worker.Listening())
		}
	}
}

func TestAWorkerOutlivesFailuresAndMasksKeptTokens(t *testing.T) {
	worker, expectEnd := warmWorker(t)
	worker.Run(t, "keeper", lab.Args{"fault": "fail"}).Failed(t, "connect", "the server quoted ********")
	worker.Run(t, "keeper", lab.Args{"falut": "fail"}).Failed(t, "args", "the nearest is fault")
	worker.Run(t, "keeper", lab.Args{"fault": strings.Repeat("a", 16<<20)}).Failed(t, "args", "over 16 MiB")
	worker.Run(t, "sleeper", lab.Args{}).Changed(t)
	worker.Run(t, "keeper", lab.Args{}).Unchanged(t).Expect(t, lab.Args{"ops": []any{}})
	worker.End(t)
	expectEnd()
}

func TestAWorkerTakesOnlyTasksLikeItsFirst(t *testing.T) {
	t.Parallel()
	worker := lab.StartWorkerFrom(t, exec.Command(os.Args[0]), asModule+"=1")
	in := func(colour string) lab.Args { return lab.Args{"_settle_environment": lab.Args{"COLOUR": colour}} }
	worker.Run(t, "keeper", in("red")).Expect(t, lab.Args{"colour": "red"})
	for module, args := range map[string]lab.Args{"keeper": in("blue"), "sleeper": {}, "unknown": in("red")} {
		if answer := worker.Begin(t, module, args).Answer(); !slices.Equal(answer, []string{"unfit "}) {
			t.Errorf("%s with %v got %q", module, args, answer)
		}
	}
	worker.Run(t, "keeper", in("red")).Expect(t, lab.Args{"colour": "red"})
}

func TestWhatEndsAWorker(t *testing.T) {
	waiting := func(t *testing.T, worker *lab.Worker) (task *lab.WorkerTask, progress string) {
		progress = lab.WriteFile(t, filepath.Join(t.TempDir(), "progress"), "")
		task = worker.Begin(t, "sleeper", lab.Args{"progress": progress})
		lab.Eventually(t, "it waits", func() bool { return lab.ReadFile(t, progress) == "waiting" })
		return task, progress
	}
	for name, end := range map[string]func(*testing.T, *lab.Worker){
		"a panic": func(t *testing.T, worker *lab.Worker) {
			worker.Run(t, "keeper", lab.Args{"fault": "panic"}).Failed(t, "connect", "internal error")
		},
		"a task that overran": func(t *testing.T, worker *lab.Worker) {
			worker.Run(t, "keeper", lab.Args{"fault": "stall", "_settle_timeout": 0.01}).Expect(t, lab.Args{"diagnosis.cause": "task_timeout"})
		},
		"a closed socket": func(t *testing.T, worker *lab.Worker) {
			task, progress := waiting(t, worker)
			task.Cancel()
			lab.Eventually(t, "it has cleaned up", func() bool { return lab.ReadFile(t, progress) == "cleaned up" })
		},
		"a signal in a task": func(t *testing.T, worker *lab.Worker) {
			task, _ := waiting(t, worker)
			worker.Signal(syscall.SIGTERM)
			task.Result(t).Failed(t, "wait", "SIGTERM").Expect(t, lab.Args{"change_applied": true})
		},
		"a signal between tasks": func(_ *testing.T, worker *lab.Worker) { worker.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			worker, expectEnd := warmWorker(t)
			end(t, worker)
			expectEnd()
		})
	}
}

func TestNewRootsEndAWorkerBeforeItTakesATask(t *testing.T) {
	for name, row := range map[string]struct{ variable, points, changes string }{
		"the file":               {"SSL_CERT_FILE", "old.pem", "old.pem"},
		"a file of the folder":   {"SSL_CERT_DIR", ".", "old.pem"},
		"a file that was absent": {"SSL_CERT_FILE", "new.pem", "new.pem"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Dir(lab.WriteFile(t, filepath.Join(t.TempDir(), "old.pem"), "old"))
			worker, expectEnd := warmWorker(t, row.variable+"="+filepath.Join(folder, row.points))
			lab.WriteFile(t, filepath.Join(folder, row.changes), "newer")
			if answer := worker.Begin(t, "keeper", lab.Args{}).Answer(); len(answer) > 0 {
				t.Errorf("it answered %q", answer)
			}
			expectEnd()
		})
	}
}

func TestAWorkersCrashReachesTheLauncher(t *testing.T) {
	worker, _ := warmWorker(t)
	answer := worker.Begin(t, "keeper", lab.Args{"fault": "crash"}).Answer()
	if len(answer) < 2 || answer[1] != "panic: a library's bug" {
		t.Errorf("it answered %q", answer)
	}
}

func TestAWorkerSendsMaskedProgress(t *testing.T) {
	worker, _ := warmWorker(t)
	task := worker.Begin(t, "keeper", lab.Args{"fault": "stall", "_settle_progress": true})
	lab.Eventually(t, "a line has come", func() bool { return task.Progress() != nil })
	if got := fmt.Sprint(task.Progress()); got != "[keeper: the server quoted ********]" {
		t.Errorf("got %s", got)
	}
}
