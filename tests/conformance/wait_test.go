package conformance

import (
	"regexp"
	"testing"
	"time"

	"settle/pkg/clock"
	"settle/pkg/wait"
	"settle/tests/lab"
)

// waitLimit is the time limit that each Wait gives its module. An outage of 2 s and the pause after it must fit.
const waitLimit = 8 * time.Second

// withWaitLimit puts another limit in each option that has waitLimit, since modules have many names for it.
func withWaitLimit(args lab.Args, limit time.Duration) lab.Args {
	args = args.With()
	for name, value := range args {
		if value == waitLimit.Seconds() {
			args[name] = limit.Seconds()
		}
	}
	return args
}

// Wait is a task whose wait cannot succeed, and ends at waitLimit.
type Wait struct {
	Case
	// Cause is the diagnosis while the server answers, and Lost the one when it has stopped.
	Cause, Lost string
	// Logged is in the log's line for this wait, if the task has another before it.
	Logged string
}

var waits []Wait

func joinWaits(more ...Wait) { waits = append(waits, more...) }

// TestWaits checks that a wait says why it ended, whatever else happened on the way.
func TestWaits(t *testing.T) {
	t.Parallel()
	eachCase(t, waits, func(t *testing.T, w Wait) {
		trials := newCrew(t, &suite{Case: w.Case}, sleepersAtOnce(w.Case))
		defer trials.Wait()
		for _, way := range ways {
			trials.start(way, "frozen", w.frozen)
			trials.start(way, "time-out", w.timeOut)
			// The two ways differ only before a wait and after it.
			if way == cold && !*exhaustive {
				continue
			}
			for _, fault := range []lab.Fault{lab.Refuse, lab.Status503, lab.Status429, lab.CutReply} {
				trials.start(way, string(fault)+" then time-out", func(r *trial) { w.passingFault(r, fault) })
			}
			trials.start(way, "proxy refuses for 2 s", w.proxyRefuses)
			trials.start(way, "endless reply", w.endlessReply)
		}
	})
}

// whileWaiting runs the task, and calls disturb once its wait has seen the object.
func (w Wait) whileWaiting(r *trial, disturb func()) (_ lab.Result, sinceDisturbed time.Duration) {
	r.t.Helper()
	finish, inTime := w.reachWait(r, waitLimit)
	for tries := 1; !inTime && tries < 4; tries++ {
		finish()
		r.startAfresh()
		finish, inTime = w.reachWait(r, waitLimit)
	}
	disturb()
	r.stopWorking()
	disturbed := time.Now()
	return finish(), time.Since(disturbed)
}

// reachWait starts the task. On a busy machine, too little of its wait may be left for an outage to pass.
func (w Wait) reachWait(r *trial, limit time.Duration) (finish func() lab.Result, inTime bool) {
	r.t.Helper()
	launched := time.Now()
	_, finish = r.launch(withWaitLimit(r.Args, limit), patience)
	waitingOrOver := regexp.MustCompile("msg=waiting.*" + w.Logged + "|msg=finished")
	lab.Eventually(r.t, "the module waits", func() bool { return waitingOrOver.MatchString(lab.ReadFile(r.t, r.log)) })
	return finish, time.Since(launched) < limit/3
}

func (w Wait) timeOut(r *trial) {
	result, _ := w.whileWaiting(r, func() {})
	w.expectOwnCause(r, result)
}

func (w Wait) expectOwnCause(r *trial, result lab.Result) {
	r.t.Helper()
	result.Expect(r.t, lab.Args{"failed": true, "diagnosis.cause": w.Cause})
	r.expectTruth(result)
}

func (w Wait) passingFault(r *trial, fault lab.Fault) {
	result, _ := w.whileWaiting(r, func() {
		r.proxy.Reset(lab.Once(fault, func(request lab.Request) bool { return !w.IsWrite(request) }))
		r.proxy.CloseConnections()
	})
	w.expectOwnCause(r, result)
}

func (w Wait) proxyRefuses(r *trial) {
	r.throughTunnel()
	result, _ := w.whileWaiting(r, func() {
		r.tunnel.RefuseFor(2 * time.Second)
		r.proxy.CloseConnections()
	})
	w.expectOwnCause(r, result)
	if _, refused := r.tunnel.Counts(); refused == 0 {
		r.t.Error("the proxy refused nothing")
	}
}

func (w Wait) frozen(r *trial) {
	result, took := w.whileWaiting(r, func() { r.proxy.Freeze() })
	result.Expect(r.t, lab.Args{"failed": true, "diagnosis.cause": w.Lost})
	if result.Get("diagnosis.last_seen").Str == "" || result.Get("diagnosis.last_seen_at").Time().IsZero() {
		r.t.Errorf("the diagnosis lacks what was last seen, or when: %s", result.Get("diagnosis"))
	}
	const busyMachine = 4 * time.Second
	if took > waitLimit+wait.LastLookTime+clock.CleanupTime+busyMachine {
		r.t.Errorf("a wait of %s took %s", waitLimit, took)
	}
}

// endlessReply gives the wait more time, since a busy machine needs many seconds to read up to the limit.
func (w Wait) endlessReply(r *trial) {
	finish, _ := w.reachWait(r, time.Minute)
	r.proxy.Reset(func(request lab.Request) lab.Fault {
		// Clean-up and pod exec go through: one is not the wait, and the other has no body.
		if w.IsWrite(request) || request.Header.Get("Upgrade") != "" {
			return lab.Pass
		}
		return lab.Endless
	})
	r.proxy.CloseConnections()
	r.expectFailure(finish(), "longer than the limit")
}
