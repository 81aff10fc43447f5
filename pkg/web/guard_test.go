package web_test

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"settle/pkg/web"
	"settle/tests/lab"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestARefusedTunnelNamesTheProxy(t *testing.T) {
	for status, transient := range map[int]bool{503: true, 504: true, 429: true, 407: false, 403: false} {
		proxy := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		address, _ := url.Parse(proxy.URL)
		client := web.NewClient(&http.Transport{Proxy: http.ProxyURL(address), OnProxyConnectResponse: web.CheckTunnel})
		_, err := client.Get("https://" + lab.Address(lab.Ports(t)))
		err = web.Explain(err)
		if !strings.HasPrefix(err.Error(), "the proxy "+address.Host) || web.TurnedAway(err) != transient || !web.NotSent(err) || web.Abandoned(err) {
			t.Errorf("%d: %v", status, err)
		}
	}
}

// With TLS 1.3 a server's verdict on the client's certificate comes after the client has begun to write.
func TestATLSAlertProvesNothingOnceThereWasAConnection(t *testing.T) {
	for version, notSent := range map[uint16]bool{tls.VersionTLS12: true, tls.VersionTLS13: false} {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: version}
		server.StartTLS()
		_, err := web.NewClient(server.Client().Transport).Post(server.URL, "text/plain", strings.NewReader("write"))
		server.Close()
		if err == nil || web.NotSent(err) != notSent {
			t.Errorf("%s: not sent is %v for %v", tls.VersionName(version), web.NotSent(err), err)
		}
	}
}

func TestAnAlertInMidStreamIsADroppedConnection(t *testing.T) {
	err := &url.Error{Op: "Post", URL: "https://server", Err: &net.OpError{Op: "remote error", Err: tls.AlertError(20)}}
	if web.NotSent(err) || !web.Transient(err) || !strings.Contains(web.Explain(err).Error(), "was lost") {
		t.Error(web.Explain(err))
	}
}

func TestOnlyAServerThatWasNeverReachedIsFirst(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) {})
	known, fresh := web.NewClient(&http.Transport{DisableKeepAlives: true}), web.NewClient(&http.Transport{})
	_, err := known.Head(server.URL)
	lab.Must(t, err)
	server.Close()
	for client, first := range map[*http.Client]bool{known: false, fresh: true} {
		_, err := client.Head(server.URL)
		if unsent, ok := errors.AsType[*web.UnsentError](err); !ok || unsent.First != first {
			t.Errorf("want first %v: %#v", first, unsent)
		}
	}
}

func TestAReplyWithNoEndIsCutOff(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		block := make([]byte, 1<<16)
		for {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	})
	response, err := web.NewClient(&http.Transport{}).Get(server.URL)
	lab.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	count, err := io.Copy(io.Discard, response.Body)
	if !web.TooLong(err) || web.Transient(err) || !strings.Contains(err.Error(), "128 MiB") || count > web.ReplyLimit+1<<20 {
		t.Errorf("%v after %d bytes", err, count)
	}
}
