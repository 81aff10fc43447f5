package vmwaredeployovf

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/web"
)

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
	return appliance.AtURL(web.NewDownloader(transport), want.address()), transport.CloseIdleConnections, nil
}
