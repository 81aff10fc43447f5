package rook

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// polledWait is one of the waits that poll, kept from ending.
type polledWait struct {
	name, module string
	// hold makes the wait last for about that many seconds, and returns the task.
	hold func(t *testing.T, site *rooklab.Site, seconds int) args
	// logs is in the log once it waits. cause is its own, or "" for the gate's yes.
	logs, cause string
}

var polledWaits = []polledWait{
	{
		name: "turn", module: "rook_osd_restart", logs: "Configuring Ceph Mons", cause: "operator_busy",
		hold: func(_ *testing.T, site *rooklab.Site, seconds int) args {
			site.Progress("True", "Configuring Ceph Mons")
			return restartArgs(site).With(args{"osds": 0, "osd_timeout": seconds})
		},
	},
	{
		name: "return", module: "rook_osd_restart", logs: "osd.0 has", cause: "osd_not_back",
		hold: func(_ *testing.T, site *rooklab.Site, seconds int) args {
			site.Break(fault{Kind: rooklab.NeverBoots, Target: "osd.0"})
			return restartArgs(site).With(args{"osds": 0, "osd_timeout": seconds})
		},
	},
	{
		name: "lease", module: "rook_osd_restart", logs: "elsewhere/1/X", cause: "lease_held",
		hold: func(t *testing.T, site *rooklab.Site, seconds int) args {
			putLease(t, site, lease(t, time.Now(), 3600))
			return restartArgs(site).With(args{"osds": 0, "osd_timeout": seconds})
		},
	},
	{
		name: "gate", module: "rook_osd_info", logs: "Ceph says yes",
		hold: func(_ *testing.T, site *rooklab.Site, seconds int) args {
			return site.Args().With(args{"ok_to_stop_osds": 0, "settle": seconds})
		},
	},
}

func eachPolledWait(t *testing.T, test func(*testing.T, polledWait, *rooklab.Site)) {
	t.Helper()
	t.Parallel()
	for _, w := range polledWaits {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			test(t, w, oneOSD(t))
		})
	}
}

// spawnWithFault injects what decide says into the requests that come once the module waits. It also returns how long the rest took.
func (w polledWait) spawnWithFault(t *testing.T, site *rooklab.Site, decide func(lab.Request) lab.Fault) (lab.Result, time.Duration) {
	t.Helper()
	proxy := lab.NewProxy(t)
	waiting := spawn(t, w.module, w.hold(t, site, 8).With(site.Through(t, proxy))).until(t, w.logs)
	began := time.Now()
	proxy.Reset(decide)
	return waiting.Result(t), time.Since(began)
}

func TestAFrozenServerIsTheCause(t *testing.T) {
	eachPolledWait(t, func(t *testing.T, w polledWait, site *rooklab.Site) {
		result, took := w.spawnWithFault(t, site, func(lab.Request) lab.Fault { return lab.Stall })
		if took > 25*time.Second {
			t.Errorf("a wait of 8 s took %s", took)
		}
		result.Expect(t, args{"blocked_by.0.cause": "unreachable"})
		if message := result.Get("blocked_by.0.message").String(); !strings.Contains(message, "stopped answering") || !strings.Contains(message, "Last seen") {
			t.Errorf("the message is %q", message)
		}
		if w.cause == "" {
			result.Expect(t, args{"failed": false, "ok_to_stop": false})
			return
		}
		result.Failed(t, "wait", "stopped answering").Expect(t, args{"diagnosis.cause": "unreachable"})
		if result.Get("diagnosis.last_seen").String() == "" || result.Get("diagnosis.last_seen_at").Time().IsZero() {
			t.Errorf("the diagnosis is %s", result.Get("diagnosis"))
		}
	})
}

func TestAPassingFaultIsNotTheCause(t *testing.T) {
	eachPolledWait(t, func(t *testing.T, w polledWait, site *rooklab.Site) {
		faults := []lab.Fault{lab.Refuse, lab.Status500, lab.Status429}
		result, _ := w.spawnWithFault(t, site, func(request lab.Request) lab.Fault {
			if request.Number < len(faults) {
				return faults[request.Number]
			}
			return lab.Pass
		})
		if w.cause == "" {
			result.Expect(t, args{"ok_to_stop": true, "blocked_by": none})
			return
		}
		result.Failed(t, "wait", "timed out").Expect(t, args{"diagnosis.cause": w.cause})
	})
}

func TestAnUntrustedCertificateEndsAWait(t *testing.T) {
	eachPolledWait(t, func(t *testing.T, w polledWait, site *rooklab.Site) {
		var served atomic.Pointer[tls.Config]
		serve := func(ca lab.Certificate) {
			served.Store(&tls.Config{Certificates: []tls.Certificate{ca.Issue(t, "front").TLS}})
		}
		serve(site.CA)
		upstream, err := url.Parse(site.URL)
		lab.Must(t, err)
		forward := httputil.NewSingleHostReverseProxy(upstream)
		forward.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: site.CA.Pool()}}
		front := httptest.NewUnstartedServer(forward)
		front.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return served.Load(), nil }}
		front.Config.ErrorLog = log.New(io.Discard, "", 0)
		forward.ErrorLog = front.Config.ErrorLog
		front.StartTLS()
		t.Cleanup(front.Close)

		waiting := spawn(t, w.module, w.hold(t, site, 100).With(args{"host": front.URL})).until(t, w.logs)
		serve(lab.NewCA(t))
		front.CloseClientConnections()
		result := waiting.Result(t).Failed(t, "wait", "not signed by a trusted authority")
		if strings.Contains(result.Get("msg").String(), "timed out") {
			t.Errorf("it was waited out: %s", result.Get("msg"))
		}
	})
}

func TestRestartRidesOutCephAndItsToolbox(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	model := site.Ceph.(*rooklab.Model)
	site.Break(fault{Kind: rooklab.NeverBoots, Target: "osd.0"})
	waiting := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"osds": 0})).until(t, "has not seen it boot")

	model.Fail(&ceph.Reply{Stderr: "[errno 110] RADOS timed out (error connecting to the cluster)", ExitCode: 1})
	waiting.until(t, "RADOS timed out")
	model.Fail(nil)
	site.Break(fault{Kind: rooklab.NeverBoots, Target: "osd.0"}, fault{Kind: rooklab.ContainerStopped, Target: rooklab.Toolbox})
	waiting.until(t, "stopped container")
	site.Delete(t, kube.Pods.In(site.Namespace).Named(site.List(t, kube.Pods, "app="+rooklab.Toolbox)[0].Name()))
	waiting.until(t, "no pod with the label")
	site.AddPod(t, rooklab.Toolbox)
	site.Break()
	waiting.Result(t).Changed(t).Expect(t, args{"restarted": []int{0}})
	expectTidy(t, site)
}

func TestAnUnknownFailureOfCephEndsTheGate(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	asking := spawn(t, "rook_osd_info", site.Args().With(args{"ok_to_stop_osds": 0, "settle": 100})).until(t, "Ceph says yes")
	site.Ceph.(*rooklab.Model).Fail(&ceph.Reply{Stderr: "python3: error while loading shared libraries", ExitCode: 127})
	asking.Result(t).Failed(t, "wait", "exited with 127").Expect(t, args{"ok_to_stop": false})
}
