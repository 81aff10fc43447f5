package conformance

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"settle/tests/lab"
)

const (
	// patience is the task's timeout when nothing stalls.
	patience = 2 * time.Minute
	// grace is the runtime's 15 s for clean-up, and as much again for a busy machine.
	grace = 30 * time.Second
)

// trial is a Trial under way.
type trial struct {
	Trial
	suite  *suite
	t      *testing.T
	proxy  *lab.Proxy
	before string
	// env is added to the module's environment, and log is the log_file of its latest run.
	env []string
	log string
}

func (s *suite) newTrial(t *testing.T) *trial {
	r := &trial{suite: s, t: t, proxy: lab.NewProxy(t)}
	// Go sends neither 127.0.0.1 nor localhost through HTTPS_PROXY, but it compares the name by letter case.
	r.proxy.Host = "Localhost"
	r.Trial = s.Prepare(t, r.proxy)
	r.before = r.snapshot()
	return r
}

func (r *trial) snapshot() string {
	if r.Revision == nil {
		return r.State()
	}
	return r.State() + "\nrevision " + r.Revision()
}

// launch starts the module. Its result is checked for all that must hold whatever happens.
func (r *trial) launch(args lab.Args, limit time.Duration) (*lab.Binary, func() lab.Result) {
	t := r.t
	log := lab.WriteFile(t, t.TempDir()+"/log", "")
	r.log = log
	binary := lab.Spawn(t, r.suite.Module, args.With(lab.DiffMode,
		lab.Args{"_settle_timeout": limit.Seconds(), "_ansible_verbosity": 3, "log_file": log}), r.env...)
	// A process that is killed prints no result, which fails the trial.
	overdue := time.AfterFunc(limit+grace, func() { _ = binary.Process.Kill() })
	return binary, func() lab.Result {
		t.Helper()
		defer overdue.Stop()
		result := binary.Result(t)
		message := result.Get("msg").String()
		if op := result.Get("op").String(); op == "" || result.Get("failed").Bool() && (op == "none" || message == "") {
			t.Errorf("op or msg is missing: %s", result.Raw)
		}
		for _, debris := range []string{"<html", "<body", "&{", "%!", "internal error"} {
			if strings.Contains(message, debris) {
				t.Errorf("msg holds %q: %s", debris, message)
			}
		}
		printed := binary.Printed() + lab.ReadFile(t, log)
		for _, secret := range r.Secrets {
			if strings.Contains(printed, secret) {
				t.Errorf("the secret %q was printed: %s", secret, printed)
			}
		}
		return result
	}
}

func (r *trial) execute(args lab.Args, limit time.Duration, decide func(lab.Request) lab.Fault) lab.Result {
	r.t.Helper()
	started := make(chan struct{})
	var binary *lab.Binary
	r.proxy.Reset(func(request lab.Request) lab.Fault {
		if decide == nil {
			return lab.Pass
		}
		fault := decide(request)
		if fault != sigterm {
			return fault
		}
		<-started
		_ = binary.Process.Signal(syscall.SIGTERM)
		return lab.Pass
	})
	binary, finish := r.launch(args, limit)
	close(started)
	return finish()
}

// inject runs the task with one fault, and counts the trial if the run got that far.
func (r *trial) inject(args lab.Args, number int, fault lab.Fault) lab.Result {
	r.t.Helper()
	limit := patience
	if fault == lab.Stall {
		limit = cmp.Or(r.suite.StallLimit, 3*time.Second)
	}
	var injected atomic.Bool
	result := r.execute(args, limit, lab.Once(fault, func(request lab.Request) bool {
		return request.Number == number && injected.CompareAndSwap(false, true)
	}))
	if injected.Load() {
		r.suite.count.Add(1)
	}
	return result
}

func (r *trial) expectTruth(result lab.Result) {
	r.t.Helper()
	after := r.snapshot()
	if after != r.before && !result.Get("changed").Bool() {
		r.t.Errorf("changed is false, but the server went from\n%s\nto\n%s\nresult: %s", r.before, after, result.Raw)
	}
	if after == r.before && result.Get("change_applied").Bool() {
		r.t.Errorf("change_applied is true, but the server still holds\n%s\nresult: %s", after, result.Raw)
	}
}

func (r *trial) expectGoal(after string) {
	r.t.Helper()
	if state := r.State(); state != r.suite.goal {
		r.t.Errorf("the server holds\n%s\nand after a clean run\n%s\nThat is after %s", state, r.suite.goal, after)
	}
}

// expectNothingLeft reruns a task that has succeeded, unless that would do its work again.
func (r *trial) expectNothingLeft() {
	r.t.Helper()
	if !r.suite.Repeats {
		r.execute(r.Args, patience, nil).Unchanged(r.t)
	}
}

func (r *trial) faultAt(number int, fault lab.Fault) {
	result := r.inject(r.Args, number, fault)
	r.expectTruth(result)
	if !result.Get("failed").Bool() {
		r.expectGoal("a run that reported success: " + result.Raw)
	}
	if r.suite.Repeats {
		if r.State() != "" {
			r.expectGoal("a run that may do its work once: " + result.Raw)
		}
		return
	}
	rerun := r.execute(r.Args, patience, nil)
	if rerun.Get("failed").Bool() {
		r.t.Fatalf("the rerun failed: %s\nafter: %s", rerun.Raw, result.Raw)
	}
	r.expectGoal("the rerun of " + result.Raw)
}

// checkMode needs no fresh state for each fault, since none of its runs may write.
func (r *trial) checkMode() {
	args := r.Args.With(lab.CheckMode)
	expectNoWrite := func(result lab.Result) lab.Result {
		if at := slices.IndexFunc(r.proxy.Requests(), r.suite.IsWrite); at >= 0 {
			r.t.Errorf("check mode sent a write: %+v", r.proxy.Requests()[at])
		}
		return result.Expect(r.t, lab.Args{"change_applied": false})
	}
	expectNoWrite(r.execute(args, patience, nil)).Expect(r.t, lab.Args{"failed": false, "changed": r.suite.changes})
	for number := range len(r.proxy.Requests()) {
		// One fault of each kind: a lost reply, an error status and a signal.
		for _, fault := range []lab.Fault{lab.DropReply, lab.Status500, sigterm} {
			expectNoWrite(r.inject(args, number, fault))
		}
	}
	if after := r.snapshot(); after != r.before {
		r.t.Errorf("check mode took the server from\n%s\nto\n%s", r.before, after)
	}
}

// gatewayTimeout answers the first write with a 504, after which the server may yet act on it.
func (r *trial) gatewayTimeout() {
	r.suite.count.Add(1)
	r.execute(r.Args, patience, lab.Once(lab.Status504, r.suite.IsWrite)).Expect(r.t, lab.Args{"changed": true, "ops.0.outcome": "unknown"})
}

func (r *trial) errorPage() {
	r.suite.count.Add(1)
	// A module that waits for its API to come up goes on until the task's timeout.
	result := r.execute(r.Args, 5*time.Second, func(lab.Request) lab.Fault { return lab.HTMLPage })
	result.Expect(r.t, lab.Args{"failed": true, "changed": false})
	if message := result.Get("msg").String(); !strings.Contains(message, "502") {
		r.t.Errorf("msg does not give the status: %s", message)
	}
}

func (r *trial) untrustedCertificate() {
	r.suite.count.Add(1)
	result := r.execute(r.Args.With(lab.Args{"ca_cert": lab.NewCA(r.t).CertFile}), patience, nil)
	result.Failed(r.t, "connect", "certificate").Expect(r.t, lab.Args{"changed": false})
	if requests := r.proxy.Requests(); len(requests) > 0 {
		r.t.Errorf("a request reached the untrusted server: %+v", requests[0])
	}
}

func (r *trial) crowd() {
	r.suite.count.Add(1)
	var running []func() lab.Result
	for range 50 {
		_, finish := r.launch(r.Args, 2*patience)
		running = append(running, finish)
	}
	changed := false
	for _, finish := range running {
		result := finish()
		changed = changed || result.Get("changed").Bool()
		lost := r.suite.Contended != "" && strings.Contains(result.Get("msg").String(), r.suite.Contended)
		if result.Get("failed").Bool() && !lost {
			r.t.Errorf("a run failed: %s", result.Raw)
		}
	}
	if changed != r.suite.changes {
		r.t.Errorf("some run reported changed: %v, want %v", changed, r.suite.changes)
	}
	if !r.suite.Repeats {
		r.expectGoal("50 runs at once")
	} else if state := r.State(); state != strings.Repeat(r.suite.goal, len(running)) {
		r.t.Errorf("after 50 runs at once the server holds\n%s", state)
	}
}
