// Package rook tests the three Rook modules on a real control plane. Tests whose name starts with TestCeph use a real Ceph too.
package rook

import (
	"flag"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"settle/cmd/bundle/catalog"
	"settle/modules/rook_osd_info"
	"settle/modules/rook_osd_restart"
	"settle/modules/rook_osds"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

type (
	args  = lab.Args
	fault = rooklab.Fault
)

const leaseAnnotation = "settle.infra/osd-restart"

var (
	plane = lab.Shared(rooklab.Start)
	none  = []int{}

	shortTests = make(chan struct{}, 2)
)

func TestMain(m *testing.M) {
	// The long tests mostly sleep, so they all start at once, and modelSite admits the short ones a few at a time.
	_ = flag.Set("test.parallel", "100")
	lab.Main(m, catalog.All()...)
}

func admit(t *testing.T) {
	shortTests <- struct{}{}
	t.Cleanup(func() { <-shortTests })
}

// oneOSD is the cheapest site. It does not wait its turn, so it suits a test that mostly sleeps.
func oneOSD(t *testing.T) *rooklab.Site {
	t.Helper()
	return plane(t).OneOSD(t)
}

// modelSite runs that storage on a model of Ceph.
func modelSite(t *testing.T, storage string) (*rooklab.Site, *rooklab.StandIn, *rooklab.Model) {
	t.Helper()
	admit(t)
	model := rooklab.NewModel()
	site, operator := plane(t).Running(t, model, storage)
	return site, operator, model
}

func runOSDs(t *testing.T, site *rooklab.Site, more ...args) lab.Result {
	t.Helper()
	return lab.Execute(t, rookosds.Module, site.Args().With(args{"wait_timeout": 120}).With(more...))
}

func runInfo(t *testing.T, site *rooklab.Site, more ...args) lab.Result {
	t.Helper()
	return lab.Execute(t, rookosdinfo.Module, site.Args().With(more...))
}

// restartArgs restart each OSD at most once, with no settle period.
func restartArgs(site *rooklab.Site) args {
	return site.Args().With(args{"settle": 0, "osd_timeout": 120, "started_before": time.Now().Add(-rooklab.Age / 2).Format(time.RFC3339)})
}

func runRestart(t *testing.T, site *rooklab.Site, more ...args) lab.Result {
	t.Helper()
	return lab.Execute(t, rookosdrestart.Module, restartArgs(site).With(more...))
}

// task is a module's process and its log.
type task struct {
	*lab.Binary
	log string
}

func spawn(t *testing.T, module string, arguments args) task {
	t.Helper()
	log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	return task{lab.Spawn(t, module, arguments.With(args{"log_file": log})), log}
}

// until waits for a phrase in the log.
func (k task) until(t *testing.T, phrase string) task {
	t.Helper()
	lab.Eventually(t, "the log says "+phrase, func() bool { return strings.Contains(lab.ReadFile(t, k.log), phrase) })
	return k
}

func span(from, to int) (ids []int) {
	for id := from; id < to; id++ {
		ids = append(ids, id)
	}
	return ids
}

func count(requests []lab.Request, method string) int {
	return len(slices.DeleteFunc(requests, func(request lab.Request) bool { return request.Method != method }))
}

func isPatch(request lab.Request) bool { return request.Method == http.MethodPatch }

func expectWarning(t *testing.T, result lab.Result, phrase string) {
	t.Helper()
	if !strings.Contains(result.Get("warnings").String(), phrase) {
		t.Fatalf("no warning says %q: %s", phrase, result.Raw)
	}
}

// expectTidy checks that no lease is left, and no noout flag but those given.
func expectTidy(t *testing.T, site *rooklab.Site, noout ...int) {
	t.Helper()
	if lease := site.Get(t, site.Ref).Annotation(leaseAnnotation); lease.Exists() {
		t.Errorf("the lease is left: %s", lease)
	}
	if flagged := site.Noout(t); !slices.Equal(flagged, noout) {
		t.Errorf("noout is on %v, want %v", flagged, noout)
	}
}

// expectRestarts checks that these OSDs were restarted once each, and no other.
func expectRestarts(t *testing.T, site *rooklab.Site, ids ...int) {
	t.Helper()
	for id, boots := range site.Boots() {
		if want := map[bool]int{false: 1, true: 2}[slices.Contains(ids, id)]; boots != want {
			t.Errorf("osd.%d was started %d times, want %d", id, boots, want)
		}
	}
}
