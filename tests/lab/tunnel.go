package lab

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// Tunnel is an HTTP proxy that answers CONNECT. It leads only to loopback, whatever host is asked for.
type Tunnel struct {
	*httptest.Server
	refuseUntil     atomic.Int64
	opened, refused atomic.Int64
}

// NewTunnel starts one.
func NewTunnel(t T) *Tunnel {
	tunnel := &Tunnel{}
	tunnel.Server = httptest.NewServer(http.HandlerFunc(tunnel.serve))
	t.Cleanup(tunnel.Close)
	return tunnel
}

// RefuseFor answers each CONNECT with 503 for that long. Open tunnels stay.
func (p *Tunnel) RefuseFor(duration time.Duration) {
	p.refuseUntil.Store(time.Now().Add(duration).UnixNano())
}

// Counts says how many tunnels were opened, and how many refused.
func (p *Tunnel) Counts() (opened, refused int64) { return p.opened.Load(), p.refused.Load() }

func (p *Tunnel) serve(w http.ResponseWriter, r *http.Request) {
	if time.Now().UnixNano() < p.refuseUntil.Load() {
		p.refused.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, port, _ := net.SplitHostPort(r.Host)
	upstream, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer func() { _ = upstream.Close() }()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	p.opened.Add(1)
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(upstream, client)
		_ = upstream.Close()
	}()
	_, _ = io.Copy(client, upstream)
}
