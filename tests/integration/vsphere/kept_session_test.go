package vsphere_test

import (
	"slices"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// warmSite is a site whose tasks run in one worker, which has logged in already.
type warmSite struct {
	*site
	proxy  *lab.Proxy
	worker *lab.Worker
}

func startWarm(t *testing.T) *warmSite {
	s := vcenter(t)
	s.AddVM(t, "/DC0/vm/web")
	w := &warmSite{site: s, proxy: s.proxied(), worker: lab.StartWorker(t)}
	w.guest().Unchanged(t)
	return w
}

func (w *warmSite) guest(options ...string) lab.Result {
	w.t.Helper()
	return w.worker.Run(w.t, "vmware_guest", w.args(append([]string{"name: web, folder: /DC0/vm"}, options...)...))
}

func (w *warmSite) methods() (methods []string) {
	for _, request := range w.proxy.Requests() {
		methods = append(methods, vspherelab.MethodOf(request))
	}
	return methods
}

func TestAKeptSessionMakesAnUnchangedTaskTwoRequests(t *testing.T) {
	w := startWarm(t)
	w.proxy.Reset(nil)
	w.guest("hardware: {num_cpus: 1}").Unchanged(t)
	if got := w.methods(); len(got) != 2 {
		t.Errorf("sent %v", got)
	}
}

func TestAKeptSessionHoldsNothingThatWasRead(t *testing.T) {
	w := startWarm(t)
	w.run("name: web, annotation: theirs").Changed(t)
	w.guest("annotation: theirs").Unchanged(t)
}

func TestAWriteWorksAfterTheServerDroppedTheKeptSession(t *testing.T) {
	for name, test := range map[string]struct {
		drop   func(*warmSite)
		logins int
	}{
		"the session expired":         {func(w *warmSite) { w.ExpireSessions(w.t) }, 1},
		"the connection was closed":   {func(w *warmSite) { w.proxy.CloseConnections() }, 0},
		"both, as after a restart":    {func(w *warmSite) { w.ExpireSessions(w.t); w.proxy.CloseConnections() }, 1},
		"the connection is half dead": {func(w *warmSite) { w.proxy.Reset(lab.Once(lab.Refuse, func(lab.Request) bool { return true })) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWarm(t)
			w.proxy.Reset(nil)
			test.drop(w)
			w.guest("annotation: new").Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"applied"}})
			w.Sent(t, "ReconfigVM_Task")
			if logins := strings.Count(strings.Join(w.methods(), " "), "Login"); logins != test.logins {
				t.Errorf("sent %v", w.methods())
			}
		})
	}
}

func TestAKeptSessionFailsAsANewLoginWould(t *testing.T) {
	w := startWarm(t)
	w.proxy.Reset(func(lab.Request) lab.Fault { return lab.LoginPage })
	cold := w.run("name: web, folder: /DC0/vm").Failed(t, "connect")
	w.guest().Failed(t, "connect", cold.Get("msg").String())
}

func TestAKeptSessionLosesItsCollectorsAfterEachTask(t *testing.T) {
	w := startWarm(t)
	w.proxy.Reset(nil)
	w.guest("annotation: new").Changed(t)
	got := w.methods()
	if !slices.Contains(got, "CreatePropertyCollector") || got[len(got)-1] != "DestroyPropertyCollector" {
		t.Errorf("sent %v", got)
	}
}

func TestASessionThatMayHoldALostCollectorIsNotKept(t *testing.T) {
	w := startWarm(t)
	w.proxy.Reset(lab.Once(lab.DropReply, func(request lab.Request) bool { return vspherelab.MethodOf(request) == "CreatePropertyCollector" }))
	w.guest("annotation: new").Changed(t)
	if got := w.methods(); got[len(got)-1] != "Logout" {
		t.Errorf("sent %v", got)
	}
	w.guest("annotation: new").Unchanged(t)
}
