package web

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
)

// guard is the outermost transport of every client.
type guard struct {
	next http.RoundTripper
	// connected holds each host that a request has had a connection to.
	connected sync.Map
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	// GotConn comes before the first byte is written, and before RoundTrip returns. The hooks for writes may come after.
	var mayBeSent atomic.Bool
	traced := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		mayBeSent.Store(true)
		g.connected.Store(request.URL.Host, true)
	}})
	response, err := g.next.RoundTrip(request.WithContext(traced))
	if err != nil && !mayBeSent.Load() {
		_, known := g.connected.Load(request.URL.Host)
		return nil, &UnsentError{Err: err, First: !known}
	}
	if err != nil {
		return nil, err
	}
	response.Body = Limit(response.Body, replyLimit(request.Context()), "a reply from "+request.URL.Host)
	return response, nil
}

// CheckTunnel is a transport's OnProxyConnectResponse. Without it, net/http reports a refusal as bare text.
func CheckTunnel(_ context.Context, proxy *url.URL, connect *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return &TunnelError{Proxy: proxy.Host, Server: connect.Host, Status: response.StatusCode, delay: delayOf(response.Header)}
}
