package openstack

import (
	"crypto/tls"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// apiTimeout is 0 if the user has set none.
func apiTimeout(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds <= 0 || math.IsNaN(seconds) {
		return 0, fmt.Errorf("api_timeout must be a number of seconds above 0 (got %q)", text)
	}
	return clock.Seconds(seconds), nil
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel, TLSClientConfig: config}
}

// lazyTLS reads certificates at the first request that needs them. A deployment often names files that
// only its containers have, which does no harm while its API is http.
type lazyTLS struct {
	trust tlsSettings
	// secure is nil until a request needs it.
	plain, secure *http.Transport
}

func (l *lazyTLS) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, _ := l.plain.Proxy(request)
	if request.URL.Scheme != "https" && (proxy == nil || proxy.Scheme != "https") {
		return l.plain.RoundTrip(request)
	}
	if l.secure == nil {
		config, err := l.trust.load()
		if err != nil {
			return nil, certificateError{err}
		}
		l.secure = newTransport(config)
	}
	return l.secure.RoundTrip(request)
}

func (l *lazyTLS) closeIdleConnections() {
	l.plain.CloseIdleConnections()
	if l.secure != nil {
		l.secure.CloseIdleConnections()
	}
}

// certificateError is a file that cannot be used, which waiting does not cure.
type certificateError struct{ error }

func (certificateError) Transient() bool { return false }
