package vsphere

import (
	"net/http"
	"testing"
)

func TestProxyProtocolPicksTheSchemeOfTheProxy(t *testing.T) {
	for protocol, want := range map[string]string{"": "http://localhost:3128", "http": "http://localhost:3128", "https": "https://localhost:3128"} {
		transport, err := RESTConnection{Connection{ProxyHost: "localhost", ProxyPort: 3128}, protocol}.settings().transport()
		if err != nil {
			t.Fatal(err)
		}
		if proxy, _ := transport.Proxy(&http.Request{}); proxy.String() != want {
			t.Errorf("%q: got %s, want %s", protocol, proxy, want)
		}
	}
}
