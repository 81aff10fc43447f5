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
	way    way
	// worker runs a warm trial's tasks. It is nil once it has ended.
	worker *lab.Worker
	// tunnel, if any, is the HTTP proxy that the runs go through.
	tunnel *lab.Tunnel
	// stopWorking lets another trial start, while this one sits out a timer.
	stopWorking func()
	// env is added to the module's environment, and log, in folder, is the log_file of its latest run.
	env         []string
	folder, log string
}

func (s *suite) newTrial(t *testing.T, way way, stopWorking func()) *trial {
	r := &trial{suite: s, t: t, proxy: lab.NewProxy(t), way: way, stopWorking: stopWorking, folder: t.TempDir()}
	// Go sends neither 127.0.0.1 nor localhost through HTTPS_PROXY, but it compares the name by letter case.
	r.proxy.Host = "Localhost"
	r.Trial = s.Prepare(t, r.proxy)
	r.before = r.snapshot()
	r.warmUp()
	return r
}

// startAfresh replaces a trial whose fault came too late on a busy machine, and so proved nothing.
func (r *trial) startAfresh() {
	r.endWorker()
	tunnelled := r.tunnel != nil
	*r = *r.suite.newTrial(r.t, r.way, r.stopWorking)
	if tunnelled {
		r.throughTunnel()
	}
}

func (r *trial) snapshot() string {
	if r.Revision == nil {
		return r.State()
	}
	return r.State() + "\nrevision " + r.Revision()
}

// execute runs the task to its end. decide, if given, picks each request's fault.
func (r *trial) execute(args lab.Args, limit time.Duration, decide func(lab.Request) lab.Fault) lab.Result {
	r.t.Helper()
	started, stopWorking := make(chan struct{}), r.stopWorking
	var signal func(syscall.Signal)
	var signalled atomic.Bool
	r.proxy.Reset(func(request lab.Request) lab.Fault {
		if decide == nil {
			return lab.Pass
		}
		fault := decide(request)
		switch fault {
		case lab.Stall, lab.Status503, lab.Throttle, lab.HTMLPage:
			stopWorking()
		case sigterm:
			<-started
			signalled.Store(true)
			signal(syscall.SIGTERM)
			return lab.Pass
		}
		return fault
	})
	signal, finish := r.launch(args, limit)
	close(started)
	result := finish()
	if signalled.Load() {
		// The worker may have finished the task before it saw the signal.
		r.endWorker()
	}
	return result
}

// inject runs the task with one fault, and counts the trial if the run got that far.
func (r *trial) inject(args lab.Args, limit time.Duration, number int, fault lab.Fault) (_ lab.Result, injected bool) {
	r.t.Helper()
	r.warmUp()
	var reached atomic.Bool
	result := r.execute(args, limit, lab.Once(fault, func(request lab.Request) bool {
		return request.Number == number && reached.CompareAndSwap(false, true)
	}))
	if injected = reached.Load(); injected {
		r.suite.count.Add(1)
	}
	return result, injected
}

// expectTruth returns the snapshot that it took.
func (r *trial) expectTruth(result lab.Result) (after string) {
	r.t.Helper()
	after = r.snapshot()
	if after != r.before && !result.Get("changed").Bool() {
		r.t.Errorf("changed is false, but the server went from\n%s\nto\n%s\nresult: %s", r.before, after, result.Raw)
	}
	if after == r.before && result.Get("change_applied").Bool() {
		r.t.Errorf("change_applied is true, but the server still holds\n%s\nresult: %s", after, result.Raw)
	}
	return after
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
	if !r.suite.Repeats && !r.suite.AlwaysChanges {
		r.execute(r.Args, patience, nil).Unchanged(r.t)
	}
}

func (r *trial) faultAt(number int, fault lab.Fault) {
	limit := patience
	if fault == lab.Stall {
		limit = cmp.Or(r.suite.StallLimit, 3*time.Second)
	}
	result, injected := r.inject(r.Args, limit, number, fault)
	for !injected && result.Get("diagnosis.cause").Str == "task_timeout" && limit < patience {
		r.expectRecovery(result)
		r.startAfresh()
		limit *= 2
		result, injected = r.inject(r.Args, limit, number, fault)
	}
	r.expectRecovery(result)
}

// expectRecovery checks the result of a run that met a fault, and that a rerun finishes its work.
func (r *trial) expectRecovery(result lab.Result) {
	after := r.expectTruth(result)
	if !result.Get("failed").Bool() && after != r.suite.goal {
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
	for _, request := range r.proxy.Requests() {
		// One fault of each kind: a lost reply, an error status and a signal.
		for _, fault := range []lab.Fault{lab.DropReply, lab.Status500, sigterm} {
			if r.suite.tries(r.way, request, fault) {
				result, _ := r.inject(args, patience, request.Number, fault)
				expectNoWrite(result)
			}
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

// executeUntil runs a task that is meant to reach its time limit. If a busy machine lets that happen
// before the run has got farEnough, it starts afresh with twice the time.
func (r *trial) executeUntil(limit time.Duration, decide func(lab.Request) lab.Fault, farEnough func() bool) lab.Result {
	r.t.Helper()
	for ; ; limit *= 2 {
		result := r.execute(r.Args, limit, decide)
		if farEnough() || result.Get("diagnosis.cause").Str != "task_timeout" || limit > patience {
			return result
		}
		r.startAfresh()
	}
}

func (r *trial) errorPage() {
	r.suite.count.Add(1)
	// A module that waits for its API to come up goes on until the task's timeout.
	result := r.executeUntil(5*time.Second, func(lab.Request) lab.Fault { return lab.HTMLPage }, func() bool { return len(r.proxy.Requests()) > 1 })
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

// deadConnection has the server forget the kept connection, of which the worker learns only when it uses it.
func (r *trial) deadConnection() {
	result, _ := r.inject(r.Args, patience, 0, lab.Refuse)
	r.expectSuccess(result)
	if result.Get(`ops.#(outcome=="unknown")`).Exists() {
		r.t.Errorf("a write's outcome is unknown: %s", result.Raw)
	}
}

// failedFirstTask checks that a worker keeps nothing of a login that failed.
func (r *trial) failedFirstTask() {
	r.suite.count.Add(1)
	r.endWorker()
	result := r.execute(r.Args, 5*time.Second, func(lab.Request) lab.Fault { return lab.LoginPage })
	result.Expect(r.t, lab.Args{"failed": true, "changed": false})
	r.expectSuccess(r.execute(r.Args, patience, nil))
}

func (r *trial) crowd(size int) {
	r.suite.count.Add(1)
	r.endWorker()
	// Each member has a worker of its own.
	members := slices.Repeat([]trial{*r}, size)
	for i := range members {
		members[i].warmUp()
		defer members[i].endWorker()
	}
	var running []func() lab.Result
	for i := range members {
		_, finish := members[i].launch(r.Args, 2*patience)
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
		r.expectGoal("many runs at once")
	} else if state := r.State(); state != strings.Repeat(r.suite.goal, len(running)) {
		r.t.Errorf("after %d runs at once the server holds\n%s", size, state)
	}
}
