// Package web is what every client shares of HTTP: the set-up, the error of a status, which faults pass, and how a read
// and a write are retried.
package web

import (
	"crypto/x509"
	"fmt"
	"net/http"
)

// NewClient follows no redirect. That would send a password elsewhere, or turn a write into a read that looks like a success.
// It limits the size of replies, and marks the error of a request that was never sent.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: &guard{next: transport}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// NewDownloader is NewClient for fetching a file, which follows redirects.
func NewDownloader(transport http.RoundTripper) *http.Client {
	client := NewClient(transport)
	client.CheckRedirect = checkRedirect
	return client
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	// net/http puts the last URL there, with its signature.
	next.Header.Del("Referer")
	switch last := earlier[len(earlier)-1].URL; {
	case last.Scheme == "https" && next.URL.Scheme == "http":
		return redirectError(fmt.Sprintf("%s redirects from https to http, where anyone on the way can replace the file. "+
			"Give a url that stays on https, or to accept that risk, the http address on %s itself", last.Host, next.URL.Host))
	case len(earlier) > mostRedirects:
		return redirectError(fmt.Sprintf("%s still redirects after %d redirects", last.Host, mostRedirects))
	}
	return nil
}

// redirectError is a TransientError, so that it is shown without the target's URL, which may be signed.
type redirectError string

func (e redirectError) Error() string { return string(e) }
func (redirectError) Transient() bool { return false }

// Authorities reads the file of the option ca_cert.
func Authorities(path string) (*x509.CertPool, error) {
	pem, err := ReadSettings(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read ca_cert: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("ca_cert %s holds no PEM certificate", path)
	}
	return pool, nil
}
