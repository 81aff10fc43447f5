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
		if suboptions, nested := value.(lab.Args); nested {
			args[name] = withWaitLimit(suboptions, limit)
		} else if value == waitLimit.Seconds() {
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
// overrun is the time from then to the task's end, less the wait's limit.
func (w Wait) whileWaiting(r *trial, disturb func()) (_ lab.Result, overrun time.Duration) {
	r.t.Helper()
	finish, limit := w.reachWaitInTime(r)
	disturb()
	r.stopWorking()
	disturbed := time.Now()
	return finish(), time.Since(disturbed) - limit
}

// reachWaitInTime starts the task, and returns with enough of its wait left for an outage to pass.
// If a busy machine uses up more than that, it starts afresh with a limit that allows for twice the delay.
func (w Wait) reachWaitInTime(r *trial) (finish func() lab.Result, limit time.Duration) {
	r.t.Helper()
	const needed, longestLimit = waitLimit * 2 / 3, time.Minute
	for limit = waitLimit; ; r.startAfresh() {
		launched := time.Now()
		finish = w.reachWait(r, limit)
		delay := time.Since(launched)
		if limit-delay > needed {
			return finish, limit
		}
		result, longer := finish(), (waitLimit + 2*delay).Round(time.Second)
		if longer > longestLimit {
			r.t.Fatalf("the set-up was late: %s took %s to reach a wait of %s: %s", w.Module, delay, limit, result.Raw)
		}
		limit = longer
	}
}

// reachWait starts the task, and returns once its log says that it waits.
func (w Wait) reachWait(r *trial, limit time.Duration) (finish func() lab.Result) {
	r.t.Helper()
	_, finish = r.launch(withWaitLimit(r.Args, limit), patience)
	waitingOrOver := regexp.MustCompile("msg=waiting.*" + w.Logged + "|msg=finished")
	lab.Eventually(r.t, "the module waits", func() bool { return waitingOrOver.MatchString(lab.ReadFile(r.t, r.log)) })
	return finish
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
	result, overrun := w.whileWaiting(r, func() { r.proxy.Freeze() })
	result.Expect(r.t, lab.Args{"failed": true, "diagnosis.cause": w.Lost})
	if result.Get("diagnosis.last_seen").Str == "" || result.Get("diagnosis.last_seen_at").Time().IsZero() {
		r.t.Errorf("the diagnosis lacks what was last seen, or when: %s", result.Get("diagnosis"))
	}
	const busyMachine = 4 * time.Second
	if overrun > wait.LastLookTime+clock.CleanupTime+busyMachine {
		r.t.Errorf("the wait ended %s after its limit", overrun)
	}
}

// endlessReply gives the wait more time, since a busy machine needs many seconds to read up to the limit.
func (w Wait) endlessReply(r *trial) {
	finish := w.reachWait(r, time.Minute)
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
