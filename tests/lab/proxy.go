package lab

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Fault is what the proxy does to one request.
type Fault string

// The faults. Only Pass, CutReply and DropReply let the request reach the server.
const (
	Pass      Fault = ""
	Refuse    Fault = "refuse"
	Status403 Fault = "403"
	Status500 Fault = "500"
	Status429 Fault = "429"
	Status503 Fault = "503"
	Status504 Fault = "504"
	// Throttle is a 429 with Retry-After: 2.
	Throttle Fault = "throttle"
	// Endless is a success whose body never ends.
	Endless   Fault = "endless"
	HTMLPage  Fault = "html"
	LoginPage Fault = "login page"
	Stall     Fault = "stall"
	CutReply  Fault = "cut"
	DropReply Fault = "drop"
)

// Request is one request that the proxy saw. Number counts from 0 since the last Reset.
type Request struct {
	Number int
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
}

// Proxy stands between a module and its servers, to count requests and inject faults.
type Proxy struct {
	// CA signs the certificate of each https front.
	CA Certificate
	// Host, if set before a front is made, stands for 127.0.0.1 in its URL.
	Host string

	freezer  freezer
	mu       sync.Mutex
	requests []Request
	decide   func(Request) Fault
	servers  []*httptest.Server
	renames  []string
	clock    busyClock
}

// NewProxy makes a proxy with no fronts yet.
func NewProxy(t T) *Proxy {
	return &Proxy{CA: NewCA(t), freezer: freezer{ended: make(chan struct{})}}
}

// Front listens for one upstream server and returns the URL to use instead. It speaks https when trust is
// given, which is also how it connects upstream.
func (p *Proxy) Front(t T, upstream string, trust *tls.Config) string {
	t.Helper()
	target, err := url.Parse(upstream)
	Must(t, err)
	transport := &http.Transport{TLSClientConfig: trust, DisableCompression: true, MaxIdleConnsPerHost: 64}
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme, request.Out.URL.Host, request.Out.Host = target.Scheme, target.Host, target.Host
		},
		Transport: transport, FlushInterval: -1, ErrorLog: quiet, ModifyResponse: p.modify,
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(forward, w, r) }))
	server.Config.ErrorLog, server.Listener = quiet, freezingListener{server.Listener, &p.freezer}
	if trust == nil {
		server.Start()
	} else {
		server.TLS = &tls.Config{Certificates: []tls.Certificate{p.CA.Issue(t, "proxy").TLS}}
		server.StartTLS()
	}
	t.Cleanup(func() {
		p.freezer.end()
		server.CloseClientConnections()
		server.Close()
		transport.CloseIdleConnections()
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = append(p.servers, server)
	return strings.Replace(server.URL, "127.0.0.1", cmp.Or(p.Host, "127.0.0.1"), 1)
}

// Freeze stops every front for good, in the middle of whatever it is doing.
func (p *Proxy) Freeze() { p.freezer.frozen.Store(true) }

// Frozen reports whether Freeze was called.
func (p *Proxy) Frozen() bool { return p.freezer.frozen.Load() }

// Rename replaces text in every reply, so that a service catalog points at a front. It buffers replies.
func (p *Proxy) Rename(from, to string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.renames = append(p.renames, from, to)
}

// Reset forgets the requests so far. From now on decide, if given, picks each request's fault; it may block.
func (p *Proxy) Reset(decide func(Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests, p.decide = nil, decide
}

// Once is a decision for Reset that injects a fault into the first request that matches.
func Once(fault Fault, matches func(Request) bool) func(Request) Fault {
	var first sync.Once
	return func(request Request) (chosen Fault) {
		if matches(request) {
			first.Do(func() { chosen = fault })
		}
		return chosen
	}
}

// Requests lists what has arrived since the last Reset.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// ServerTime is for how long, since the proxy was made, its servers have had at least one request to answer.
func (p *Proxy) ServerTime() time.Duration {
	return p.clock.read()
}

// CloseConnections drops every open connection, watches included.
func (p *Proxy) CloseConnections() {
	p.mu.Lock()
	servers := slices.Clone(p.servers)
	p.mu.Unlock()
	for _, server := range servers {
		server.CloseClientConnections()
	}
}

type faultKey struct{}

func (p *Proxy) serve(forward http.Handler, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.mu.Lock()
	request := Request{Number: len(p.requests), Method: r.Method, URL: r.URL, Header: r.Header.Clone(), Body: string(body)}
	p.requests = append(p.requests, request)
	decide := p.decide
	p.mu.Unlock()
	fault := Pass
	if decide != nil {
		fault = decide(request)
	}
	switch fault {
	case Refuse:
		panic(http.ErrAbortHandler)
	case Status403, Status500, Status429, Status503, Status504:
		code, _ := strconv.Atoi(string(fault))
		http.Error(w, http.StatusText(code), code)
	case Throttle:
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	case Endless:
		block := bytes.Repeat([]byte("a"), 1<<16)
		_, err := io.WriteString(w, `{"items": ["`)
		for err == nil {
			_, err = w.Write(block)
		}
	case HTMLPage:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(w, "<html><head><title>502 Bad Gateway</title></head><body><h1>Bad Gateway</h1></body></html>")
	case LoginPage:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<!DOCTYPE html><html><body><h1>Sign in to continue</h1></body></html>")
	case Stall:
		<-r.Context().Done()
	default:
		defer p.clock.track()()
		forward.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), faultKey{}, fault)))
	}
}

func (p *Proxy) modify(response *http.Response) error {
	fault := response.Request.Context().Value(faultKey{})
	upgraded := response.StatusCode == http.StatusSwitchingProtocols
	if fault == DropReply || fault == CutReply && (upgraded || response.ContentLength == 0) {
		return io.ErrUnexpectedEOF
	}
	p.mu.Lock()
	renames := p.renames
	p.mu.Unlock()
	if renames != nil && !upgraded {
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		renamed := strings.NewReplacer(renames...).Replace(string(body))
		response.Body = io.NopCloser(strings.NewReader(renamed))
		response.Header.Set("Content-Length", strconv.Itoa(len(renamed)))
	}
	if fault == CutReply {
		response.Body = &cutBody{ReadCloser: response.Body}
	}
	return nil
}

// cutBody passes on half of the first chunk, and then breaks.
type cutBody struct {
	io.ReadCloser
	cut bool
}

func (b *cutBody) Read(buffer []byte) (int, error) {
	if b.cut {
		return 0, io.ErrUnexpectedEOF
	}
	b.cut = true
	count, _ := b.ReadCloser.Read(buffer)
	return count / 2, nil
}
