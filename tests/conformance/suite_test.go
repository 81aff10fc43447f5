// Package conformance holds every module to the three promises, with a fault proxy between it and its server.
//
// A module joins with a Case in its system's file. kube_test.go is a short example.
package conformance

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"settle/modules/catalog"
	"settle/pkg/ansible"
	"settle/tests/lab"
)

// Case is one task. The suite runs it cleanly, and then once for each fault at each of its requests.
type Case struct {
	Module, Name string
	// Prepare makes a starting state that no other trial touches, and puts an https front of proxy before its servers.
	Prepare func(t *testing.T, proxy *lab.Proxy) Trial
	// IsWrite tells the requests that check mode must not send.
	IsWrite func(lab.Request) bool
	// AtOnce is how many trials may overlap: 8 unless given, and 1 if they share their state.
	AtOnce int
	// StallLimit is the task's timeout when a request stalls: 3 s unless given. A clean run must fit in it.
	StallLimit time.Duration
	// Contended is in the message of a run that may lose to another of the same task. Without it, none may fail.
	Contended string
	// Repeats says that each run does the work again, as a command does. State then starts empty, and each run adds the same text.
	Repeats bool
	// ViaProxy gives the options or variables that lead through an HTTP proxy.
	ViaProxy func(proxy *url.URL) (lab.Args, []string)
}

// Trial is one starting state.
type Trial struct {
	// Args reach the servers through the proxy, and trust it by the option ca_cert.
	Args    lab.Args
	Secrets []string
	// State describes what the task may change, read past the proxy once the server is at rest. It shows a duplicate,
	// and leaves out ids and times, so that it is the same text for every trial in the same state.
	State func() string
	// Revision, if given, changes with a write that State does not show, such as one that is later undone.
	Revision func() string
}

var cases []Case

func join(more ...Case) { cases = append(cases, more...) }

func TestMain(m *testing.M) { lab.Main(m) }

func moduleNamed(name string) ansible.Module {
	all := catalog.All()
	return all[slices.IndexFunc(all, func(module ansible.Module) bool { return module.Name == name })]
}

func TestEveryModuleHasACase(t *testing.T) {
	for _, module := range catalog.All() {
		if !slices.ContainsFunc(cases, func(c Case) bool { return c.Module == module.Name }) {
			t.Errorf("%s has no conformance case", module.Name)
		}
	}
}

// TestConformance takes a filter such as -run 'Conformance/kubevirt_pvc/create/drop_at_1'.
func TestConformance(t *testing.T) {
	var total atomic.Int64
	t.Cleanup(func() { t.Logf("%d trials of %d tasks", total.Load(), len(cases)) })
	for _, module := range catalog.All() {
		t.Run(module.Name, func(t *testing.T) {
			for _, c := range cases {
				if c.Module == module.Name {
					t.Run(c.Name, func(t *testing.T) { total.Add(c.run(t)) })
				}
			}
		})
	}
}

// sigterm is a fault that the suite adds to the proxy's: the request goes on, and the process gets the signal.
const sigterm lab.Fault = "sigterm"

var faults = []lab.Fault{lab.Stall, lab.Refuse, lab.Status500, lab.Status429, lab.LoginPage, lab.CutReply, lab.DropReply, sigterm}

func (c Case) run(t *testing.T) int64 {
	s := &suite{Case: c}
	s.learnCleanRun(t)
	trials := newCrew(cmp.Or(c.AtOnce, 8))
	start := func(name string, test func(*trial)) { trials.run(t, name, func(t *testing.T) { test(s.newTrial(t)) }) }
	start("check mode", (*trial).checkMode)
	for _, fault := range faults {
		for number := range s.requests {
			start(fmt.Sprintf("%s at %d", fault, number), func(r *trial) { r.faultAt(number, fault) })
		}
	}
	if s.changes {
		start("gateway time-out", (*trial).gatewayTimeout)
	}
	start("html error page", (*trial).errorPage)
	start("untrusted certificate", (*trial).untrustedCertificate)
	trials.Wait()
	start("50 at once", (*trial).crowd)
	trials.Wait()
	t.Logf("%d requests, %d trials", s.requests, s.count.Load())
	return s.count.Load()
}

// suite is a case, and what its clean run did.
type suite struct {
	Case
	requests int
	changes  bool
	goal     string
	// count is the trials whose fault was really injected.
	count atomic.Int64
}

func (s *suite) learnCleanRun(t *testing.T) {
	r := s.newTrial(t)
	result := r.execute(r.Args, patience, nil).Expect(t, lab.Args{"failed": false})
	s.requests, s.changes, s.goal = len(r.proxy.Requests()), result.Get("changed").Bool(), r.State()
	if s.requests == 0 {
		t.Fatal("no request went through the proxy")
	}
	if s.changes != slices.ContainsFunc(r.proxy.Requests(), s.IsWrite) {
		t.Fatalf("changed is %v, which IsWrite does not bear out", s.changes)
	}
	r.expectTruth(result)
	r.expectNothingLeft()
}
