// Package conformance holds every module to the three promises, with a fault proxy between it and its server.
//
// Tasks run cold, in a process of their own, and warm, in a worker that has logged in already.
//
// A module joins with a Case in its system's file. kube_test.go is a short example.
package conformance

import (
	"cmp"
	"flag"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
	"settle/tests/lab"
)

var (
	system     = flag.String("system", "", "run only the modules of kube, openstack, rook or vsphere")
	exhaustive = flag.Bool("exhaustive", false, "try every fault both cold and warm")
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
	// StallLimit is the task's timeout when a request stalls: 3 s unless given. It is doubled for a run that does not get as far as that request.
	StallLimit time.Duration
	// Contended is in the message of a run that may lose to another of the same task. Without it, none may fail.
	Contended string
	// Repeats says that each run does the work again, as a command does. State then starts empty, and each run adds the same text.
	Repeats bool
	// AlwaysChanges says that each run does the work again and reaches the same state, as a copy does.
	AlwaysChanges bool
	// Local says that the task changes only this machine's files, so that no request is a write.
	Local bool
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

func (c Case) names() (module, name string) { return c.Module, c.Name }

var cases []Case

func join(more ...Case) { cases = append(cases, more...) }

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "--worker" {
		serveWithGauge(os.Args[2:])
		return
	}
	go offerIdleTime()
	lab.Main(m, catalog.All()...)
}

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

// systemOf goes by the action group, which Rook shares with the rest of Kubernetes.
func systemOf(module ansible.Module) string {
	if strings.HasPrefix(module.Name, "rook_") {
		return "rook"
	}
	return map[string]string{"k8s": "kube", "openstack": "openstack", "vmware": "vsphere"}[module.Group]
}

func TestEveryModuleHasAMakeTarget(t *testing.T) {
	makefile, known := lab.ReadFile(t, lab.Root(t)+"/Makefile"), *system == ""
	for _, module := range catalog.All() {
		known = known || systemOf(module) == *system
		if !strings.Contains(makefile, "$(CONFORMANCE) -system="+systemOf(module)+"\n") {
			t.Errorf("no system's make target runs %s, which is in the group %q", module.Name, module.Group)
		}
	}
	if !known {
		t.Errorf("no module is of the system %q", *system)
	}
}

// TestConformance takes a filter such as -run 'Conformance/kubevirt_pvc/create/warm/drop_at_1'.
func TestConformance(t *testing.T) {
	var total, tasks atomic.Int64
	eachCase(t, cases, func(t *testing.T, c Case) {
		total.Add(c.run(t))
		tasks.Add(1)
	})
	t.Logf("%d trials of %d tasks", total.Load(), tasks.Load())
}

// oneCrowd keeps two cases from starting their many processes together.
var oneCrowd sync.Mutex

func (c Case) run(t *testing.T) int64 {
	s := &suite{Case: c}
	requests := s.learnCleanRuns(t)
	trials := newCrew(t, s, cmp.Or(c.AtOnce, 8))
	for _, way := range ways {
		trials.start(way, "check mode", (*trial).checkMode)
		if s.changes && !c.Local {
			trials.start(way, "gateway time-out", (*trial).gatewayTimeout)
		}
		trials.start(way, "html error page", (*trial).errorPage)
		trials.start(way, "untrusted certificate", (*trial).untrustedCertificate)
	}
	trials.start(warm, "dead connection", (*trial).deadConnection)
	trials.start(warm, "failed first task", (*trial).failedFirstTask)
	for _, way := range ways {
		for _, request := range requests[way] {
			for _, fault := range faults {
				if s.tries(way, request, fault) {
					trials.start(way, fmt.Sprintf("%s at %d", fault, request.Number), func(r *trial) { r.faultAt(request.Number, fault) })
				}
			}
		}
	}
	trials.Wait()
	oneCrowd.Lock()
	defer oneCrowd.Unlock()
	trials.start(cold, "50 at once", func(r *trial) { r.crowd(50) })
	trials.Wait()
	trials.start(warm, "5 at once", func(r *trial) { r.crowd(5) })
	trials.Wait()
	t.Logf("%d requests cold and %d warm, %d trials", len(requests[cold]), len(requests[warm]), s.count.Load())
	return s.count.Load()
}

// suite is a case, and what its clean runs did.
type suite struct {
	Case
	changes bool
	goal    string
	// coldOnly has the kinds of request that a kept login saves.
	coldOnly map[string]bool
	// count is the trials whose fault was really injected.
	count atomic.Int64
}

// learnCleanRuns also checks that a worker gives the same result as a process.
func (s *suite) learnCleanRuns(t *testing.T) map[way][]lab.Request {
	defer startWorking()()
	requests, outlines := map[way][]lab.Request{}, map[way][]string{}
	for _, way := range ways {
		r := s.newTrial(t, way, func() {})
		result := r.execute(r.Args, patience, nil).Expect(t, lab.Args{"failed": false})
		requests[way], outlines[way] = r.proxy.Requests(), outline(result)
		if way == cold {
			s.changes, s.goal = result.Get("changed").Bool(), r.State()
		}
		if len(requests[way]) == 0 {
			t.Fatalf("no request of a %s run went through the proxy", way)
		}
		if (s.changes && !s.Local) != slices.ContainsFunc(requests[way], s.IsWrite) {
			t.Fatalf("changed is %v, which IsWrite does not bear out for a %s run", s.changes, way)
		}
		r.expectTruth(result)
		r.expectGoal("a clean run: " + result.Raw)
		r.expectNothingLeft()
		r.endWorker()
	}
	if !slices.Equal(outlines[cold], outlines[warm]) {
		t.Errorf("a process gives %v\nand a worker %v", outlines[cold], outlines[warm])
	}
	expectEmptySession(t, requests[warm])
	s.coldOnly = kindsSavedBy(requests[warm], requests[cold])
	return requests
}
