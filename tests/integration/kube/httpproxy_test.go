package kube_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"settle/tests/lab"
)

// tunnel is an HTTP proxy that leads to one server, and reports each request's headers.
func tunnel(t *testing.T, server string) (url string, seen <-chan http.Header) {
	headers := make(chan http.Header, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers <- r.Header
		if r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", strings.TrimPrefix(server, "https://"))
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer func() { _ = upstream.Close() }()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = client.Close() }()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, headers
}

func TestHTTPProxy(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	url, seen := tunnel(t, cluster.URL)
	args := cluster.Args().With(lab.Args{"proxy": url})
	lookUp(t, args.With(lab.Args{"no_proxy": "example.com, 127.0.0.0/8"})).Unchanged(t)
	if len(seen) > 0 {
		t.Fatal("no_proxy was not followed")
	}
	lookUp(t, args.With(lab.Args{"proxy_headers": lab.Args{"proxy_basic_auth": "me:p@ss:word", "basic_auth": "you:pw"}}),
		"K8S_AUTH_PROXY_HEADERS_USER_AGENT=agent").Unchanged(t)
	header := <-seen
	if header.Get("Proxy-Authorization") != basic("me:p@ss:word") || header.Get("Authorization") != basic("you:pw") || header.Get("User-Agent") != "agent" {
		t.Errorf("the proxy got %v", header)
	}
	lookUp(t, args).Failed(t, "connect", "the proxy "+strings.TrimPrefix(url, "http://"), "407 Proxy Authentication Required")
}
