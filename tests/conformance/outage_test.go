package conformance

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"settle/tests/lab"
)

// TestOutages puts each task through faults that last.
func TestOutages(t *testing.T) {
	t.Parallel()
	eachCase(t, cases, func(t *testing.T, c Case) {
		trials := newCrew(t, &suite{Case: c}, sleepersAtOnce(c))
		defer trials.Wait()
		for _, outage := range []struct {
			name string
			test func(*trial)
		}{
			{"frozen", (*trial).frozen},
			{"503 for 5 s", (*trial).unavailable},
			{"Retry-After", (*trial).throttled},
			{"proxy refuses for 2 s", (*trial).proxyRefuses},
			{"proxy refuses for good", (*trial).proxyKeepsRefusing},
			{"fault then time-out", (*trial).faultThenTimeout},
		} {
			for _, way := range ways {
				trials.start(way, outage.name, outage.test)
			}
		}
		trials.start(cold, "endless first reply", (*trial).endlessFirstReply)
		trials.start(warm, "endless reply to a write", (*trial).endlessReplyToWrite)
	})
}

// sleepersAtOnce is how many of a case's trials may overlap, when they mostly sit out timers.
func sleepersAtOnce(c Case) int {
	if c.AtOnce == 1 {
		return 1
	}
	return 16
}

// connected reports whether the server had answered the run, or its worker, before this request.
func (r *trial) connected(request lab.Request) bool { return r.way == warm || request.Number > 0 }

// frozen stops the server at the first write, or in a task that only reads once it has connected.
func (r *trial) frozen() {
	writes := r.execute(r.Args.With(lab.CheckMode), patience, nil).Get("changed").Bool() && !r.suite.Local
	// A task that waits for its API, or for a write's outcome, goes on until its own limit.
	limits := lab.Args{}
	for _, option := range moduleNamed(r.suite.Module).Options() {
		if option.Name == "wait_timeout" || option.Name == "task_timeout" || option.Name == "osd_timeout" {
			limits[option.Name] = waitLimit.Seconds()
		}
	}
	result := r.execute(r.Args.With(limits), patience, func(request lab.Request) lab.Fault {
		if writes && r.suite.IsWrite(request) || !writes && r.connected(request) {
			r.proxy.Freeze()
			r.stopWorking()
		}
		return lab.Pass
	})
	r.expectTruth(result)
	r.expectFailure(result, "did not answer in time")
	if result.Get("diagnosis.cause").Str == "task_timeout" {
		r.t.Errorf("it did not end by itself: %s", result.Raw)
	}
}

func (r *trial) expectFailure(result lab.Result, words ...string) {
	r.t.Helper()
	result.Failed(r.t, result.Get("op").Str, words...)
}

// expectSuccess also checks that nothing was left undone.
func (r *trial) expectSuccess(result lab.Result) {
	r.t.Helper()
	r.expectTruth(result.Expect(r.t, lab.Args{"failed": false}))
	r.expectNothingLeft()
}

func (r *trial) unavailable() {
	back := sync.OnceValue(func() time.Time { return time.Now().Add(5 * time.Second) })
	r.expectSuccess(r.execute(r.Args, patience, func(request lab.Request) lab.Fault {
		if r.connected(request) && !r.suite.IsWrite(request) && time.Now().Before(back()) {
			return lab.Status503
		}
		return lab.Pass
	}))
}

func (r *trial) throttled() {
	var arrivals sync.Map
	result := r.execute(r.Args, patience, func(request lab.Request) lab.Fault {
		arrivals.Store(request.Number, time.Now())
		if request.Number == 0 {
			return lab.Throttle
		}
		return lab.Pass
	})
	first, _ := arrivals.Load(0)
	second, retried := arrivals.Load(1)
	if !retried || second.(time.Time).Sub(first.(time.Time)) < 2*time.Second {
		r.t.Errorf("asked at %v to stay away for 2 s, it came back at %v", first, second)
	}
	r.expectSuccess(result)
}

// throughTunnel leads the trial's runs through an HTTP proxy.
func (r *trial) throughTunnel() *lab.Tunnel {
	tunnel := lab.NewTunnel(r.t)
	address, err := url.Parse(tunnel.URL)
	lab.Must(r.t, err)
	args, env := r.suite.ViaProxy(address)
	r.endWorker()
	r.Args, r.env, r.tunnel = r.Args.With(args), env, tunnel
	r.warmUp()
	return tunnel
}

// proxyRefuses breaks a connection that has worked, and refuses a new one for a while.
func (r *trial) proxyRefuses() {
	tunnel := r.throughTunnel()
	r.expectSuccess(r.execute(r.Args, patience, lab.Once(lab.Refuse, func(request lab.Request) bool {
		if _, refused := tunnel.Counts(); !r.connected(request) || refused > 0 || r.suite.IsWrite(request) {
			return false
		}
		tunnel.RefuseFor(2 * time.Second)
		r.stopWorking()
		return true
	})))
	if opened, _ := tunnel.Counts(); opened < 2 {
		r.t.Errorf("%d tunnels were opened", opened)
	}
}

func (r *trial) proxyKeepsRefusing() {
	tunnel := r.throughTunnel()
	tunnel.RefuseFor(time.Hour)
	r.proxy.CloseConnections()
	r.stopWorking()
	result := r.execute(r.Args, 6*time.Second, nil).Expect(r.t, lab.Args{"changed": false})
	r.expectFailure(result, "the proxy "+strings.TrimPrefix(tunnel.URL, "http://"), "503")
	if _, refused := tunnel.Counts(); refused < 2 {
		r.t.Errorf("it tried %d times", refused)
	}
}

// faultThenTimeout answers the first request with a 503, lets its retry through, and stalls the rest.
func (r *trial) faultThenTimeout() {
	result := r.executeUntil(8*time.Second, func(request lab.Request) lab.Fault {
		return []lab.Fault{lab.Status503, lab.Pass, lab.Stall}[min(request.Number, 2)]
	}, func() bool { return len(r.proxy.Requests()) > 2 })
	if r.way == warm && !result.Get("failed").Bool() {
		// With a kept login, the retry may be all that the task needs.
		r.expectSuccess(result)
		return
	}
	r.expectTruth(result)
	r.expectFailure(result, "time limit")
	if message := result.Get("msg").Str; len(r.proxy.Requests()) > 2 && strings.Contains(message, "Service Unavailable") {
		r.t.Errorf("msg blames a fault that had passed: %s", message)
	}
}

func (r *trial) endlessFirstReply() {
	result := r.execute(r.Args, patience, lab.Once(lab.Endless, func(lab.Request) bool { return true }))
	r.expectFailure(result.Expect(r.t, lab.Args{"changed": false}), "longer than the limit")
}

func (r *trial) endlessReplyToWrite() {
	result := r.execute(r.Args, patience, lab.Once(lab.Endless, r.suite.IsWrite))
	at := slices.IndexFunc(r.proxy.Requests(), r.suite.IsWrite)
	if at < 0 {
		return
	}
	r.expectTruth(result)
	if r.proxy.Requests()[at].Header.Get("Upgrade") != "" {
		r.expectFailure(result, "did not open a WebSocket")
	} else {
		r.expectFailure(result, "longer than the limit")
	}
}
