package k8s_test

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"settle/tests/lab"
)

// shell is a running pod whose container has a folder and a PATH of its own.
type shell struct {
	*site
	// target names the pod, dir is its working folder, and bin comes first on its PATH.
	target   lab.Args
	dir, bin string
}

// shellOn gives the container this machine's programs, or only those that the test puts into bin.
func shellOn(s *site, bare bool) *shell {
	sh := &shell{site: s, target: s.here().With(lab.Args{"pod": "shell"}), bin: s.t.TempDir()}
	search := sh.bin
	if !bare {
		search += ":" + os.Getenv("PATH")
	}
	pod := s.pod("shell", workload{container: flow(`env: [{name: PATH, value: %q}, {name: TMPDIR, value: %q}]`, search, s.t.TempDir())})
	s.AwaitCondition(s.t, pod, "Ready")
	sh.dir = s.Kubelet.Dir(pod, "main")
	return sh
}

func newShell(t *testing.T) *shell { return shellOn(newSite(t), false) }

// install links programs into bin, from this machine or else all to one executable.
func (sh *shell) install(executable string, programs ...string) {
	for _, program := range programs {
		from := executable
		if from == "" {
			from = lab.SystemTool(sh.t, program, program)
		}
		lab.Must(sh.t, os.Symlink(from, filepath.Join(sh.bin, program)))
	}
}

// wrap puts a script in a program's place. It has the real one in $real.
func (sh *shell) wrap(program, script string) {
	text := "#!/bin/sh\nreal=" + lab.SystemTool(sh.t, program, program) + "\n" + script + "\n"
	// A file that this process had open for writing could be busy, in a child that another test has forked meanwhile.
	staged := lab.WriteFile(sh.t, filepath.Join(sh.t.TempDir(), program), text)
	lab.Output(sh.t, exec.Command("install", "-m", "755", staged, filepath.Join(sh.bin, program)))
}

func (sh *shell) exec(command string, more ...lab.Args) lab.Result {
	sh.t.Helper()
	return sh.run("k8s_exec", sh.target.With(lab.Args{"command": command}).With(more...))
}

func isExec(request lab.Request) bool { return strings.HasSuffix(request.URL.Path, "/exec") }

func (s *site) execCount() int {
	return len(slices.DeleteFunc(s.proxy.Requests(), func(request lab.Request) bool { return !isExec(request) }))
}

// relay stands before the API server, for what happens within a stream.
type relay struct {
	// old offers the server only version 4 of the protocol, which is all that one before 1.30 takes.
	old bool
	// picky refuses an upgrade that does not offer version 5, as does a node that speaks only SPDY.
	picky bool
	// midway is called once a connection has carried that many bytes, and ends it unless it returns true.
	after  int64
	midway func() (goOn bool)
}

func cutAfter(bytes int64) relay { return relay{after: bytes, midway: func() bool { return false }} }

// through gives the connection options that lead through the relay.
func (s *site) through(r relay) lab.Args {
	upstream, err := url.Parse(s.URL)
	lab.Must(s.t, err)
	quiet, transport := log.New(io.Discard, "", 0), &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.CA.Pool()}}
	forward := &httputil.ReverseProxy{Transport: transport, ErrorLog: quiet, Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(upstream)
		if r.old && request.In.Header.Get("Upgrade") != "" {
			request.Out.Header.Set("Sec-WebSocket-Protocol", "v4.channel.k8s.io")
		}
	}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.picky && request.Header.Get("Sec-WebSocket-Protocol") == "v4.channel.k8s.io" {
			http.Error(w, "unable to upgrade: missing upgrade headers in request", http.StatusBadRequest)
			return
		}
		forward.ServeHTTP(w, request)
	}))
	server.Config.ErrorLog, server.Listener = quiet, relayListener{server.Listener, r}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{s.proxy.CA.Issue(s.t, "relay").TLS}}
	server.StartTLS()
	s.t.Cleanup(func() {
		server.Close()
		transport.CloseIdleConnections()
	})
	return lab.Args{"host": server.URL}
}

type relayListener struct {
	net.Listener
	relay
}

func (l relayListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return &relayConnection{Conn: connection, relay: l.relay}, err
}

type relayConnection struct {
	net.Conn
	relay
	carried atomic.Int64
}

func (c *relayConnection) count(bytes int, err error) (int, error) {
	if total := c.carried.Add(int64(bytes)); c.midway != nil && total >= c.after && total-int64(bytes) < c.after && !c.midway() {
		_ = c.Close()
	}
	return bytes, err
}

func (c *relayConnection) Read(buffer []byte) (int, error) { return c.count(c.Conn.Read(buffer)) }
func (c *relayConnection) Write(data []byte) (int, error)  { return c.count(c.Conn.Write(data)) }
