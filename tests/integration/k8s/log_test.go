package k8s_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/kubelab/kubelet"
)

// talker is a pod that runs a script to its end.
func (s *site) talker(name, script string) lab.Args {
	s.Await(s.t, s.pod(name, workload{container: flow(`command: [sh, -c, %q]`, script), spec: "restartPolicy: Never"}), "status.phase", "Succeeded")
	return s.here().With(lab.Args{"name": name})
}

// isLog leaves out the request for the last line.
func isLog(request lab.Request) bool {
	return strings.HasSuffix(request.URL.Path, "/log") && !request.URL.Query().Has("tailLines")
}

func logIs(text string) lab.Args {
	return lab.Args{"failed": false, "changed": false, "log": text, "log_lines": strings.Split(text, "\n")}
}

func TestLogOfAPod(t *testing.T) {
	s := newSite(t)
	task := s.talker("talker", `printf 'one\ntwo\r\nbad \377\n'`)
	const whole = "one\ntwo\r\nbad \ufffd\n"
	s.run("k8s_log", task).Expect(t, logIs(whole))
	s.run("k8s_log", task, lab.CheckMode, lab.Args{"tail_lines": "1"}).Expect(t, logIs("bad \ufffd\n"))
	s.run("k8s_log", task, lab.Args{"tail_lines": 0}).Expect(t, logIs(""))
	for _, since := range []any{"4000", 4000, " 4000 ", ""} {
		s.run("k8s_log", task, lab.Args{"since_seconds": since}).Expect(t, logIs(whole))
	}
	lab.Eventually(t, "the lines are old", func() bool {
		return s.run("k8s_log", task, lab.Args{"since_seconds": "1"}).Unchanged(t).Get("log").Str == ""
	})
	s.run("k8s_log", task, s.as(`{apiGroups: [""], resources: [pods/log], verbs: [get]}`)).Expect(t, logIs(whole))
	s.refuses("k8s_log", task.With(lab.Args{"previous": true}), "lookup", "previous terminated container")
}

func TestLogRefusesBadOptions(t *testing.T) {
	s := newSite(t)
	task := s.here().With(lab.Args{"name": "none"})
	for phrase, args := range map[string]lab.Args{
		"whole number of seconds":      {"since_seconds": "5m"},
		"and at least 1":               {"since_seconds": 0},
		"must be at least 0":           {"tail_lines": -1},
		"name and label_selectors":     {"label_selectors": []string{"a=b"}},
		"one of name, label_selectors": {"name": nil},
		"container and all_containers": {"container": "a", "all_containers": true},
	} {
		s.refuses("k8s_log", task.With(args), "args", phrase)
	}
	s.refuses("k8s_log", lab.Args{"name": "none"}, "validate", "give its namespace")
	s.refuses("k8s_log", lab.Args{"kind": "Deployment", "label_selectors": []string{"a=b"}}, "validate", "leave kind out")
	s.refuses("k8s_log", task, "lookup", "none was not found")
	s.refuses("k8s_log", task.With(lab.Args{"kind": "Deployment"}), "lookup", "Deployment "+s.namespace+"/none", "not found")
}

func TestLogFindsAPodBySelector(t *testing.T) {
	s := newSite(t)
	s.talker("a-"+s.namespace, "echo first")
	s.talker("b-"+s.namespace, "echo second")
	both := flow("app in (b-%s, a-%[1]s)", s.namespace)
	s.run("k8s_log", s.here(), lab.Args{"label_selectors": []string{both}}).Expect(t, logIs("first\n"))
	s.run("k8s_log", lab.Args{"label_selectors": []string{both, "app!=a-" + s.namespace}}).Expect(t, logIs("second\n"))
	s.refuses("k8s_log", s.here().With(lab.Args{"label_selectors": []string{"app=c"}}), "lookup", "no pod in the namespace", "app=c")

	service := `{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: %s}, spec: {clusterIP: None, selector: {%s}}}`
	s.Create(t, service, s.namespace, "b", "app: b-"+s.namespace)
	s.run("k8s_log", s.here(), lab.Args{"kind": "Service", "name": "b"}).Expect(t, logIs("second\n"))
	s.Create(t, service, s.namespace, "open", "")
	s.refuses("k8s_log", s.here().With(lab.Args{"kind": "Service", "name": "open"}), "lookup", "selects no pods")

	s.Create(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: web}, spec: {
		selector: {matchExpressions: [{key: app, operator: In, values: [web, www]}, {key: canary, operator: DoesNotExist}]}, template: {%s}}}`,
		s.namespace, workload{container: `command: [sh, -c, "echo web; sleep 600"]`}.template("web", ""))
	lab.Eventually(t, "the Deployment's log is read", func() bool {
		return s.run("k8s_log", s.here(), lab.Args{"kind": "Deployment", "name": "web"}).Get("log").Str == "web\n"
	})
}

func TestLogOfSeveralContainers(t *testing.T) {
	s := newSite(t)
	s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: trio}, spec: {restartPolicy: Never,
		initContainers: [{name: init, image: app, command: [echo, zero]}],
		containers: [{name: a, image: app, command: [printf, '1\n2\n']}, {name: b, image: app, command: [printf, '3\n4\n']}]}}`, s.namespace)
	s.Await(t, s.ref("v1", "Pod", "trio"), "status.phase", "Succeeded")
	task := s.here().With(lab.Args{"name": "trio"})
	s.refuses("k8s_log", task, "lookup", "several containers (a, b)", "all_containers")
	s.refuses("k8s_log", task.With(lab.Args{"container": "c"}), "lookup", "it has a, b, init")
	s.run("k8s_log", task, lab.Args{"container": "init", "all_containers": false}).Expect(t, logIs("zero\n"))
	s.run("k8s_log", task, lab.Args{"all_containers": true}).Expect(t, logIs("1\n2\n3\n4\n"))
	s.run("k8s_log", task, lab.Args{"all_containers": true, "tail_lines": 1}).Expect(t, logIs("2\n4\n"))
}

func TestLogOfAContainerThatDoesNotRun(t *testing.T) {
	s := newSite(t)
	s.Await(t, s.pod("stuck", workload{image: "Not Valid"}), "status.containerStatuses.0.state.waiting.reason", "InvalidImageName")
	s.refuses("k8s_log", s.here().With(lab.Args{"name": "stuck"}), "lookup", "has not started (InvalidImageName")
	s.pod("homeless", workload{spec: "nodeSelector: {no: node}"})
	s.refuses("k8s_log", s.here().With(lab.Args{"name": "homeless"}), "lookup", "has no node")
	s.Await(t, s.pod("crash", workload{image: "app:crashing"}), "status.containerStatuses.0.lastState.terminated.exitCode", "1")
	s.run("k8s_log", s.here(), lab.Args{"name": "crash", "previous": true}).Expect(t, logIs(kubelet.LastWords+"\n"))
}

func TestLogIsWholeOrFails(t *testing.T) {
	s := newSite(t)
	task := s.talker("talker", "echo one; echo "+kubelet.BreakingLine+"; echo two")
	whole := logIs("one\n" + kubelet.BreakingLine + "\ntwo\n")
	s.run("k8s_log", task).Expect(t, whole)
	s.proxy.Reset(lab.Once(lab.CutReply, isLog))
	s.run("k8s_log", task).Expect(t, whole)
	s.proxy.Reset(lab.Once(lab.LoginPage, isLog))
	s.run("k8s_log", task).Failed(t, "lookup", "check host").Expect(t, lab.Args{"log": ""})
	s.proxy.Reset(lab.Once(lab.Endless, isLog))
	s.run("k8s_log", task).Failed(t, "lookup", "64 MiB", "tail_lines").Expect(t, cause("log_too_long").With(lab.Args{"log": ""}))
}

func TestLogTakesThreeRequests(t *testing.T) {
	s := newSite(t)
	task := s.talker("silent", "true")
	s.run("k8s_log", task).Expect(t, logIs(""))
	if requests := s.proxy.Requests(); len(requests) != 3 {
		t.Errorf("the requests are %v", requests)
	}
}

// Each model gives the reply to the nth request for the log, of which the odd ones ask for the last line.
func TestLogThatMovesBetweenRequests(t *testing.T) {
	inTurn := func(replies ...string) func(int, url.Values) string {
		return func(n int, _ url.Values) string { return replies[min(n, len(replies))-1] }
	}
	long := strings.Repeat("a", 20_000) + "\n"
	for name, c := range map[string]struct {
		args     lab.Args
		model    func(n int, query url.Values) string
		want     string
		requests int64
	}{
		"busy":                    {nil, inTurn("2\n", "1\n2\n3\n"), "1\n2\n3\n", 2},
		"rotated":                 {nil, inTurn("2\n", "", "3\n", "3\n4\n"), "3\n4\n", 4},
		"a tail that moved on":    {lab.Args{"tail_lines": 2}, inTurn("2\n", "8\n9\n"), "8\n9\n", 2},
		"a tail that is cut":      {lab.Args{"tail_lines": 2}, inTurn("2\n", "1\n", "2\n", "1\n2\n"), "1\n2\n", 4},
		"a tail of split lines":   {lab.Args{"tail_lines": 4}, inTurn("2\n", long+long), long + long, 2},
		"a tail with no newline":  {lab.Args{"tail_lines": 1}, inTurn("10%", "20%"), "20%", 2},
		"a line that grew old":    {lab.Args{"since_seconds": 5}, inTurn("2\n", ""), "", 4},
		"a node that has no tail": {lab.Args{"since_seconds": 5}, inTurn("1\n2\n", "2\n3\n"), "2\n3\n", 2},
		"a slow server": {lab.Args{"since_seconds": 1}, func(_ int, query url.Values) string {
			if query.Has("tailLines") {
				time.Sleep(time.Second)
				return "2\n"
			}
			return map[bool]string{true: "3\n", false: "2\n3\n"}[query.Get("sinceSeconds") == "1"]
		}, "2\n3\n", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/log") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				_, _ = io.WriteString(w, c.model(int(requests.Add(1)), r.URL.Query()))
			}))
			defer server.Close()
			s := &site{t: t, connection: lab.Args{"host": server.URL, "api_key": "token", "namespace": "shop", "name": "web"}}
			if s.run("k8s_log", c.args).Expect(t, logIs(c.want)); requests.Load() != c.requests {
				t.Errorf("it took %d requests", requests.Load())
			}
		})
	}
}

// No custom resource can have a log, so a model of OpenShift's API serves this one.
func TestLogOfAKindThatServesItsOwn(t *testing.T) {
	const api = "/apis/build.openshift.io/v1"
	replies := map[string]string{
		api: `{"kind": "APIResourceList", "groupVersion": "build.openshift.io/v1", "resources": [
			{"name": "builds", "kind": "Build", "namespaced": true}, {"name": "builds/log", "kind": "BuildLog", "namespaced": true}]}`,
		api + "/namespaces/shop/builds/web-1/log": "built\n",
		api + "/namespaces/shop/builds/web-0/log": "unable to retrieve container logs for cri-o://0123",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, replies[r.URL.Path]) }))
	defer server.Close()
	s := &site{t: t, connection: lab.Args{"host": server.URL, "api_key": "token", "api_version": "build.openshift.io/v1", "kind": "Build", "namespace": "shop"}}
	s.run("k8s_log", lab.Args{"name": "web-1"}).Expect(t, logIs("built\n"))
	s.run("k8s_log", lab.Args{"name": "web-0"}).Failed(t, "lookup", "no longer has the log")
}
