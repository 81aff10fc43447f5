package conformance

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
	"settle/pkg/ansible/worker"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/openstacklab"
	"settle/tests/lab/vspherelab"
)

type usage struct {
	Goroutines int    `json:"goroutines" doc:"How many there are."`
	Files      int    `json:"files" doc:"Open files and sockets."`
	Bytes      uint64 `json:"bytes" doc:"The live heap."`
}

// gauge is a module that measures the worker which runs it.
var gauge = ansible.Define(ansible.Docs{Name: "gauge"}, func(_ context.Context, _ *ansible.Run, _ *struct{}, result *usage) error {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, err := os.ReadDir("/dev/fd")
	*result = usage{Goroutines: runtime.NumGoroutine(), Files: len(files), Bytes: memory.HeapAlloc}
	return err
})

// serveWithGauge makes the test binary a worker.
func serveWithGauge(args []string) {
	if err := worker.Serve(append(catalog.All(), gauge), args); err != nil {
		panic(err)
	}
}

// workload runs one round of a system's tasks. Most change nothing, as in a real play.
type workload func(run runTask, round int)

type runTask func(module string, args lab.Args) lab.Result

func TestAWorkerStaysFlatOver5000Tasks(t *testing.T) {
	t.Parallel()
	var workloads []workload
	for name, prepare := range map[string]func(*testing.T) workload{
		"kube": kubeWorkload, "openstack": openstackWorkload, "rook": rookWorkload, "vsphere": vsphereWorkload,
	} {
		if *system == "" || *system == name {
			workloads = append(workloads, prepare(t))
		}
	}
	worker, tasks, round := lab.StartWorkerFrom(t, exec.Command(os.Args[0])), 0, 0
	everyTask := lab.DiffMode.With(lab.Args{"_settle_timeout": patience.Seconds(), "_settle_progress": true, "log_file": os.DevNull})
	run := func(module string, args lab.Args) lab.Result {
		tasks++
		return worker.Run(t, module, args.With(everyTask))
	}
	measureAfter := func(count int) lab.Result {
		for ; tasks < count; round++ {
			for _, work := range workloads {
				work(run, round)
			}
		}
		return worker.Run(t, gauge.Name, lab.Args{}).Unchanged(t)
	}
	const heapTolerance = 512 << 10
	early, late := measureAfter(1000), measureAfter(5000)
	// A timer holds the buffers of a closed connection for 30 seconds, and each round closes one.
	for end := time.Now().Add(40 * time.Second); late.Get("bytes").Int() > early.Get("bytes").Int()+heapTolerance && time.Now().Before(end); {
		time.Sleep(time.Second)
		late = measureAfter(0)
	}
	// A connection or two may be closing. The rarest task runs about 30 times between the measurements.
	for key, tolerance := range map[string]int64{"goroutines": 15, "files": 8, "bytes": heapTolerance} {
		from, to := early.Get(key).Int(), late.Get(key).Int()
		t.Logf("%s went from %d to %d", key, from, to)
		if from == 0 || to > from+tolerance {
			t.Errorf("%s may grow by at most %d", key, tolerance)
		}
	}
}

func kubeWorkload(t *testing.T) workload {
	cluster, ref := claimCluster(t), kube.Claims.In("default").Named(kubelab.Unique("claim"))
	cluster.BoundClaim(t, ref, "")
	args := cluster.Args().With(lab.Args{"namespace": ref.Namespace, "name": ref.Name})
	return func(run runTask, round int) {
		labelled := args.With(lab.Args{"labels": lab.Args{"round": strconv.Itoa(round)}})
		run("kubevirt_pvc", labelled).Changed(t)
		for range 45 {
			run("kubevirt_pvc", labelled).Unchanged(t)
		}
		// Each of these logins is new, and pushes an old one out.
		run("kubevirt_pvc", args.With(lab.Args{"api_key": kubelab.Unique("wrong")})).Failed(t, "connect", "401")
	}
}

// openstackWorkload uses stand-ins, since the lab's Keystone would take minutes.
func openstackWorkload(t *testing.T) workload {
	nova, hosts := openstacklab.ManyHosts(t, 3)
	keystone := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"roles": [{"id": "1", "name": "member"}]}`)
	})
	return func(run runTask, _ int) {
		for range 25 {
			run("nova_service_wait", nova.With(lab.Args{"hosts": hosts})).Unchanged(t)
			run("keystone_register", keystone.With(lab.Args{"roles": []string{"member"}})).Unchanged(t)
		}
	}
}

// rookWorkload has few of the tasks that run commands in a pod, which are slow.
func rookWorkload(t *testing.T) workload {
	args := rookReadOnlySite(t).Args()
	return func(run runTask, _ int) {
		run("rook_osd_info", args.With(lab.Args{"ok_to_stop_node": "node0", "settle": 0})).Unchanged(t)
		for range 15 {
			run("rook_osd_info", args.With(lab.Args{"namespace": "none"})).Expect(t, lab.Args{"failed": true, "changed": false})
		}
	}
}

func vsphereWorkload(t *testing.T) workload {
	server, proxy := startVCenter(t), lab.NewProxy(t)
	server.AddVM(t, "/DC0/vm/web")
	args, logins := server.Through(t, proxy).With(lab.Args{"folder": "/DC0/vm", "name": "web"}), 0
	return func(run runTask, round int) {
		proxy.Reset(nil)
		annotated := args.With(lab.Args{"annotation": "round " + strconv.Itoa(round)})
		run("vmware_guest", annotated).Changed(t)
		for range 15 {
			run("vmware_guest", annotated).Unchanged(t)
		}
		run("vmware_guest_info", args.With(lab.Args{"name": "none"})).Expect(t, lab.Args{"failed": true})
		expectEmptySession(t, proxy.Requests())
		for _, request := range proxy.Requests() {
			if vspherelab.MethodOf(request) == "Login" {
				logins++
			}
		}
		if logins != 1 {
			t.Fatalf("it has logged in %d times", logins)
		}
	}
}

var (
	makesSessionObject   = regexp.MustCompile(`^Create(PropertyCollector|CollectorFor\w+|\w+View)$`)
	removesSessionObject = regexp.MustCompile(`^Destroy(PropertyCollector|Collector|View)$`)
	soapReceiver         = regexp.MustCompile(`<_this[^>]*>[^<]*`)
)

// expectEmptySession checks that a task removed each collector, view and filter that it made in a kept vSphere session.
func expectEmptySession(t *testing.T, requests []lab.Request) {
	t.Helper()
	var methods, filtered []string
	left := 0
	for _, request := range requests {
		method, receiver := vspherelab.MethodOf(request), soapReceiver.FindString(request.Body)
		methods = append(methods, method)
		switch {
		case method == "CreateFilter":
			filtered = append(filtered, receiver)
		case makesSessionObject.MatchString(method):
			left++
		case removesSessionObject.MatchString(method):
			left--
			// A collector's filters go with it.
			filtered = slices.DeleteFunc(filtered, func(collector string) bool { return collector == receiver })
		}
	}
	if left != 0 || len(filtered) > 0 {
		t.Errorf("%d collectors or views and %d filters are left after %s", left, len(filtered), strings.Join(methods, ", "))
	}
}
