package vmwaredeployovf

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/web"
)

const mostRedirects = 10

// sourceOf gives a URL a client of its own, which has neither vSphere's cookie nor its proxy, and which follows redirects.
func sourceOf(want *options) (_ appliance.Source, closeSource func(), _ error) {
	if want.URL == "" {
		return appliance.AtPath(want.OVF), func() {}, nil
	}
	trust := &tls.Config{InsecureSkipVerify: !want.Verifies()}
	if want.CACert != "" && want.Verifies() {
		// ca_cert is usually vCenter's own authority, and the image may be on a public server.
		pem, err := web.ReadSettings(want.CACert)
		if err == nil {
			trust.RootCAs, err = x509.SystemCertPool()
		}
		if err != nil {
			return appliance.Source{}, nil, err
		}
		trust.RootCAs.AppendCertsFromPEM(pem)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel, TLSClientConfig: trust}
	// The log's transport is left out, since it would show a signed URL's query.
	s := web.NewClient(transport)
	s.CheckRedirect = checkRedirect
	return appliance.AtURL(s, want.address()), transport.CloseIdleConnections, nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	// net/http puts the last URL there, with its signature.
	next.Header.Del("Referer")
	switch last := earlier[len(earlier)-1].URL; {
	case last.Scheme == "https" && next.URL.Scheme == "http":
		return redirectError(fmt.Sprintf("%s redirects from https to http, where anyone on the way can replace the image. "+
			"Give a url that stays on https, or to accept that risk, the http address on %s itself", last.Host, next.URL.Host))
	case len(earlier) > mostRedirects:
		return redirectError(fmt.Sprintf("%s still redirects after %d redirects", last.Host, mostRedirects))
	}
	return nil
}

// redirectError is a web.TransientError, so that it is shown without the target's URL, which may be signed.
type redirectError string

func (e redirectError) Error() string { return string(e) }
func (redirectError) Transient() bool { return false }
