package kube

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"settle/pkg/kube/kubeconfig"
	"settle/pkg/web"
)

// ProxyHeaders are sent to the proxy when a tunnel is opened.
type ProxyHeaders struct {
	ProxyBasicAuth string `option:"proxy_basic_auth,secret" env:"K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH" doc:"user:password for the Proxy-Authorization header."`
	BasicAuth      string `option:"basic_auth,secret" env:"K8S_AUTH_PROXY_HEADERS_BASIC_AUTH" doc:"user:password for the Authorization header."`
	UserAgent      string `option:"user_agent" env:"K8S_AUTH_PROXY_HEADERS_USER_AGENT" doc:"The User-Agent header."`
}

func (c Connection) configureProxy(config *rest.Config) error {
	choose := config.Proxy
	if choose == nil {
		choose = utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)
	}
	if c.Proxy != "" {
		address, ok := kubeconfig.ParseAddress(c.Proxy)
		if !ok {
			return errors.New("proxy is not a URL such as http://HOST:PORT; a password in it must be percent-encoded")
		}
		choose = http.ProxyURL(address)
	}
	config.Proxy = func(request *http.Request) (*url.URL, error) {
		if bypassesProxy(request.URL, c.NoProxy) {
			return nil, nil
		}
		address, err := choose(request)
		if address == nil || c.ProxyHeaders.ProxyBasicAuth == "" {
			return address, err
		}
		withLogin := *address
		user, password, _ := strings.Cut(c.ProxyHeaders.ProxyBasicAuth, ":")
		withLogin.User = url.UserPassword(user, password)
		return &withLogin, nil
	}
	config.Wrap(c.ProxyHeaders.install)
	return nil
}

// install reaches through client-go's wrappers, which offer no setting for these headers or for a refused tunnel.
// A config with a Proxy function gets a transport of its own, so no other client sees the change.
func (h ProxyHeaders) install(outer http.RoundTripper) http.RoundTripper {
	header := http.Header{}
	if h.BasicAuth != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(h.BasicAuth)))
	}
	if h.UserAgent != "" {
		header.Set("User-Agent", h.UserAgent)
	}
	for inner := outer; ; {
		switch layer := inner.(type) {
		case *http.Transport:
			layer.ProxyConnectHeader, layer.OnProxyConnectResponse = header, web.CheckTunnel
			return outer
		case utilnet.RoundTripperWrapper:
			inner = layer.WrappedRoundTripper()
		default:
			return outer
		}
	}
}

// bypassesProxy is not httpproxy's matcher, which never proxies loopback and so would break a tunnel.
func bypassesProxy(server *url.URL, noProxy string) bool {
	host := strings.ToLower(server.Hostname())
	address, _ := netip.ParseAddr(host)
	for entry := range strings.SplitSeq(strings.ToLower(noProxy), ",") {
		entry = strings.TrimSpace(entry)
		if network, err := netip.ParsePrefix(entry); err == nil && network.Contains(address) {
			return true
		}
		domain := strings.TrimLeft(entry, "*.")
		if entry == "*" || domain != "" && (host == domain || strings.HasSuffix(host, "."+domain) || strings.EqualFold(server.Host, domain)) {
			return true
		}
	}
	return false
}
