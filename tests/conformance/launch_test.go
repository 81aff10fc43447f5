package conformance

import (
	"os"
	"strings"
	"syscall"
	"time"

	"settle/tests/lab"
)

// way is how a trial's tasks are run.
type way string

const (
	// cold starts a process for each task, which logs in and out.
	cold way = "cold"
	// warm hands each task to a worker that has logged in already.
	warm way = "warm"
)

var ways = []way{cold, warm}

// running is one task under way.
type running struct {
	signal func(syscall.Signal)
	// wait returns the result, and all that the task printed.
	wait func() (lab.Result, string)
}

// launch starts the task. Its result is checked for all that must hold whatever happens.
func (r *trial) launch(args lab.Args, limit time.Duration) (signal func(syscall.Signal), finish func() lab.Result) {
	t := r.t
	log, err := os.CreateTemp(r.folder, "log")
	lab.Must(t, err)
	lab.Must(t, log.Close())
	r.log = log.Name()
	args = args.With(lab.DiffMode, lab.Args{"_settle_timeout": limit.Seconds(), "_ansible_verbosity": 3, "log_file": r.log})
	start := r.spawn
	if r.way == warm {
		start = r.handToWorker
	}
	task := start(args)
	// A process that is killed gives no result, which fails the trial.
	overdue := time.AfterFunc(limit+grace, func() { task.signal(syscall.SIGKILL) })
	return task.signal, func() lab.Result {
		t.Helper()
		defer overdue.Stop()
		result, printed := task.wait()
		r.expectWellFormed(result)
		r.expectNoSecret(printed + lab.ReadFile(t, log.Name()))
		return result
	}
}

func (r *trial) expectWellFormed(result lab.Result) {
	r.t.Helper()
	message := result.Get("msg").String()
	if op := result.Get("op").String(); op == "" || result.Get("failed").Bool() && (op == "none" || message == "") {
		r.t.Errorf("op or msg is missing: %s", result.Raw)
	}
	for _, debris := range []string{"<html", "<body", "&{", "%!", "internal error"} {
		if strings.Contains(message, debris) {
			r.t.Errorf("msg holds %q: %s", debris, message)
		}
	}
}

func (r *trial) expectNoSecret(printed string) {
	r.t.Helper()
	for _, secret := range r.Secrets {
		if strings.Contains(printed, secret) {
			r.t.Errorf("the secret %q was printed: %s", secret, printed)
		}
	}
}

func (r *trial) spawn(args lab.Args) running {
	binary := lab.Spawn(r.t, r.suite.Module, args, r.env...)
	return running{
		signal: func(signal syscall.Signal) { _ = binary.Process.Signal(signal) },
		wait: func() (lab.Result, string) {
			result := binary.Result(r.t)
			return result, binary.Printed()
		},
	}
}

// handToWorker starts a worker if the trial has none, and sees to the end of one that the task has stopped.
func (r *trial) handToWorker(args lab.Args) running {
	if r.worker == nil {
		r.worker = lab.StartWorker(r.t, r.env...)
	}
	worker := r.worker
	task := worker.Begin(r.t, r.suite.Module, args.With(lab.Args{"_settle_progress": true}))
	return running{
		signal: worker.Signal,
		wait: func() (lab.Result, string) {
			result := task.Result(r.t)
			if !worker.Listening() {
				r.endWorker()
			}
			return result, strings.Join(task.Answer(), "\n")
		},
	}
}

// warmUp has a worker log in, by running the task in check mode.
func (r *trial) warmUp() {
	if r.way != warm || r.worker != nil {
		return
	}
	// A module that only waits does so in check mode too.
	args := withWaitLimit(r.Args, time.Second).With(lab.CheckMode)
	r.execute(args, patience, nil).Expect(r.t, lab.Args{"change_applied": false})
	r.proxy.Reset(nil)
}

// endWorker checks that the worker ends when it is told to, whatever it has been through.
func (r *trial) endWorker() {
	if r.worker != nil {
		r.worker.End(r.t)
		r.expectNoSecret(lab.ReadFile(r.t, r.worker.Output))
		r.worker = nil
	}
}
